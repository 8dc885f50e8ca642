/** Commands that change numbers, booleans and strings where they are. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { requireHeap } from '../../../engine/heap-room.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { ADD, calculate, MULTIPLY, type Operation, POWER } from '../arithmetic.ts';
import { TEXT_TOO_LONG } from '../parser.ts';
import type { JsonPath } from '../path/syntax.ts';
import { isArray, isNumber, type Json, MAX_TEXT_BYTES } from '../tree.ts';
import { edit, type JsonContext, jsonCommand, LEGACY_ROOT, utf8 } from './context.ts';
import { expectedType, noPathOr } from './errors.ts';
import { replyEach, replyEdited, replyNumber } from './replies.ts';

const NO_NUMBER = noPathOr('does not contains a number');
const NO_BOOLEAN = noPathOr('not a bool');
const NO_STRING = noPathOr('not a string');

const ARITHMETIC = { since: '8.0.0', arity: 4, flags: ['write'] } as const;

export const numincrby = jsonCommand({
  ...ARITHMETIC,
  syntax: 'JSON.NUMINCRBY key path number',
  summary: 'Adds to the numbers at a path.',
  run: (call, args, context) => applyOperation(call, args, context, ADD),
});

export const nummultby = jsonCommand({
  ...ARITHMETIC,
  syntax: 'JSON.NUMMULTBY key path number',
  summary: 'Multiplies the numbers at a path.',
  run: (call, args, context) => applyOperation(call, args, context, MULTIPLY),
});

export const numpowby = jsonCommand({
  ...ARITHMETIC,
  syntax: 'JSON.NUMPOWBY key path number',
  summary: 'Raises the numbers at a path to a power.',
  run: (call, args, context) => applyOperation(call, args, context, POWER),
});

export const toggle = jsonCommand({
  syntax: 'JSON.TOGGLE key path',
  summary: 'Negates the booleans at a path.',
  since: '8.0.0',
  arity: 3,
  flags: ['write'],
  run(call, args, context) {
    const { reply } = call;
    const key = args.next();
    const path = context.path(args.next());
    const results = revise(call, key, path, (json) => (typeof json === 'boolean' ? !json : undefined));
    replyEdited(reply, path, results, NO_BOOLEAN, (value) =>
      path.isLegacy ? reply.bulk(String(value)) : reply.integer(value),
    );
  },
});

export const strappend = jsonCommand({
  syntax: 'JSON.STRAPPEND key [path] string',
  summary: 'Appends a JSON string to the strings at a path.',
  since: '8.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  run(call, args, context) {
    const key = args.next();
    const path = args.remaining > 1 ? context.path(args.next()) : LEGACY_ROOT;
    const text = utf8(args.next());
    let suffix: Json | undefined;
    let addedBytes = 0;
    const results = revise(call, key, path, (json) => {
      if (typeof json !== 'string') return undefined;
      suffix ??= context.parseOperand(text);
      if (typeof suffix !== 'string') throw expectedType('string');
      addedBytes += suffix.length;
      requireHeap(call.engine, addedBytes);
      return concatenate(json, suffix);
    });
    replyEdited(call.reply, path, results, NO_STRING, ({ length }) => call.reply.integer(length));
  },
});

function applyOperation(call: Call, args: Args, context: JsonContext, operation: Operation): void {
  const { reply } = call;
  const key = args.next();
  const path = context.path(args.next());
  const text = utf8(args.next());
  let operand: Json | undefined;
  const results = revise(call, key, path, (json, parent) => {
    if (!isNumber(json)) return undefined;
    operand ??= context.parseOperand(text);
    if (!isNumber(operand)) throw new ReplyError('bad input number');
    return calculate(operation, json, operand, isArray(parent) ? parent.precision : undefined);
  });
  if (reply.protocol === 3) replyEach(reply, results, (number) => replyNumber(reply, number));
  else if (!path.isLegacy) reply.bulk(context.serializer.serializeAll(results.map((number) => number ?? null)));
  else replyEdited(reply, path, results, NO_NUMBER, (number) => reply.bulk(context.serializer.serialize(number)));
}

function revise<T extends Json>(
  call: Call,
  key: Slice,
  path: JsonPath,
  change: (json: Json, parent: Json | undefined) => T | undefined,
): (T | undefined)[] {
  return edit(call, key, (document) => document.revise(path, change));
}

const ROPE_BYTES = 1024;

/** V8 joins strings as a rope, with a node for each piece. A flat copy now and then keeps those from adding up. */
function concatenate(text: string, suffix: string): string {
  if (text.length + suffix.length > MAX_TEXT_BYTES) throw TEXT_TOO_LONG;
  const joined = text + suffix;
  const period = Math.max(ROPE_BYTES, 2 ** Math.floor(Math.log2(joined.length / 64)));
  return Math.floor(text.length / period) === Math.floor(joined.length / period)
    ? joined
    : Slice.from(joined).toString();
}
