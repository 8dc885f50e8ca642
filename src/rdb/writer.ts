/** Writes the primitives of the RDB format (lengths, strings and numbers), and hands the bytes on in chunks. */

import { copyBytes, NO_BYTES, Slice, type WideBytes, widen } from '../util/bytes/slice.ts';
import { type Int64, parseInt64 } from '../util/numbers/int64.ts';
import { LengthTag } from './format.ts';
import { compress } from './lzf.ts';

/** Chunks start small, since a gap in a large value may be, and double. */
const FIRST_CHUNK_BYTES = 256;
const LARGEST_CHUNK_BYTES = 256 * 1024;
const LONGEST_PLAIN_STRING = 20;
/** Compression must save this much, to pay for its longer header. */
export const LEAST_SAVING = 4;

/** Scratch space, large enough for a list's block. It holds no state of a server, so servers can share it. */
const COMPRESSED = widen(Buffer.allocUnsafeSlow(16 * 1024));

export class RdbWriter {
  /** The bytes of `buffer` between these two have not been handed on yet. */
  private start = 0;
  private end = 0;
  private compressed: WideBytes = COMPRESSED;
  /** Whether it writes a value that travels without the keys that it names, as by DUMP. */
  isLoneValue = false;

  constructor(
    /** Each chunk is the receiver's to keep. */
    private readonly emit: (chunk: Buffer) => void,
    readonly compresses: boolean,
    /** What to write in first. Its chunks last only as long as its owner leaves it alone. */
    private buffer: WideBytes = NO_BYTES,
  ) {}

  /** What has been written and not yet handed on. */
  get unflushed(): Slice {
    return new Slice(this.buffer, this.start, this.end);
  }

  byte(value: number): void {
    const at = this.reserve(1);
    this.buffer[at] = value;
  }

  raw({ buffer, start, end }: Slice): void {
    for (let from = start; from < end; ) {
      if (this.end === this.buffer.length) this.startChunk();
      const count = Math.min(end - from, this.buffer.length - this.end);
      copyBytes(buffer, from, from + count, this.buffer, this.end);
      this.end += count;
      from += count;
    }
  }

  /** A length, or any other unsigned number of up to 64 bits. */
  length(value: number | bigint): void {
    if (value < 1 << 6) {
      this.byte(Number(value));
    } else if (value < 1 << 14) {
      this.byte(LengthTag.bits14 | (Number(value) >> 8));
      this.byte(Number(value) & 0xff);
    } else if (value < 2 ** 32) {
      const at = this.tagged(LengthTag.bits32, 4);
      this.buffer.writeUInt32BE(Number(value), at);
    } else {
      const at = this.tagged(LengthTag.bits64, 8);
      this.buffer.writeBigUInt64BE(BigInt(value), at);
    }
  }

  /** A string, in the shortest of its forms. An integer stands for the string that spells it. */
  string(text: Slice | Int64): void {
    const integer = text instanceof Slice ? parseInt64(text) : text;
    if (typeof integer === 'number' && integer === (integer | 0)) {
      this.smallInteger(integer);
      return;
    }
    const bytes = text instanceof Slice ? text : Slice.from(text);
    if (this.compresses && bytes.length > LONGEST_PLAIN_STRING && this.tryCompressed(bytes)) return;
    this.length(bytes.length);
    this.raw(bytes);
  }

  /** What comes before the LZF bytes of a compressed string. */
  compressedHeader(compressedLength: number, length: number): void {
    this.byte(LengthTag.compressed);
    this.length(compressedLength);
    this.length(length);
  }

  /** Eight bytes, little-endian: a time in milliseconds. */
  int64(value: Int64): void {
    const at = this.reserve(8);
    if (typeof value === 'bigint') {
      this.buffer.writeBigInt64LE(value, at);
    } else {
      this.buffer.writeUInt32LE(value >>> 0, at);
      this.buffer.writeInt32LE(Math.floor(value / 2 ** 32), at + 4);
    }
  }

  float(value: number): void {
    const at = this.reserve(4);
    this.buffer.wide.setFloat32(at, value, true);
  }

  double(value: number): void {
    const at = this.reserve(8);
    this.buffer.wide.setFloat64(at, value, true);
  }

  /** Hands on what has been written so far. */
  flush(): void {
    const chunk = this.buffer.subarray(this.start, this.end);
    this.start = this.end;
    if (chunk.length > 0) this.emit(chunk);
  }

  private smallInteger(value: number): void {
    const step = value === (value << 24) >> 24 ? 0 : value === (value << 16) >> 16 ? 1 : 2;
    const at = this.tagged(LengthTag.int8 + step, 1 << step);
    this.buffer.writeIntLE(value, at, 1 << step);
  }

  private tryCompressed(bytes: Slice): boolean {
    if (this.compressed.length < bytes.length) this.compressed = widen(Buffer.allocUnsafe(bytes.length));
    const length = compress(bytes, this.compressed, bytes.length - LEAST_SAVING);
    if (length === undefined) return false;
    this.compressedHeader(length, bytes.length);
    this.raw(new Slice(this.compressed, 0, length));
    return true;
  }

  private tagged(tag: number, count: number): number {
    this.byte(tag);
    return this.reserve(count);
  }

  /** Takes a few bytes, and returns where they start. `buffer` may be another afterwards. */
  private reserve(count: number): number {
    if (this.end + count > this.buffer.length) this.startChunk();
    this.end += count;
    return this.end - count;
  }

  private startChunk(): void {
    this.flush();
    this.buffer = widen(Buffer.allocUnsafe(Math.min(this.buffer.length * 2 || FIRST_CHUNK_BYTES, LARGEST_CHUNK_BYTES)));
    this.start = this.end = 0;
  }
}
