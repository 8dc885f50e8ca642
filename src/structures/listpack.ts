/**
 * A short sequence of strings, packed end to end in one arena record (listpack-format.ts has the bytes).
 *
 * Finding an element is a linear scan and inserting one shifts the rest, but over a few hundred adjacent bytes that
 * is as quick as following pointers, and takes a fraction of the memory. Small hashes, sets and sorted sets are one
 * listpack; lists and streams are chains of them.
 *
 * An element is named by its *position*, its byte offset. Positions run from FIRST up to `end`, which is where an
 * appended element would go. An edit shifts the positions after it, and invalidates the slices read before it.
 */
import { assert } from '../util/assert.ts';
import { copyBytes, NO_BYTES, Slice, type WideBytes } from '../util/bytes/slice.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import {
  asSlice,
  type Element,
  elementEquals,
  encodedSize,
  findElement,
  HEADER_BYTES,
  hasRepeats,
  MAX_ELEMENT_OVERHEAD,
  packed,
  readElement,
  readNumber,
  skipBack,
  skipElement,
  skipElements,
  TERMINATOR,
  UNKNOWN_COUNT,
  writeElement,
} from './listpack-format.ts';
import { isWasteful, Loan, MAX_INLINE_BYTES, type Packing } from './loan.ts';
import { shiftBytes } from './shift.ts';

export const FIRST = HEADER_BYTES;
export const ABSENT = -1;

/** What the object itself takes on the JavaScript heap. */
const OBJECT_BYTES = 88;
const COUNT_OFFSET = 4;
/** A loan starts at the count and has no terminator. Its listpack never touches the bytes where the rest would be. */
const UNLENT_BYTES = COUNT_OFFSET + 1;

/** The bytes of a well-formed listpack of `count` elements, whose integers are stored as integers. */
export interface PackedBlock {
  readonly bytes: Slice;
  readonly count: number;
}

/** A listpack's bytes at one instant: its own record until it is edited, and a copy from then on. */
interface Frozen {
  copy: Slice | undefined;
  /** The listpack was disposed of meanwhile, and its record is kept only for these bytes. */
  isOrphan: boolean;
}

export class Listpack implements Packing {
  count = 0;
  byteLength = HEADER_BYTES + 1;
  /** NONE while it is on a loan. */
  private handle: Handle = NONE;
  /** The record or the loan: its buffer, where it starts in that, and its size. */
  private buffer: WideBytes = NO_BYTES;
  private start = 0;
  private capacity = 0;
  /** Where position 0 is in that buffer. A push or a pop at the front moves it, and shifts nothing. */
  private base = 0;
  private frozen: Frozen | undefined = undefined;

  /** On a loan, or a copy, or empty with room for so many bytes. */
  constructor(
    private readonly arena: Arena,
    source: Loan | Listpack | PackedBlock | number = 0,
  ) {
    if (source instanceof Loan) {
      this.buffer = source.buffer;
      this.base = this.start = source.start - COUNT_OFFSET;
      this.capacity = source.capacity + UNLENT_BYTES;
      this.byteLength = source.length + UNLENT_BYTES;
      this.count = source.buffer.wide.getUint16(source.start, true);
    } else if (typeof source === 'number') {
      this.occupy(arena.allocate(Math.max(source, this.byteLength)));
    } else {
      const elements =
        source instanceof Listpack ? source.elementBytes() : source.bytes.sub(FIRST, source.bytes.length - 1);
      this.count = source.count;
      this.byteLength += elements.length;
      this.occupy(arena.allocate(this.byteLength));
      elements.copyTo(this.buffer, this.base + FIRST);
    }
  }

  get isOnLoan(): boolean {
    return this.handle === NONE;
  }

  get end(): number {
    return this.byteLength - 1;
  }

  get memoryUsage(): number {
    return this.isOnLoan ? this.capacity : OBJECT_BYTES + this.capacity;
  }

  get inlineLength(): number {
    return this.byteLength - UNLENT_BYTES;
  }

  inlineBytes(): Slice {
    const { buffer, base } = this;
    buffer.wide.setUint16(base + COUNT_OFFSET, this.count, true);
    return new Slice(buffer, base + COUNT_OFFSET, base + this.end);
  }

