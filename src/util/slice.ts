/**
 * A run of bytes inside a buffer that someone else owns: a request as it arrived, or a page of the arena.
 *
 * Keys and values travel through the server as slices, so serving a command makes no string and no Buffer.
 * A slice is borrowed. An argument lasts until its command returns, and stored bytes last until their value
 * next changes; whatever must live longer takes a `copy()`.
 *
 * Where a JavaScript string is handier (a Map key, an error message), it is a *byte string*: one character per
 * byte, as latin1 decodes it. Byte strings round-trip any data and sort in Redis's order.
 */
export class Slice {
  /** Kept by the `Hasher` that last hashed it, since a command often looks a key up more than once. */
  hash = 0;
  hashedBy: object | undefined = undefined;

  constructor(
    readonly buffer: Bytes,
    readonly start: number,
    readonly end: number,
  ) {}

  static of(buffer: Buffer): Slice {
    return new Slice(buffer, 0, buffer.length);
  }

  /** The bytes of a byte string, or the decimal digits of an integer. */
  static from(text: string | number | bigint): Slice {
    return Slice.of(Buffer.from(String(text), 'latin1'));
  }

  get length(): number {
    return this.end - this.start;
  }

  at(index: number): number {
    return this.buffer[this.start + index];
  }

  sub(from: number, to: number = this.length): Slice {
    return new Slice(this.buffer, this.start + from, this.start + to);
  }

  equals(other: Slice): boolean {
    return this.length === other.length && this.isAt(other.buffer, other.start);
  }

  /** Whether the same bytes stand in `buffer` at `offset`. */
  isAt(buffer: Bytes, offset: number): boolean {
    const { buffer: own, start, end } = this;
    if (end - start > SHORT) return own.compare(buffer, offset, offset + end - start, start, end) === 0;
    const ours = own.wide;
    const theirs = buffer.wide;
    let i = start;
    if (ours !== undefined && theirs !== undefined) {
      for (; i + 4 <= end; i += 4, offset += 4)
        if (ours.getInt32(i, true) !== theirs.getInt32(offset, true)) return false;
    }
    for (; i < end; i++) if (own[i] !== buffer[offset++]) return false;
    return true;
  }

  /** Orders by byte, a prefix first. */
  compare(other: Slice): number {
    const shared = Math.min(this.length, other.length);
    if (shared > SHORT) return this.buffer.compare(other.buffer, other.start, other.end, this.start, this.end);
    for (let i = 0; i < shared; i++) {
      const difference = this.at(i) - other.at(i);
      if (difference !== 0) return difference;
    }
    return this.length - other.length;
  }

  /** Whether this spells the upper-case `keyword`, in any letter case. */
  is(keyword: string): boolean {
    if (this.length !== keyword.length) return false;
    for (let i = 0; i < keyword.length; i++) if (toUpper(this.at(i)) !== keyword.charCodeAt(i)) return false;
    return true;
  }

  copyTo(target: Buffer, offset: number): void {
    copyBytes(this.buffer, this.start, this.end, target, offset);
  }

  copy(): Slice {
    const buffer = Buffer.allocUnsafe(this.length);
    this.copyTo(buffer, 0);
    return Slice.of(buffer);
  }

  /** A Buffer over the same memory, as borrowed as the slice is. */
  view(): Buffer {
    return this.buffer.subarray(this.start, this.end);
  }

  /** The bytes as a byte string. */
  toString(): string {
    return this.buffer.toString('latin1', this.start, this.end);
  }
}

/** Up to this many bytes, a plain loop beats the cost of calling into Node. */
const SHORT = 80;

/** A buffer that `widen` has been through can be compared and copied four bytes at a step, which is three times as fast. */
export type Bytes = Buffer & { wide?: DataView };
export type WideBytes = Buffer & { wide: DataView };

/** For the buffers that most bytes pass through: requests, replies and the arena's pages. */
export function widen(buffer: Bytes): WideBytes {
  buffer.wide = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  return buffer as WideBytes;
}

export const NO_BYTES: Buffer = widen(Buffer.alloc(0));
export const EMPTY: Slice = Slice.of(NO_BYTES);

/** What can stand as an argument of a command that the server itself composes. */
export type Word = Slice | string | number | bigint;

/** The words as slices that own their bytes. */
export function ownedSlices(words: readonly Word[]): Slice[] {
  return words.map((word) => (word instanceof Slice ? word.copy() : Slice.from(word)));
}

export function toUpper(byte: number): number {
  return byte >= 0x61 && byte <= 0x7a ? byte - 0x20 : byte;
}

/** The two ranges must not overlap. */
export function copyBytes(source: Bytes, start: number, end: number, target: Bytes, offset: number): void {
  const from = source.wide;
  const to = target.wide;
  let i = start;
  if (end - start > SHORT) i += source.copy(target, offset, start, end);
  else if (from !== undefined && to !== undefined) {
    for (; i + 4 <= end; i += 4, offset += 4) to.setInt32(offset, from.getInt32(i, true), true);
  }
  for (; i < end; i++) target[offset++] = source[i];
}

/** Human text, such as a path, as the byte string of its UTF-8 form. */
export function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** The human text that a byte string holds as UTF-8. */
export function toText(byteString: string): string {
  return Buffer.from(byteString, 'latin1').toString();
}
