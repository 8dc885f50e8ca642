/**
 * A small set of integers, as a sorted array in one arena record:
 *
 *     | width: u32 | count: u32 | integer ... |
 *
 * All the integers have the same width, 2, 4 or 8 bytes, so the nth is found by arithmetic and membership by binary
 * search. Adding one that does not fit *upgrades* them all. Removing it again does not downgrade them.
 *
 * The record is little-endian throughout, and is what Redis keeps in memory and writes to an RDB file.
 */

import { Slice } from '../util/bytes/slice.ts';
import { type Int64, toInt64 } from '../util/numbers/int64.ts';
import type { Arena, Handle } from './arena.ts';

const HEADER_BYTES = 8;
const COUNT_OFFSET = 4;
const NARROWEST = 2;
const WIDEST = 8;

/** What the object itself takes on the JavaScript heap. */
const OBJECT_BYTES = 56;

export class Intset {
  size = 0;
  private width = NARROWEST;
  private handle: Handle;

  /** Empty, or a copy of a well-formed intset. */
  constructor(
    private readonly arena: Arena,
    source?: Slice,
  ) {
    if (source !== undefined) {
      this.width = source.buffer.readUInt32LE(source.start);
      this.size = source.buffer.readUInt32LE(source.start + COUNT_OFFSET);
    }
    this.handle = arena.allocate(this.byteLength);
    source?.copyTo(arena.bytes(this.handle), arena.offset(this.handle));
    arena.account(OBJECT_BYTES);
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.arena.capacity(this.handle);
  }

  /** The whole intset as Redis stores it. Nothing else reads the header, so it is filled in only here. */
  serialized(): Slice {
    const buffer = this.arena.bytes(this.handle);
    const base = this.arena.offset(this.handle);
    buffer.writeUInt32LE(this.width, base);
    buffer.writeUInt32LE(this.size, base + COUNT_OFFSET);
    return new Slice(buffer, base, base + this.byteLength);
  }

  /** The `index`th smallest. */
  at(index: number): Int64 {
    return readInteger(this.arena.bytes(this.handle), this.offsetOf(index), this.width);
  }

  has(value: Int64): boolean {
    return this.search(value) >= 0;
  }

  add(value: Int64): boolean {
    const found = this.search(value);
    if (found >= 0) return false;
    const index = ~found;
    this.makeRoom(Math.max(this.width, widthOf(value)));
    const buffer = this.arena.bytes(this.handle);
    const at = this.offsetOf(index);
    if (index < this.size) buffer.copyWithin(at + this.width, at, this.offsetOf(this.size));
    writeInteger(buffer, at, this.width, value);
    this.size++;
    return true;
  }

  delete(value: Int64): boolean {
    const index = this.search(value);
    if (index < 0) return false;
    const at = this.offsetOf(index);
    this.arena.bytes(this.handle).copyWithin(at, at + this.width, this.offsetOf(this.size));
    this.size--;
    if (this.byteLength < this.arena.capacity(this.handle) / 2) {
      this.handle = this.arena.resize(this.handle, this.byteLength, this.byteLength);
    }
    return true;
  }

  dispose(): void {
    this.arena.free(this.handle);
    this.arena.account(-OBJECT_BYTES);
  }

  private get byteLength(): number {
    return HEADER_BYTES + this.size * this.width;
  }

  private offsetOf(index: number): number {
    return this.arena.offset(this.handle) + HEADER_BYTES + index * this.width;
  }

  /** The value's index or, if it is absent, the complement (`~`) of the index where it belongs. */
  private search(value: Int64): number {
    const buffer = this.arena.bytes(this.handle);
    const first = this.offsetOf(0);
    let low = 0;
    for (let high = this.size; low < high; ) {
      const middle = (low + high) >>> 1;
      const candidate = readInteger(buffer, first + middle * this.width, this.width);
      if (candidate === value) return middle;
      if (candidate < value) low = middle + 1;
      else high = middle;
    }
    return ~low;
  }

  /** Makes room for one more integer, with all of them `width` bytes wide. */
  private makeRoom(width: number): void {
    const { arena, width: oldWidth } = this;
    const needed = HEADER_BYTES + (this.size + 1) * width;
    if (needed > arena.capacity(this.handle)) this.handle = arena.resize(this.handle, needed, this.byteLength);
    if (width === oldWidth) return;
    const buffer = arena.bytes(this.handle);
    const first = this.offsetOf(0);
    // Last to first, so that no integer is overwritten before it is read.
    for (let i = this.size - 1; i >= 0; i--) {
      writeInteger(buffer, first + i * width, width, readInteger(buffer, first + i * oldWidth, oldWidth));
    }
    this.width = width;
  }
}

function widthOf(value: Int64): number {
  if (value >= -(2 ** 15) && value < 2 ** 15) return NARROWEST;
  return value >= -(2 ** 31) && value < 2 ** 31 ? 4 : WIDEST;
}

function readInteger(buffer: Buffer, at: number, width: number): Int64 {
  if (width === NARROWEST) return buffer.readInt16LE(at);
  if (width !== WIDEST) return buffer.readInt32LE(at);
  const value = buffer.readInt32LE(at + 4) * 2 ** 32 + buffer.readUInt32LE(at);
  return Number.isSafeInteger(value) ? value : (toInt64(buffer.readBigInt64LE(at)) as Int64);
}

function writeInteger(buffer: Buffer, at: number, width: number, value: Int64): void {
  if (width === WIDEST) buffer.writeBigInt64LE(BigInt(value), at);
  else buffer.writeIntLE(Number(value), at, width);
}