  /**
   * The whole listpack as Redis stores it. Edits leave the header alone, so it is filled in here. A loan has no
   * room for that, and lends the arena's scratch space.
   */
  serialized(): Slice {
    const buffer = this.isOnLoan ? this.arena.scratch(this.byteLength) : this.buffer;
    const base = this.isOnLoan ? 0 : this.base;
    if (this.isOnLoan) this.elementBytes().copyTo(buffer, FIRST);
    buffer.wide.setUint32(base, this.byteLength, true);
    buffer.wide.setUint16(base + COUNT_OFFSET, Math.min(this.count, UNKNOWN_COUNT), true);
    buffer[base + this.end] = TERMINATOR;
    return new Slice(buffer, base, base + this.byteLength);
  }

  /** Keeps the serialized bytes as they are now, by copy-on-write, until `thaw`. */
  freeze(): void {
    this.frozen = { copy: undefined, isOrphan: false };
  }

  /** Lends `read` the bytes that were frozen, and releases them. */
  thaw(read: (bytes: Slice) => void): void {
    const { copy, isOrphan } = this.frozen as Frozen;
    this.frozen = undefined;
    read(copy ?? this.serialized());
    if (isOrphan) this.dispose();
  }

  /** The element as it is stored, so an integer is not converted to text. */
  element(position: number): Element {
    return readElement(this.buffer, this.base + position);
  }

  /** The element as a double. NaN if it spells none. */
  number(position: number): number {
    return readNumber(this.buffer, this.base + position);
  }

  /** `wanted` must be in the form that `packed` gives. */
  isAt(position: number, wanted: Element): boolean {
    return elementEquals(this.buffer, this.base + position, wanted);
  }

  get(position: number): Slice {
    return asSlice(this.element(position));
  }

  next(position: number, steps = 1): number {
    const { buffer, base } = this;
    return (steps === 1 ? skipElement(buffer, base + position) : skipElements(buffer, base + position, steps)) - base;
  }

  previous(position: number, steps = 1): number {
    const { buffer, base } = this;
    let at = base + position;
    if (steps === 1) return skipBack(buffer, at) - base;
    for (let i = 0; i < steps; i++) at = skipBack(buffer, at);
    return at - base;
  }

  /** The position of the `index`th element, walking from the nearer end. */
  seek(index: number): number {
    return index <= this.count / 2 ? this.next(FIRST, index) : this.previous(this.end, this.count - index);
  }

  /** Looks at every `stride`th element, as a hash does to skip its values. ABSENT if none is equal. */
  find(element: Element, stride = 1, from: number = FIRST): number {
    const position =
      findElement(this.buffer, this.base + from, this.base + this.end, stride, packed(element)) - this.base;
    return position < this.end ? position : ABSENT;
  }

  /** Whether two of every `stride`th element are equal. */
  hasRepeats(stride: number): boolean {
    return hasRepeats(this.elementBytes(), this.count, stride);
  }

  append(element: Element): void {
    this.insert(this.end, element);
  }

  /** Makes room once for `count` elements with at most `textBytes` of text. `write` returns the offset after them. */
  appendAll(count: number, textBytes: number, write: (buffer: WideBytes, at: number) => number): void {
    this.beforeChange();
    const most = this.byteLength + textBytes + count * MAX_ELEMENT_OVERHEAD;
    if (this.lead + most > this.capacity) this.makeRoom(most, 'after');
    const at = this.base + this.end;
    this.byteLength += write(this.buffer, at) - at;
    this.count += count;
  }

  /** Puts the element, which must not be borrowed from this listpack, at `position`. Returns the position after it. */
  insert(position: number, element: Element): number {
    const next = this.overwrite(position, position, packed(element));
    this.count++;
    return next;
  }

  /** As two inserts, with one shift. */
  insertPair(position: number, first: Element, second: Element): number {
    const a = packed(first);
    const b = packed(second);
    const size = encodedSize(a) + encodedSize(b);
    this.reshape(position, position, size);
    writeElement(this.buffer, writeElement(this.buffer, this.base + position, a), b);
    this.count += 2;
    return position + size;
  }

  /** Moves `count` elements to just before the one at `target`, and returns their new position. */
  move(position: number, count: number, target: number): number {
    const { buffer, base } = this;
    const after = this.next(position, count);
    if (target === position || target === after) return position;
    this.beforeChange();
    const size = after - position;
    const aside = this.arena.scratch(size);
    copyBytes(buffer, base + position, base + after, aside, 0);
    if (target < position) shiftBytes(buffer, base + target + size, base + target, base + position);
    else shiftBytes(buffer, base + position, base + after, base + target);
    const moved = target < position ? target : target - size;
    copyBytes(aside, 0, size, buffer, base + moved);
    return moved;
  }

