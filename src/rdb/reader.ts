/**
 * A cursor over RDB bytes, which reads the format's primitives: lengths, strings and numbers.
 *
 * It sees only the bytes that have arrived. Reading past them throws `OUT_OF_INPUT`, and the loader then tries the
 * same record again when there are more. So a decoder is written as if its input were whole, on one condition: whatever
 * is thrown through it, it frees what it had built.
 */

import { NO_BYTES, Slice, type WideBytes, widen } from '../util/bytes/slice.ts';
import { type Int64, readInt64, writeDecimal } from '../util/numbers/int64.ts';
import { check, LengthTag, RdbError } from './format.ts';
import { decompress, MAX_EXPANSION } from './lzf.ts';

/** Thrown for each chunk of a file, so it is no `Error` and pays for no stack trace. */
export const OUT_OF_INPUT: unique symbol = Symbol('out of input');

const MAX_STRING_BYTES = 2 ** 31 - 2 ** 16;
const LONGEST_INT32_TEXT = 11;
const SCRATCH_BYTES = 64 * 1024;

export class RdbReader {
  position: number;
  /** After `OUT_OF_INPUT`: the position that the failed read would have reached. */
  wanted = 0;
  readonly buffer: WideBytes;
  private readonly end: number;
  private scratchUsed = 0;

  constructor(
    input: Slice,
    /** Decoded strings are cut from this one after another, which is cheaper than a Buffer for each. */
    private scratch: WideBytes = NO_BYTES,
  ) {
    this.buffer = input.buffer;
    this.position = input.start;
    this.end = input.end;
  }

  get remaining(): number {
    return this.end - this.position;
  }

  byte(): number {
    return this.buffer[this.skip(1)];
  }

  peek(): number {
    this.byte();
    return this.buffer[--this.position];
  }

  raw(count: number): Slice {
    return new Slice(this.buffer, this.skip(count), this.position);
  }

  /** A length or a count. It is only what the input claims, so nothing may be allocated by it. */
  length(): number {
    const length = this.uint64();
    check(typeof length === 'number', 'a length is out of range');
    return length;
  }

  /** Any unsigned number in the form of a length. It is a bigint only beyond 2^53. */
  uint64(): number | bigint {
    const tag = this.byte();
    if (tag < LengthTag.bits14) return tag;
    if (tag < LengthTag.bits32) return ((tag & 0x3f) << 8) | this.byte();
    if (tag === LengthTag.bits32) return this.buffer.readUInt32BE(this.skip(4));
    check(tag === LengthTag.bits64, 'a length has an unknown encoding');
    const value = this.buffer.readBigUInt64BE(this.skip(8));
    return value > Number.MAX_SAFE_INTEGER ? value : Number(value);
  }

  /** Borrowed from the input, or newly decoded. Later reads leave it intact. */
  string(): Slice {
    const tag = this.byte();
    if (tag < LengthTag.bits14) return this.raw(tag);
    if (tag === LengthTag.compressed) return this.decompressed();
    if (tag >= LengthTag.int8 && tag <= LengthTag.int32) return this.digits(1 << (tag - LengthTag.int8));
    this.position--;
    return this.raw(stringLength(this.length()));
  }

  /** Eight bytes, little-endian: a time in milliseconds. */
  int64(): Int64 {
    return readInt64(this.buffer, this.skip(8));
  }

  int32(): number {
    return this.buffer.readInt32LE(this.skip(4));
  }

  float(): number {
    return this.buffer.readFloatLE(this.skip(4));
  }

  double(): number {
    return this.buffer.wide.getFloat64(this.skip(8), true);
  }

  /** Moves past `count` bytes, and returns where they start. */
  private skip(count: number): number {
    const start = this.position;
    if (count > this.end - start) {
      this.wanted = start + count;
      throw OUT_OF_INPUT;
    }
    this.position = start + count;
    return start;
  }

  private digits(width: number): Slice {
    const value = this.buffer.readIntLE(this.skip(width), width);
    const { start } = this.allocate(LONGEST_INT32_TEXT);
    return new Slice(this.scratch, start, writeDecimal(this.scratch, start, value));
  }

  private decompressed(): Slice {
    const compressedLength = stringLength(this.length());
    const length = stringLength(this.length());
    check(length <= compressedLength * MAX_EXPANSION, 'a compressed string declares an impossible length');
    const compressed = this.raw(compressedLength);
    const result = this.allocate(length);
    check(decompress(compressed, result), 'a compressed string is malformed');
    return result;
  }

  private allocate(length: number): Slice {
    if (this.scratchUsed + length > this.scratch.length) {
      this.scratch = widen(Buffer.allocUnsafe(Math.max(length, Math.min(SCRATCH_BYTES, this.scratch.length * 2))));
      this.scratchUsed = 0;
    }
    this.scratchUsed += length;
    return new Slice(this.scratch, this.scratchUsed - length, this.scratchUsed);
  }
}

function stringLength(length: number): number {
  if (length > MAX_STRING_BYTES) throw new RdbError(`a string declares ${length} bytes, which is over the limit`);
  return length;
}
