/** The `cjson` module: its settings, which last from script to script as they do in Redis, and the encoder. */

import { replaceEach } from '../../../../util/bytes/text.ts';
import { BuiltinError } from '../errors.ts';
import type { Machine } from '../machine.ts';
import { allocate, OBJECT_BYTES, reading, SLOT_BYTES } from '../memory.ts';
import { formatNumber } from '../numbers.ts';
import { LuaTable } from '../table.ts';
import { type Builtin, isTruthy, type LuaValue, typeName, type Values } from '../values.ts';
import { choiceAt, int32At, stringAt } from './arguments.ts';
import { ARRAY_MARK, JsonDecoder } from './json-decoder.ts';

const INT_MAX = 2 ** 31 - 1;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON must escape
const NEEDS_ESCAPE = /["\\/\x00-\x1f\x7f]/g;
const IS_ESCAPED = new Uint8Array(256).fill(1, 0, 0x20);
for (const character of '"\\/\x7f') IS_ESCAPED[character.charCodeAt(0)] = 1;
const SHORT_TEXT = 24;

class Settings {
  convertsSparse: LuaValue = false;
  sparseRatio = 2;
  sparseSafeLength = 10;
  encodeDepth = 1000;
  decodeDepth = 1000;
  precision = 14;
  keepsBuffer: LuaValue = true;
  /** Also `'null'`. */
  encodesInvalidNumbers: LuaValue = false;
  decodesInvalidNumbers: LuaValue = true;
  marksArrays: LuaValue = false;
}

/** Sets one setting from the argument at `index`, unless that is nil, and returns its value. */
type Accessor = (settings: Settings, args: Values, index: number) => LuaValue;

/** One that `cjson.new` makes has its `own` settings. The global one, which all machines share, keeps them in each. */
export function cjsonModule(own?: Settings): LuaTable {
  const settingsIn = (machine: Machine): Settings => own ?? machine.state(Settings);
  const configuring = (...accessors: Accessor[]): Builtin => {
    return (args, machine) => {
      if (args.length > accessors.length) throw new BuiltinError('found too many arguments', accessors.length);
      return accessors.map((access, index) => access(settingsIn(machine), args, index));
    };
  };
  const integer = (name: keyof Settings, min: number, max = INT_MAX): Accessor => {
    return (settings, args, index) => {
      const value = int32At(args, index, settings[name] as number);
      if (value < min || value > max) throw new BuiltinError(`expected integer between ${min} and ${max}`, 0);
      settings[name] = value;
      return value;
    };
  };
  const toggle = (name: keyof Settings, ...more: string[]): Accessor => {
    return (settings, args, index) => {
      const given = args[index];
      if (given === undefined) return settings[name];
      const choice = typeof given === 'boolean' ? given : choiceAt(args, index, ['off', 'on', ...more]);
      Object.assign(settings, { [name]: choice === 'on' || (choice !== 'off' && choice) });
      return settings[name];
    };
  };
  return LuaTable.of({
    encode: (args, machine) => encode(settingsIn(machine), onlyArgument(args)[0], 1),
    decode(args, machine) {
      const { decodeDepth, decodesInvalidNumbers, marksArrays } = settingsIn(machine);
      const text = stringAt(onlyArgument(args), 0);
      return new JsonDecoder(text, decodeDepth, decodesInvalidNumbers === true, marksArrays === true).document();
    },
    decode_array_with_array_mt: configuring(toggle('marksArrays')),
    encode_sparse_array: configuring(
      toggle('convertsSparse'),
      integer('sparseRatio', 0),
      integer('sparseSafeLength', 0),
    ),
    encode_max_depth: configuring(integer('encodeDepth', 1)),
    decode_max_depth: configuring(integer('decodeDepth', 1)),
    encode_number_precision: configuring(integer('precision', 1, 14)),
    encode_keep_buffer: configuring(toggle('keepsBuffer')),
    encode_invalid_numbers: configuring(toggle('encodesInvalidNumbers', 'null')),
    decode_invalid_numbers: configuring(toggle('decodesInvalidNumbers')),
    new: () => cjsonModule(new Settings()),
    null: null,
    _NAME: 'cjson',
    _VERSION: '2.1.0',
  });
}

function onlyArgument(args: Values): Values {
  if (args.length !== 1) throw new BuiltinError('expected 1 argument', 0);
  return args;
}

function cannotSerialize(value: LuaValue, reason: string): BuiltinError {
  return new BuiltinError(`Cannot serialise ${typeName(value)}: ${reason}`);
}

function encode(settings: Settings, value: LuaValue, depth: number): string {
  allocate(2 * OBJECT_BYTES);
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number') return encodeNumber(settings, value);
  if (value === undefined || value === null || typeof value === 'boolean') return String(value ?? null);
  if (!(value instanceof LuaTable)) throw cannotSerialize(value, 'type not supported');
  if (depth > settings.encodeDepth) throw new BuiltinError(`Cannot serialise, excessive nesting (${depth})`);
  const length = arrayLength(settings, value);
  let text = '';
  if (length !== undefined) {
    for (let i = 1; i <= length; i++) text += (i > 1 ? ',' : '') + encode(settings, value.get(i), depth + 1);
    return `[${text}]`;
  }
  for (let at = value.seek(0); at !== -1; at = value.seek(at + 1)) {
    text += `${text === '' ? '' : ','}${encodeKey(settings, value.keyAt(at))}:${encode(settings, value.valueAt(at), depth + 1)}`;
  }
  return `{${text}}`;
}

/** Undefined if the table is to be an object, as an empty one is. */
function arrayLength(settings: Settings, table: LuaTable): number | undefined {
  if (isTruthy(table.metatable?.get(ARRAY_MARK))) return table.length;
  let length = 0;
  let count = 0;
  for (let at = table.seek(0); at !== -1; at = table.seek(at + 1), count++) {
    const key = table.keyAt(at);
    if (typeof key !== 'number' || Math.floor(key) !== key || key < 1) return undefined;
    if (key > length) length = key > INT_MAX ? -1 : key;
  }
  const { sparseRatio, sparseSafeLength, convertsSparse } = settings;
  if (sparseRatio > 0 && length > count * sparseRatio && length > sparseSafeLength) {
    if (convertsSparse) return undefined;
    throw cannotSerialize(table, 'excessively sparse array');
  }
  return length > 0 ? length : undefined;
}

function encodeKey(settings: Settings, key: LuaValue): string {
  if (typeof key === 'string') return quote(key);
  if (typeof key === 'number') return `"${encodeNumber(settings, key)}"`;
  throw cannotSerialize(key, 'table key must be a number or string');
}

function encodeNumber({ encodesInvalidNumbers, precision }: Settings, value: number): string {
  if (!Number.isFinite(value)) {
    if (encodesInvalidNumbers === false) throw cannotSerialize(value, 'must not be NaN or Inf');
    if (encodesInvalidNumbers === 'null') return 'null';
    if (Number.isNaN(value)) return 'nan';
  }
  return formatNumber(value, precision);
}

function quote(text: string): string {
  return `"${isShortAndPlain(reading(text)) ? text : replaceEach(text, NEEDS_ESCAPE, escapeCharacter)}"`;
}

/** For a name or a word, a loop is quicker than starting a regular expression. */
function isShortAndPlain(text: string): boolean {
  if (text.length > SHORT_TEXT) return false;
  for (let i = 0; i < text.length; i++) if (IS_ESCAPED[text.charCodeAt(i)]) return false;
  return true;
}

function escapeCharacter(character: string): string {
  allocate(SLOT_BYTES);
  if (character === '/') return '\\/';
  return character === '\x7f' ? '\\u007f' : JSON.stringify(character).slice(1, -1);
}
