/**
 * A short sequence of strings, packed end to end in one arena record (listpack-format.ts has the bytes).
 *
 * Finding an element is a walk and inserting one shifts the rest, but over a few hundred adjacent bytes that is as
 * quick as following pointers, and takes a fraction of the memory. Small hashes, sets and sorted sets are one
 * listpack; lists and streams are chains of them.
 *
 * An element is named by its *position*, its byte offset. Positions run from FIRST up to `end`, which is where an
 * appended element would go. An edit shifts the positions after it, and ends the life of slices read before it.
 */
import { Slice } from '../util/slice.ts';
import type { Arena, Handle } from './arena.ts';
import {
  asSlice,
  type Element,
  elementEquals,
  encodedSize,
  HEADER_BYTES,
  packed,
  readElement,
  skipBack,
  skipElement,
  TERMINATOR,
  UNKNOWN_COUNT,
  writeElement,
} from './listpack-format.ts';

export const FIRST = HEADER_BYTES;
export const ABSENT = -1;

/** What the object itself takes on the JavaScript heap. */
const OBJECT_BYTES = 56;

export class Listpack {
  count = 0;
  byteLength = HEADER_BYTES + 1;
  private handle: Handle;

  /** Empty, or a copy of a well-formed listpack of `count` elements whose integers are stored as integers. */
  constructor(
    private readonly arena: Arena,
    source?: { bytes: Slice; count: number },
  ) {
    if (source !== undefined) {
      this.count = source.count;
      this.byteLength = source.bytes.length;
    }
    this.handle = arena.allocate(this.byteLength);
    source?.bytes.copyTo(arena.bytes(this.handle), arena.offset(this.handle));
    arena.account(OBJECT_BYTES);
  }

  get end(): number {
    return this.byteLength - 1;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.arena.capacity(this.handle);
  }

  /** The whole listpack as Redis stores it. Nothing else reads the header, so it is filled in only here. */
  serialized(): Slice {
    const buffer = this.arena.bytes(this.handle);
    const base = this.arena.offset(this.handle);
    buffer.writeUInt32LE(this.byteLength, base);
    buffer.writeUInt16LE(Math.min(this.count, UNKNOWN_COUNT), base + 4);
    buffer[base + this.end] = TERMINATOR;
    return new Slice(buffer, base, base + this.byteLength);
  }

  /** The element as it is stored, which spares an integer the trip through text. */
  element(position: number): Element {
    return readElement(this.arena.bytes(this.handle), this.arena.offset(this.handle) + position);
  }

  get(position: number): Slice {
    return asSlice(this.element(position));
  }

  next(position: number, steps = 1): number {
    const buffer = this.arena.bytes(this.handle);
    const base = this.arena.offset(this.handle);
    let at = base + position;
    for (let i = 0; i < steps; i++) at = skipElement(buffer, at);
    return at - base;
  }

  previous(position: number, steps = 1): number {
    const buffer = this.arena.bytes(this.handle);
    const base = this.arena.offset(this.handle);
    let at = base + position;
    for (let i = 0; i < steps; i++) at = skipBack(buffer, at);
    return at - base;
  }

  /** The position of the `index`th element, walking from the nearer end. */
  seek(index: number): number {
    return index <= this.count / 2 ? this.next(FIRST, index) : this.previous(this.end, this.count - index);
  }

  /** Looks at every `stride`th element, as a hash does to skip its values. ABSENT if none is equal. */
  find(element: Element, stride = 1, from: number = FIRST): number {
    const wanted = packed(element);
    const buffer = this.arena.bytes(this.handle);
    const base = this.arena.offset(this.handle);
    for (let at = base + from, end = base + this.end; at < end; ) {
      if (elementEquals(buffer, at, wanted)) return at - base;
      for (let i = 0; i < stride; i++) at = skipElement(buffer, at);
    }
    return ABSENT;
  }

  append(element: Element): void {
    this.insert(this.end, element);
  }

  /** Makes room once for them all. They must be in the form that `packed` gives. */
  appendAll(elements: readonly Element[]): void {
    const { end } = this;
    let size = 0;
    for (const element of elements) size += encodedSize(element);
    this.reshape(end, end, size);
    const buffer = this.arena.bytes(this.handle);
    let at = this.arena.offset(this.handle) + end;
    for (const element of elements) at = writeElement(buffer, at, element);
    this.count += elements.length;
  }

  /** Puts the element, which must not be borrowed from this listpack, at `position`. Returns the position after it. */
  insert(position: number, element: Element): number {
    this.count++;
    return this.overwrite(position, position, packed(element));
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

  clone(): Listpack {
    return new Listpack(this.arena, { bytes: this.serialized(), count: this.count });
  }

  dispose(): void {
    this.arena.free(this.handle);
    this.arena.account(-OBJECT_BYTES);
  }

  private overwrite(from: number, to: number, element: Element): number {
    const size = encodedSize(element);
    this.reshape(from, to, size);
    writeElement(this.arena.bytes(this.handle), this.arena.offset(this.handle) + from, element);
    return from + size;
  }

  /** Makes the bytes between two positions `size` long, shifting what follows them. */
  private reshape(from: number, to: number, size: number): void {
    const { arena, end } = this;
    const growth = size - (to - from);
    if (growth === 0) return;
    this.byteLength += growth;
    if (this.byteLength > arena.capacity(this.handle)) this.handle = arena.resize(this.handle, this.byteLength, end);
    const base = arena.offset(this.handle);
    if (to < end) arena.bytes(this.handle).copyWithin(base + from + size, base + to, base + end);
    // Shrinking only at half spares a queue that pushes and pops from moving each time.
    if (this.byteLength < arena.capacity(this.handle) / 2) {
      this.handle = arena.resize(this.handle, this.byteLength, this.end);
    }
  }
}
