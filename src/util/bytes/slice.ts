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
  /** Cached by the `Hasher` that last hashed it, since a command often looks a key up more than once. */
  hash = 0;
  hashedBy: object | undefined = undefined;

  constructor(
    readonly buffer: WideBytes,
    readonly start: number,
    readonly end: number,
  ) {}

  static of(buffer: Buffer): Slice {
    return new Slice(widen(buffer), 0, buffer.length);
  }

  /** Room for that many bytes, which start out arbitrary. Short slices share a buffer, so they cost one object each. */
  static allocate(length: number): Slice {
    if (length > LONGEST_POOLED) return Slice.of(Buffer.allocUnsafeSlow(length));
    if (poolUsed + length > pool.length) {
      pool = widen(Buffer.allocUnsafeSlow(POOL_BYTES));
      poolUsed = 0;
    }
    poolUsed += length;
    return new Slice(pool, poolUsed - length, poolUsed);
  }

  /** The bytes of a byte string, or the decimal digits of an integer. */
  static from(text: string | number | bigint): Slice {
    const string = String(text);
    const slice = Slice.allocate(string.length);
    writeByteString(string, slice.buffer, slice.start);
    return slice;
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

  /** Whether the same bytes are in `buffer` at `offset`. */
  isAt(buffer: WideBytes, offset: number): boolean {
    const { buffer: own, start, end } = this;
    const shift = offset - start;
    if (end - start < 4 || end - start > SHORT) return compareBytes(own, start, end, buffer, offset, end + shift) === 0;
    const ours = own.wide;
    const theirs = buffer.wide;
    // Compare the last four bytes first, since keys tend to differ there. The loop below may overlap them.
    const last = end - 4;
    if (ours.getInt32(last, true) !== theirs.getInt32(last + shift, true)) return false;
    for (let i = start; i < last; i += 4) if (ours.getInt32(i, true) !== theirs.getInt32(i + shift, true)) return false;
    return true;
  }

  /** Orders by byte, a prefix first. */
  compare(other: Slice): number {
    return compareBytes(this.buffer, this.start, this.end, other.buffer, other.start, other.end);
  }

  /** Whether this spells the upper-case `keyword`, in any letter case. */
  is(keyword: string): boolean {
    if (this.length !== keyword.length) return false;
    for (let i = 0; i < keyword.length; i++) if (toUpper(this.at(i)) !== keyword.charCodeAt(i)) return false;
    return true;
  }

  copyTo(target: WideBytes, offset: number): void {
    copyBytes(this.buffer, this.start, this.end, target, offset);
  }

  copy(): Slice {
    const copy = Slice.allocate(this.length);
    this.copyTo(copy.buffer, copy.start);
    return copy;
  }

  /** A Buffer over the same memory, as borrowed as the slice is. */
  view(): Buffer {
    return this.buffer.subarray(this.start, this.end);
  }

  /** The bytes as a byte string. */
  toString(): string {
    const { buffer, start, end } = this;
    if (end === start || end - start > LONGEST_NAME) return buffer.toString('latin1', start, end);
    let slot = 0;
    for (let i = start; i < end; i++) slot = (Math.imul(slot, 31) + buffer[i]) & (RECENT_NAMES.length - 1);
    if (!this.spells(RECENT_NAMES[slot])) RECENT_NAMES[slot] = buffer.toString('latin1', start, end);
    return RECENT_NAMES[slot];
  }

  private spells(text: string): boolean {
    if (this.length !== text.length) return false;
    for (let i = 0; i < text.length; i++) if (this.at(i) !== text.charCodeAt(i)) return false;
    return true;
  }
}

/**
 * The same few names, of groups or channels, come again and again. Reusing their strings saves a call into Node, and
 * then V8's hashing of the new string for a Map. Strings cannot change, so servers can share them.
 */
const RECENT_NAMES: string[] = new Array(256).fill('');
const LONGEST_NAME = 16;

/** Up to this many bytes, a plain loop beats the cost of calling into Node. */
const SHORT = 96;

