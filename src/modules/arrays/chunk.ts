/**
 * The elements of one aligned run of indexes, which Redis calls a slice. They are cells in one record of the arena.
 *
 * A *sparse* chunk has a few cells in a row, and after them the sorted list of their offsets. A *dense* chunk has a
 * cell for every offset in a window, which doubles when an element falls outside it.
 */
import { type Arena, type Handle, NONE } from '../../structures/arena.ts';
import { copyBytes, NO_BYTES, type Slice, type WideBytes } from '../../util/bytes/slice.ts';
import { CELL_BYTES, clearCell, type IntegerTotals, integerTotals, isFilled, readCell, writeCell } from './cells.ts';
import { type Index, plus } from './indexes.ts';

const OFFSET_BYTES = 2;
const SMALLEST_WINDOW = 8;
const FIRST_SPARSE_CAPACITY = 4;

/** Returns true to stop. */
// biome-ignore lint/suspicious/noConfusingVoidType: most visitors return nothing
export type Visitor = (index: Index, element: Slice) => boolean | void;

/** The chunk as it was when a snapshot began. It is encoded only if the chunk changes before the snapshot reads it. */
interface Frozen {
  readonly encode: (chunk: Chunk) => Buffer;
  encoded: Buffer | undefined;
  readers: number;
}

export class Chunk {
  count = 0;
  isSparse = true;
  /** In cells. */
  capacity = 0;
  private windowStart = 0;
  /** The position after the last filled cell. */
  private top = 0;
  private record: Handle = NONE;
  private bytes: WideBytes = NO_BYTES;
  private start = 0;
  private frozen: Frozen | undefined = undefined;

  constructor(
    private readonly arena: Arena,
    /** The index of offset 0. */
    readonly base: Index,
    /** How many indexes it covers. */
    private readonly span: number,
  ) {}

  get highestIndex(): Index {
    return plus(this.base, this.offsetAt(this.top - 1));
  }

  get(offset: number): Slice | undefined {
    const position = this.positionOf(offset);
    return this.isAt(position, offset) ? readCell(this.arena, this.bytes, this.cellAt(position)) : undefined;
  }

  /** Says whether the element is new. */
  set(offset: number, element: Slice, maxSparse: number): boolean {
    this.beforeChange();
    const position = this.isSparse ? this.sparsePlace(offset, maxSparse) : this.densePlace(offset);
    const isNew = !clearCell(this.arena, this.bytes, this.cellAt(position));
    writeCell(this.arena, this.bytes, this.cellAt(position), element);
    if (isNew) this.count++;
    return isNew;
  }

  /** Turns dense at once if filling the offsets from `first` to `last` would make it so. */
  expect(first: number, last: number, maxSparse: number): void {
    if (!this.isSparse) return;
    const outside = this.count - (this.positionOf(last + 1) - this.positionOf(first));
    if (outside + last - first + 1 > maxSparse) this.makeDense(first);
  }

  /** Returns how many elements there were between the two offsets, both included. */
  delete(first: number, last: number): number {
    const from = this.positionOf(first);
    const to = this.positionOf(last + 1);
    if (from === to) return 0;
    this.beforeChange();
    const { arena, bytes, count } = this;
    for (let position = from; position < to; position++) {
      if (clearCell(arena, bytes, this.cellAt(position))) this.count--;
    }
    if (this.isSparse) this.shiftTail(to, from);
    while (this.top > 0 && !isFilled(bytes, this.cellAt(this.top - 1))) this.top--;
    return count - this.count;
  }

  /** Turns sparse if a window that is worth giving back holds at most `capacity` elements. */
  shrinkTo(capacity: number): void {
    const isWasteful = this.capacity > SMALLEST_WINDOW && this.capacity >= 4 * capacity;
    if (!this.isSparse && this.count <= capacity && isWasteful) this.reshape(true, 0, capacity);
  }

  /** Visits the elements between two offsets, both included. Says whether the visitor stopped it. */
  scan(first: number, last: number, isReversed: boolean, visit: Visitor): boolean {
    const from = this.positionOf(first);
    const to = this.positionOf(last + 1);
    const step = isReversed ? -1 : 1;
    for (let position = isReversed ? to - 1 : from; position >= from && position < to; position += step) {
      const element = readCell(this.arena, this.bytes, this.cellAt(position));
      if (element !== undefined && visit(plus(this.base, this.offsetAt(position)), element)) return true;
    }
    return false;
  }

  /** Of the elements between two offsets, both included, if they are all short integers. */
  integerTotals(first: number, last: number): IntegerTotals | undefined {
    return integerTotals(this.bytes, this.cellAt(this.positionOf(first)), this.cellAt(this.positionOf(last + 1)));
  }

  forEach(visit: Visitor): void {
    this.scan(0, this.span - 1, false, visit);
  }

  /** Returns a function that gives, once and at any later time, the encoding of the chunk as it is now. */
  freeze(encode: (chunk: Chunk) => Buffer): () => Buffer {
    this.frozen ??= { encode, encoded: undefined, readers: 0 };
    const { frozen } = this;
    frozen.readers++;
    return () => {
      if (--frozen.readers === 0 && this.frozen === frozen) this.frozen = undefined;
      return frozen.encoded ?? encode(this);
    };
  }

