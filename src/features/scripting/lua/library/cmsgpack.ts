/** The `cmsgpack` module: MessagePack without its binary and extension types. */

import { BuiltinError } from '../errors.ts';
import { allocate, join, OBJECT_BYTES, SLOT_BYTES } from '../memory.ts';
import { LuaTable } from '../table.ts';
import type { LuaValue, Values } from '../values.ts';
import { int32At, MAX_VALUES, stringAt } from './arguments.ts';
import { floatBytes, integerBytes, readFloat, readInteger } from './binary.ts';

/** A table nested deeper than this is packed as nil, which also ends a cycle. */
const MAX_NESTING = 16;

/** Type bytes. Those of one kind follow each other, each for a size twice the last. */
const FIXED_MAP = 0x80;
const FIXED_ARRAY = 0x90;
const FIXED_STRING = 0xa0;
const NIL = 0xc0;
const FALSE = 0xc2;
const TRUE = 0xc3;
const FLOAT32 = 0xca;
const FLOAT64 = 0xcb;
const UINT8 = 0xcc;
const UINT64 = 0xcf;
const INT8 = 0xd0;
const INT64 = 0xd3;
const STRING8 = 0xd9;
const ARRAY16 = 0xdc;
const MAP16 = 0xde;
const FIXED_NEGATIVE = 0xe0;

const byte = String.fromCharCode;

export function cmsgpackModule(): LuaTable {
  return LuaTable.of({
    pack(args) {
      if (args.length === 0) throw new BuiltinError('MessagePack pack needs input.', -1);
      if (args.length * 2 > MAX_VALUES) throw new BuiltinError('Too many arguments for MessagePack pack.', -1);
      return join(
        args.map((value) => pack(value, 0)),
        '',
      );
    },
    unpack: (args) => unpack(stringAt(args, 0), 0, 0),
    unpack_one: (args) => unpack(stringAt(args, 0), 1, int32At(args, 1, 0)),
    unpack_limit: (args) => unpack(stringAt(args, 0), int32At(args, 1), int32At(args, 2, 0)),
    _NAME: 'cmsgpack',
    _VERSION: 'lua-cmsgpack 0.4.0',
  });
}

function pack(value: LuaValue, depth: number): string {
  allocate(OBJECT_BYTES);
  if (typeof value === 'string') return stringHeader(value.length) + value;
  if (typeof value === 'number') return packNumber(value);
  if (typeof value === 'boolean') return byte(value ? TRUE : FALSE);
  if (!(value instanceof LuaTable) || depth === MAX_NESTING) return byte(NIL);
  const count = value.countPairs();
  let body = '';
  if (count === value.countSequence()) {
    for (let i = 1; i <= count; i++) body += pack(value.get(i), depth + 1);
    return tableHeader(count, FIXED_ARRAY, ARRAY16) + body;
  }
  value.forEach((key, item) => {
    body += pack(key, depth + 1) + pack(item, depth + 1);
  });
  return tableHeader(count, FIXED_MAP, MAP16) + body;
}

function stringHeader(length: number): string {
  if (length < 32) return byte(FIXED_STRING + length);
  return sized(STRING8, 1, length, length);
}

function tableHeader(count: number, fixed: number, first: number): string {
  return count < 16 ? byte(fixed + count) : sized(first, 2, count, count);
}

/** The value in the least size that holds `magnitude`, after the type byte of that size. */
function sized(firstType: number, firstSize: number, value: number, magnitude: number): string {
  let type = firstType;
  let size = firstSize;
  for (; size < 8 && magnitude >= 2 ** (8 * size); size *= 2) type++;
  return byte(type) + integerBytes(value, size, false);
}

function packNumber(value: number): string {
  if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) {
    return Math.fround(value) === value
      ? byte(FLOAT32) + floatBytes(value, 4, false)
      : byte(FLOAT64) + floatBytes(value, 8, false);
  }
  if (value >= -32 && value < 128) return byte(value & 0xff);
  return value > 0 ? sized(UINT8, 1, value, value) : sized(INT8, 1, value, -2 * value - 1);
}

/** With a limit or an offset, the values come after the offset to go on from, which is -1 at the end. */
function unpack(data: string, limit: number, offset: number): Values {
  if (offset < 0 || limit < 0) {
    throw new BuiltinError(`Invalid request to unpack with offset of ${offset} and limit of ${data.length}.`);
  }
  if (offset > data.length) throw new BuiltinError(`Start offset ${offset} greater than input length ${data.length}.`);
  const takesAll = limit === 0 && offset === 0;
  const reader = new Unpacker(data, offset);
  const values: LuaValue[] = [];
  while (reader.position < data.length && (takesAll || values.length < limit))
    values.push(reader.value(values.length + 1));
  return takesAll ? values : [reader.position === data.length ? -1 : reader.position, ...values];
}

class Unpacker {
  constructor(
    private readonly data: string,
    public position: number,
  ) {}

  /** `held` counts the values that wait for this one: earlier results, and the tables and keys around it. */
  value(held: number): LuaValue {
    allocate(OBJECT_BYTES);
    const type = this.data.charCodeAt(this.take(1));
    if (held >= MAX_VALUES) {
      throw new BuiltinError(
        'stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)',
      );
    }
    if (type < FIXED_MAP) return type;
    if (type < FIXED_ARRAY) return this.map(type - FIXED_MAP, held);
    if (type < FIXED_STRING) return this.array(type - FIXED_ARRAY, held);
    if (type < NIL) return this.string(type - FIXED_STRING);
    if (type >= FIXED_NEGATIVE) return type - 0x100;
    if (type >= MAP16) return this.map(this.integer(2 << (type - MAP16), false), held);
    if (type >= ARRAY16) return this.array(this.integer(2 << (type - ARRAY16), false), held);
    if (type >= STRING8) return this.string(this.integer(1 << (type - STRING8), false));
    // Redis reads even an unsigned 64-bit integer as signed.
    if (type >= UINT8 && type <= INT64) return this.integer(1 << (type & 3), type >= UINT64);
    if (type === FLOAT32 || type === FLOAT64) {
      const size = type === FLOAT32 ? 4 : 8;
      return readFloat(this.data, this.take(size), size, false);
    }
    if (type === FALSE || type === TRUE) return type === TRUE;
    if (type === NIL) return undefined;
    throw new BuiltinError('Bad data format in input.');
  }

  /** Steps over some bytes, and says where they start. */
  private take(size: number): number {
    if (size > this.data.length - this.position) throw new BuiltinError('Missing bytes in input.');
    this.position += size;
    return this.position - size;
  }

  private integer(size: number, isSigned: boolean): number {
    return readInteger(this.data, this.take(size), size, false, isSigned);
  }

  private string(length: number): string {
    return this.data.slice(this.take(length), this.position);
  }

  private array(count: number, held: number): LuaTable {
    // The count may be false, but each item takes at least a byte of the input.
    allocate(2 * Math.min(count, this.data.length - this.position) * SLOT_BYTES);
    const items: LuaValue[] = [];
    while (items.length < count) items.push(this.value(held + 2));
    return LuaTable.ofSequence(items);
  }

  private map(count: number, held: number): LuaTable {
    const table = new LuaTable();
    for (let i = 0; i < count; i++) table.set(this.value(held + 1), this.value(held + 2));
    return table;
  }
}