/**
 * A buffer with a DataView, through which it is compared and copied four bytes at a time. Every slice has this kind.
 * Code that met both kinds would run at a fraction of the speed, since V8 cannot inline a lookup that may fail on one.
 */
export type WideBytes = Buffer & { wide: DataView };

export function widen(buffer: Buffer & { wide?: DataView }): WideBytes {
  buffer.wide ??= new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  return buffer as WideBytes;
}

export const NO_BYTES: WideBytes = widen(Buffer.alloc(0));
export const EMPTY: Slice = Slice.of(NO_BYTES);

/** As small as Node's own pool, since one slice that lives on keeps all of it in memory. */
const POOL_BYTES = 8192;
const LONGEST_POOLED = POOL_BYTES / 2;
/** No byte of it is handed out twice, so servers can share it. */
let pool: WideBytes = NO_BYTES;
let poolUsed = 0;

/** An argument of a command that the server itself composes. */
export type Word = Slice | string | number | bigint;

/** The words as slices that own their bytes. */
export function ownedSlices(words: readonly Word[]): Slice[] {
  const slices: Slice[] = new Array(words.length);
  for (let i = 0; i < words.length; i++) {
    const word = words[i];
    slices[i] = word instanceof Slice ? word.copy() : Slice.from(word);
  }
  return slices;
}

/** What a copy takes beyond its bytes. */
const OWNED_OVERHEAD = 90;

/** The memory that copies of the slices take. */
export function ownedBytes(slices: readonly Slice[]): number {
  let bytes = 0;
  for (let i = 0; i < slices.length; i++) bytes += slices[i].length + OWNED_OVERHEAD;
  return bytes;
}

function toUpper(byte: number): number {
  return byte >= 0x61 && byte <= 0x7a ? byte - 0x20 : byte;
}

function compareBytes(a: WideBytes, aStart: number, aEnd: number, b: WideBytes, bStart: number, bEnd: number): number {
  const shared = Math.min(aEnd - aStart, bEnd - bStart);
  if (shared > SHORT) return a.compare(b, bStart, bEnd, aStart, aEnd);
  const ours = a.wide;
  const theirs = b.wide;
  let i = 0;
  while (i + 4 <= shared && ours.getInt32(aStart + i, true) === theirs.getInt32(bStart + i, true)) i += 4;
  for (; i < shared; i++) {
    const difference = a[aStart + i] - b[bStart + i];
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}

/** The two ranges must not overlap. */
export function copyBytes(source: WideBytes, start: number, end: number, target: WideBytes, offset: number): void {
  if (end - start < 4 || end - start > 2 * SHORT) {
    copyOddSize(source, start, end, target, offset);
    return;
  }
  const from = source.wide;
  const to = target.wide;
  const shift = offset - start;
  // Four bytes at a step. The last four may overlap the step before, which saves a loop over the odd bytes.
  const last = end - 4;
  for (let i = start; i < last; i += 4) to.setInt32(i + shift, from.getInt32(i, true), true);
  to.setInt32(last + shift, from.getInt32(last, true), true);
}

/** Returns the offset after it. */
export function writeByteString(text: string, target: Buffer, offset: number): number {
  if (text.length > SHORT / 3) target.write(text, offset, 'latin1');
  else for (let i = 0; i < text.length; i++) target[offset + i] = text.charCodeAt(i);
  return offset + text.length;
}

/** `Buffer.copy` does the same, but first asks V8's runtime for the source's ArrayBuffer. */
function copyOddSize(source: WideBytes, start: number, end: number, target: WideBytes, offset: number): void {
  const { wide } = source;
  if (end - start >= 4) target.set(new Uint8Array(wide.buffer, wide.byteOffset + start, end - start), offset);
  else for (let i = start; i < end; i++) target[offset++] = source[i];
}

/** Human text, such as a path, as the byte string of its UTF-8 form. */
export function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** The human text that a byte string holds as UTF-8. */
export function toText(byteString: string): string {
  return Buffer.from(byteString, 'latin1').toString();
}