  clone(): Chunk {
    const copy = new Chunk(this.arena, this.base, this.span);
    copy.reshape(this.isSparse, this.windowStart, this.capacity);
    this.forEach((index, element) => void copy.set(offsetIn(index, this.span), element, Infinity));
    return copy;
  }

  free(): void {
    this.delete(0, this.span - 1);
    this.arena.free(this.record);
  }

  private beforeChange(): void {
    if (this.frozen === undefined) return;
    this.frozen.encoded = this.frozen.encode(this);
    this.frozen = undefined;
  }

  private cellAt(position: number): number {
    return this.start + position * CELL_BYTES;
  }

  private listedAt(position: number): number {
    return this.cellAt(this.capacity) + position * OFFSET_BYTES;
  }

  private offsetAt(position: number): number {
    return this.isSparse ? this.bytes.wide.getUint16(this.listedAt(position), true) : this.windowStart + position;
  }

  private isAt(position: number, offset: number): boolean {
    return position < this.top && this.offsetAt(position) === offset;
  }

  /** The first position whose offset is not below this one, or `top`. */
  private positionOf(offset: number): number {
    if (!this.isSparse) return Math.max(0, Math.min(offset - this.windowStart, this.top));
    let low = 0;
    for (let high = this.top; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.offsetAt(middle) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Finds or makes the cell for an offset. */
  private sparsePlace(offset: number, maxSparse: number): number {
    const position = this.positionOf(offset);
    if (this.isAt(position, offset)) return position;
    if (this.count >= maxSparse) {
      this.makeDense(offset);
      return this.densePlace(offset);
    }
    if (this.count === this.capacity) {
      this.reshape(true, 0, Math.min(this.capacity * 2 || FIRST_SPARSE_CAPACITY, maxSparse));
    }
    this.shiftTail(position, position + 1);
    this.bytes.wide.setFloat64(this.cellAt(position), 0);
    this.bytes.wide.setUint16(this.listedAt(position), offset, true);
    return position;
  }

  private densePlace(offset: number): number {
    const { windowStart } = this;
    const windowEnd = windowStart + this.capacity;
    if (offset >= windowEnd) {
      this.cover(windowStart, offset);
    } else if (offset < windowStart) {
      const capacity = nextPowerOfTwo(windowEnd - offset);
      this.reshape(false, Math.max(0, windowEnd - capacity), capacity);
    }
    const position = offset - this.windowStart;
    if (position >= this.top) this.top = position + 1;
    return position;
  }

  private makeDense(offsetIfEmpty: number): void {
    if (this.count === 0) this.cover(offsetIfEmpty, offsetIfEmpty);
    else this.cover(this.offsetAt(0), this.offsetAt(this.top - 1));
  }

  private cover(first: number, last: number): void {
    const capacity = Math.max(nextPowerOfTwo(last - first + 1), SMALLEST_WINDOW);
    this.reshape(false, Math.min(first, this.span - capacity), capacity);
  }

  /** In a sparse chunk, moves the cells from one position on, with their offsets, to start at another. */
  private shiftTail(from: number, to: number): void {
    const { bytes, top } = this;
    if (from < top) {
      bytes.copyWithin(this.cellAt(to), this.cellAt(from), this.cellAt(top));
      bytes.copyWithin(this.listedAt(to), this.listedAt(from), this.listedAt(top));
    }
    this.top += to - from;
  }

  /** Moves the cells into a new record. */
  private reshape(isSparse: boolean, windowStart: number, capacity: number): void {
    const { arena } = this;
    const record = arena.allocate(capacity * (CELL_BYTES + (isSparse ? OFFSET_BYTES : 0)));
    const bytes = arena.bytes(record);
    const start = arena.offset(record);
    const end = start + capacity * CELL_BYTES;
    if (!isSparse) bytes.fill(0, start, end);
    let top = 0;
    for (let position = 0; position < this.top; position++) {
      const cell = this.cellAt(position);
      if (!isFilled(this.bytes, cell)) continue;
      if (isSparse) bytes.wide.setUint16(end + top * OFFSET_BYTES, this.offsetAt(position), true);
      else top = this.offsetAt(position) - windowStart;
      copyBytes(this.bytes, cell, cell + CELL_BYTES, bytes, start + top++ * CELL_BYTES);
    }
    if (this.record !== NONE) arena.free(this.record);
    this.record = record;
    this.bytes = bytes;
    this.start = start;
    this.top = top;
    this.isSparse = isSparse;
    this.windowStart = windowStart;
    this.capacity = capacity;
  }
}

/** Where an index lies in its chunk. The span is a power of two. */
export function offsetIn(index: Index, span: number): number {
  return typeof index === 'number' ? index & (span - 1) : Number(index & BigInt(span - 1));
}

export function nextPowerOfTwo(atLeast: number): number {
  return 1 << (32 - Math.clz32(atLeast - 1));
}
