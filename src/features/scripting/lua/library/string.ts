/** The `string` library. Patterns are matched in `pattern.ts`, and `string.format` is `format.ts`. */

import { lowerCase, TextBuilder, upperCase } from '../../../../util/bytes/text.ts';
import { BuiltinError } from '../errors.ts';
import { type Machine, NO_SITE } from '../machine.ts';
import { allocate, OBJECT_BYTES } from '../memory.ts';
import { asString, isDigit } from '../numbers.ts';
import { index } from '../operators.ts';
import { LuaTable } from '../table.ts';
import {
  beforeZero,
  isFunction,
  isTruthy,
  type LuaValue,
  NOTHING,
  type Outcome,
  type Results,
  type Routine,
  typeName,
  type Values,
} from '../values.ts';
import { functionAt, int32At, int64At, type Library, MAX_VALUES, stringAt } from './arguments.ts';
import { format } from './format.ts';
import { Matcher, NO_MATCH } from './pattern.ts';

/** Bytecode can never be loaded back, here or in Redis, and we have none. So a dump is only the header of one. */
const BYTECODE_HEADER = '\x1bLuaQ\0\x01\x04\x08\x04\x08\0';
const PATTERN_SYMBOLS = /[\^$*+?.([%-]/;

export function stringLibrary(): Library {
  return {
    ...{ byte, char, find, format, gmatch, gsub, match, sub },
    gfind: gmatch,
    len: (args) => stringAt(args, 0).length,
    lower: (args) => lowerCase(stringAt(args, 0)),
    upper: (args) => upperCase(stringAt(args, 0)),
    rep: (args) => stringAt(args, 0).repeat(Math.max(int32At(args, 1), 0)),
    reverse: (args) => Buffer.from(stringAt(args, 0), 'latin1').reverse().toString('latin1'),
    dump(args) {
      if (typeof functionAt(args, 0) === 'function') throw new BuiltinError('unable to dump given function');
      return BYTECODE_HEADER;
    },
  };
}

/** Positions count from 1, or back from the end. */
function absolute(position: number, text: string): number {
  return position < 0 ? Math.max(text.length + position + 1, 0) : position;
}

function sub(args: Values): string {
  const text = stringAt(args, 0);
  return text.slice(Math.max(absolute(int64At(args, 1), text) - 1, 0), absolute(int64At(args, 2, -1), text));
}

function byte(args: Values): Results {
  const text = stringAt(args, 0);
  const first = absolute(int64At(args, 1, 1), text);
  const range = text.slice(Math.max(first - 1, 0), absolute(int64At(args, 2, first), text));
  if (range.length + args.length > MAX_VALUES) throw new BuiltinError('stack overflow (string slice too long)');
  return range.length === 1 ? range.charCodeAt(0) : Array.from(range, (character) => character.charCodeAt(0));
}

function char(args: Values): string {
  allocate(args.length * OBJECT_BYTES);
  let text = '';
  for (let i = 0; i < args.length; i++) {
    const code = int32At(args, i);
    if (code < 0 || code > 0xff) throw new BuiltinError('invalid value', i);
    text += String.fromCharCode(code);
  }
  return text;
}

function searchStart(args: Values, text: string): number {
  return Math.min(Math.max(absolute(int64At(args, 2, 1), text) - 1, 0), text.length);
}

function find(args: Values): Results {
  const text = stringAt(args, 0);
  const pattern = stringAt(args, 1);
  const from = searchStart(args, text);
  if (isTruthy(args[3]) || !PATTERN_SYMBOLS.test(beforeZero(pattern))) {
    const start = text.indexOf(pattern, from);
    return start === -1 ? undefined : [start + 1, start + pattern.length];
  }
  const matcher = new Matcher(text, pattern);
  const found = matcher.search(from);
  return found && [found.start + 1, found.end, ...matcher.captures()];
}

function match(args: Values): Results {
  const matcher = new Matcher(stringAt(args, 0), stringAt(args, 1));
  const found = matcher.search(searchStart(args, matcher.text));
  return found && matcher.captures(found.start, found.end);
}

function gmatch(args: Values): Results {
  const matcher = new Matcher(stringAt(args, 0), stringAt(args, 1), false);
  let from = 0;
  return () => {
    const found = matcher.search(from);
    if (found === undefined) return NOTHING;
    from = Math.max(found.end, found.start + 1);
    return matcher.captures(found.start, found.end);
  };
}

function gsub(args: Values, machine: Machine): Outcome {
  const matcher = new Matcher(stringAt(args, 0), stringAt(args, 1));
  const limit = int32At(args, 3, matcher.text.length + 1);
  const replacement = asString(args[2]) ?? args[2];
  if (typeof replacement !== 'string' && !isFunction(replacement) && !(replacement instanceof LuaTable)) {
    throw new BuiltinError('string/function/table expected', 2);
  }
  return machine.continueWith(substitute(machine, matcher, replacement, limit));
}

function* substitute(machine: Machine, matcher: Matcher, replacement: LuaValue, limit: number): Routine {
  const { text } = matcher;
  const result = new TextBuilder();
  let copied = 0;
  let count = 0;
  let length = 0;
  for (let at = 0; count < limit && at <= text.length; ) {
    at = matcher.nextCandidate(at);
    const end = matcher.matchAt(at);
    if (end !== NO_MATCH) {
      count++;
      let value: Results;
      if (typeof replacement === 'string') value = expand(replacement, matcher, at, end);
      else if (isFunction(replacement)) value = yield machine.callBack(replacement, matcher.captures(at, end));
      else value = yield index(machine, replacement, matcher.capture(0, at, end), NO_SITE);
      if (isTruthy(value)) {
        const piece = text.slice(copied, at) + replacementText(value as LuaValue);
        length += piece.length;
        allocate(length);
        result.add(piece);
        copied = end;
      }
    }
    if (matcher.isAnchored) break;
    at = Math.max(end, at + 1);
  }
  return [result.toString() + text.slice(copied), count];
}

function replacementText(value: LuaValue): string {
  const text = asString(value);
  if (text === undefined) throw new BuiltinError(`invalid replacement value (a ${typeName(value)})`);
  return text;
}

/** `%0` is the match and `%1` to `%9` its captures. A `%` at the very end escapes C's closing zero byte. */
function expand(template: string, matcher: Matcher, start: number, end: number): string {
  let text = '';
  let copied = 0;
  for (let at = template.indexOf('%'); at !== -1; at = template.indexOf('%', copied)) {
    const escaped = template[at + 1] ?? '\0';
    text += template.slice(copied, at);
    if (!isDigit(escaped.charCodeAt(0))) text += escaped;
    else text += escaped === '0' ? matcher.text.slice(start, end) : matcher.capture(Number(escaped) - 1, start, end);
    allocate(OBJECT_BYTES + text.length);
    copied = at + 2;
  }
  return text + template.slice(copied);
}
