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

import { copyBytes, NO_BYTES, Slice, type WideBytes } from '../util/bytes/slice.ts';
import { type Int64, toInt64 } from '../util/numbers/int64.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { isWasteful, Loan, type Packing } from './loan.ts';
import { shiftBytes } from './shift.ts';

const HEADER_BYTES = 8;
const COUNT_OFFSET = 4;
/** A loan has one byte for the width, and then the integers. Its intset never touches the bytes before that. */
const UNLENT_BYTES = HEADER_BYTES - 1;
const NARROWEST = 2;
const WIDEST = 8;

/** What the object itself takes on the JavaScript heap. */
const OBJECT_BYTES = 80;

export class Intset implements Packing {
  size = 0;
  private width = NARROWEST;
  /** NONE while it is on a loan. */
  private handle: Handle = NONE;
  /** The record or the loan: its buffer, where it starts in that, and its size. */
  private buffer: WideBytes = NO_BYTES;
  private start = 0;
  private capacity = 0;

  /** On a loan, or a copy of a well-formed intset, or empty with room for so many bytes. */
  constructor(
    private readonly arena: Arena,
    source: Loan | Slice | number = 0,
  ) {
    if (source instanceof Loan) {
      this.buffer = source.buffer;
      this.start = source.start - UNLENT_BYTES;
      this.capacity = source.capacity + UNLENT_BYTES;
      this.width = source.buffer[source.start];
      this.size = ((source.length - 1) / this.width) | 0;
    } else if (source instanceof Slice) {
      this.occupy(arena.allocate(source.length));
      source.copyTo(this.buffer, this.start);
      this.width = this.buffer.wide.getInt32(this.start, true);
      this.size = this.buffer.wide.getInt32(this.start + COUNT_OFFSET, true);
    } else {
      this.occupy(arena.allocate(Math.max(source, HEADER_BYTES)));
    }
  }

  get isOnLoan(): boolean {
    return this.handle === NONE;
  }

  get byteLength(): number {
    return HEADER_BYTES + this.size * this.width;
  }

  get memoryUsage(): number {
    return this.isOnLoan ? this.capacity : OBJECT_BYTES + this.capacity;
  }

  get inlineLength(): number {
    return this.byteLength - UNLENT_BYTES;
  }

  inlineBytes(): Slice {
    const { buffer, start } = this;
    buffer[start + UNLENT_BYTES] = this.width;
    return new Slice(buffer, start + UNLENT_BYTES, start + this.byteLength);
  }

  /**
   * The whole intset as Redis stores it. Edits leave the header alone, so it is filled in here. A loan has no room for
   * that, and lends the arena's scratch space.
   */
  serialized(): Slice {
    const buffer = this.isOnLoan ? this.arena.scratch(this.byteLength) : this.buffer;
    const start = this.isOnLoan ? 0 : this.start;
    if (this.isOnLoan) this.inlineBytes().copyTo(buffer, UNLENT_BYTES);
    buffer.wide.setInt32(start, this.width, true);
    buffer.wide.setInt32(start + COUNT_OFFSET, this.size, true);
    return new Slice(buffer, start, start + this.byteLength);
  }

  /** The `index`th smallest. */
  at(index: number): Int64 {
    return readInteger(this.buffer.wide, this.offsetOf(index), this.width);
  }

  has(value: Int64): boolean {
    return this.search(value) >= 0;
  }

  add(value: Int64): boolean {
    const found = this.search(value);
    if (found >= 0) return false;
    const index = ~found;
    this.makeRoom(Math.max(this.width, widthOf(value)));
    const { buffer } = this;
    const at = this.offsetOf(index);
    if (index < this.size) shiftBytes(buffer, at + this.width, at, this.offsetOf(this.size));
    writeInteger(buffer.wide, at, this.width, value);
    this.size++;
    return true;
  }

  delete(value: Int64): boolean {
    const index = this.search(value);
    if (index < 0) return false;
    const at = this.offsetOf(index);
    shiftBytes(this.buffer, at, at + this.width, this.offsetOf(this.size));
    this.size--;
    if (isWasteful(this.byteLength, this.capacity)) this.reserve(this.byteLength);
    return true;
  }

  dispose(): void {
    if (this.isOnLoan) return;
    this.arena.free(this.handle);
    this.arena.account(-OBJECT_BYTES);
  }

  private offsetOf(index: number): number {
    return this.start + HEADER_BYTES + index * this.width;
  }

  /** The value's index or, if it is absent, the complement (`~`) of the index where it belongs. */
  private search(value: Int64): number {
    const view = this.buffer.wide;
    const first = this.offsetOf(0);
    let low = 0;
    for (let high = this.size; low < high; ) {
      const middle = (low + high) >>> 1;
      const candidate = readInteger(view, first + middle * this.width, this.width);
      if (candidate === value) return middle;
      if (candidate < value) low = middle + 1;
      else high = middle;
    }
    return ~low;
  }

  /** Makes room for one more integer, with all of them `width` bytes wide. */
  private makeRoom(width: number): void {
    const oldWidth = this.width;
    const needed = HEADER_BYTES + (this.size + 1) * width;
    if (needed > this.capacity) this.reserve(needed);
    if (width === oldWidth) return;
    const view = this.buffer.wide;
    const first = this.offsetOf(0);
    // Last to first, so that no integer is overwritten before it is read.
    for (let i = this.size - 1; i >= 0; i--) {
      writeInteger(view, first + i * width, width, readInteger(view, first + i * oldWidth, oldWidth));
    }
    this.width = width;
  }

  /** Takes a record of this size. */
  private reserve(bytes: number): void {
    const { arena, buffer, start, byteLength, isOnLoan } = this;
    this.occupy(isOnLoan ? arena.allocate(bytes) : arena.resize(this.handle, bytes, byteLength));
    if (isOnLoan) copyBytes(buffer, start, start + byteLength, this.buffer, this.start);
  }

  private occupy(handle: Handle): void {
    const { arena } = this;
    if (this.isOnLoan) arena.account(OBJECT_BYTES);
    this.handle = handle;
    this.buffer = arena.bytes(handle);
    this.start = arena.offset(handle);
    this.capacity = arena.capacity(handle);
  }
}

function widthOf(value: Int64): number {
  if (value >= -(2 ** 15) && value < 2 ** 15) return NARROWEST;
  return value >= -(2 ** 31) && value < 2 ** 31 ? 4 : WIDEST;
}

function readInteger(view: DataView, at: number, width: number): Int64 {
  if (width === NARROWEST) return view.getInt16(at, true);
  if (width !== WIDEST) return view.getInt32(at, true);
  const value = view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
  return Number.isSafeInteger(value) ? value : (toInt64(view.getBigInt64(at, true)) as Int64);
}

function writeInteger(view: DataView, at: number, width: number, value: Int64): void {
  if (width === WIDEST) view.setBigInt64(at, BigInt(value), true);
  else if (width === NARROWEST) view.setInt16(at, value as number, true);
  else view.setInt32(at, value as number, true);
}