  /** Returns the position after the new element. */
  replace(position: number, element: Element): number {
    return this.overwrite(position, this.next(position), packed(element));
  }

  /** Removes `count` elements. What followed them is then at `position`. */
  remove(position: number, count = 1): void {
    this.reshape(position, this.next(position, count), 0);
    this.count -= count;
  }

  /** Removes the last `count` elements. */
  truncate(count: number): void {
    this.reshape(this.previous(this.end, count), this.end, 0);
    this.count -= count;
  }

  /**
   * For the next block of a chain. It will probably grow as large as the full one, so it starts with that room, up to
   * `maxBytes`, and is not copied at each step on the way. The full one gives up its spare room.
   */
  presizeAfter(full: Listpack, maxBytes: number): void {
    full.reserve();
    this.reserve(Math.min(full.byteLength, maxBytes));
  }

  clone(): Listpack {
    return new Listpack(this.arena, this);
  }

  /** Moves to a record of its own, if it is on a loan. */
  leaveLoan(): void {
    if (this.isOnLoan) this.reserve();
  }

  dispose(): void {
    if (this.isOnLoan) return;
    if (this.frozen !== undefined) {
      this.frozen.isOrphan = true;
      return;
    }
    this.arena.free(this.handle);
    this.arena.account(-OBJECT_BYTES);
  }

  private elementBytes(): Slice {
    return new Slice(this.buffer, this.base + FIRST, this.base + this.end);
  }

  private beforeChange(): void {
    if (this.frozen !== undefined) this.frozen.copy ??= this.serialized().copy();
  }

  private overwrite(from: number, to: number, element: Element): number {
    const size = encodedSize(element);
    if (globalThis.RESPLICA_DEBUG && element instanceof Slice && element.buffer === this.buffer) {
      const isApart = element.end <= this.base || element.start >= this.base + this.byteLength;
      assert(isApart, 'an element is not borrowed from the listpack that it goes into');
    }
    this.reshape(from, to, size);
    writeElement(this.buffer, this.base + from, element);
    return from + size;
  }

  /** The spare bytes before the header. */
  private get lead(): number {
    return this.base - this.start;
  }

  /** Makes the bytes between two positions `size` long, by shifting what follows them or by moving the start. */
  private reshape(from: number, to: number, size: number): void {
    this.beforeChange();
    const { end, lead } = this;
    const growth = size - (to - from);
    if (growth === 0) return;
    const needed = this.byteLength + growth;
    if (from === FIRST && to < end && !this.isOnLoan) {
      if (growth > lead) this.makeRoom(needed, 'before');
      this.base -= growth;
    } else {
      if (growth > 0 && lead + needed > this.capacity) this.makeRoom(needed, 'after');
      if (to < end) shiftBytes(this.buffer, this.base + from + size, this.base + to, this.base + end);
    }
    this.byteLength = needed;
    if (growth < 0 && isWasteful(needed, this.capacity)) this.reserve();
  }

  /** Gathers the record's spare bytes on one side, after taking a larger record if need be. */
  private makeRoom(needed: number, side: 'before' | 'after'): void {
    if (needed > this.capacity) this.reserve(needed);
    this.slideTo(side === 'before' ? this.capacity - this.byteLength : 0);
  }

  /** Takes a record of just this size, or of the size needed. */
  private reserve(bytes = 0): void {
    this.beforeChange();
    const { arena, buffer, base, end } = this;
    const size = Math.max(bytes, this.byteLength);
    if (this.isOnLoan) {
      // It will most likely go back inline after this command, so there is no point in being thrifty.
      this.occupy(arena.allocate(bytes === 0 ? size : Math.max(size, MAX_INLINE_BYTES)));
      copyBytes(buffer, base, base + end, this.buffer, this.base);
    } else {
      this.slideTo(0);
      this.occupy(arena.resize(this.handle, size, end));
    }
  }

  private occupy(handle: Handle): void {
    const { arena } = this;
    if (this.isOnLoan) arena.account(OBJECT_BYTES);
    this.handle = handle;
    this.buffer = arena.bytes(handle);
    this.base = this.start = arena.offset(handle);
    this.capacity = arena.capacity(handle);
  }

  private slideTo(lead: number): void {
    const base = this.start + lead;
    if (base !== this.base) shiftBytes(this.buffer, base, this.base, this.base + this.end);
    this.base = base;
  }
}
