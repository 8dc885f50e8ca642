/**
 * The bytes of a listpack, Redis's format for a short sequence of strings in one allocation.
 *
 *     | total bytes: u32 | count: u16 | element ... | 0xff |
 *
 * An element is a tag, its data, and the size of those two written backwards, so that the sequence can be walked
 * from either end. Redis calls that size the *backlen*. A string that spells an integer is stored as that integer.
 *
 *     0xxxxxxx            integer 0..127          11110000 + u32   string of that length
 *     10xxxxxx            string up to 63 bytes   11110001         16-bit integer
 *     110xxxxx xxxxxxxx   13-bit integer          11110010         24-bit integer
 *     1110xxxx xxxxxxxx   string up to 4095       11110011, -100   32-bit and 64-bit integer
 *
 * These functions work on any buffer, so the arena's listpacks and those inside an RDB file share them.
 */

import { Slice, type WideBytes } from '../util/bytes/slice.ts';
import { doubleBytes, parseDouble } from '../util/numbers/double.ts';
import { type Int64, parseInt64, readInt64, writeInt64 } from '../util/numbers/int64.ts';

/** A string, or the integer that it spells. */
export type Element = Slice | Int64;

export const HEADER_BYTES = 6;
export const TERMINATOR = 0xff;
/** A count that does not fit the header is stored as this, and has to be found by walking. */
export const UNKNOWN_COUNT = 0xffff;
/** What an element can take beyond its text. An integer takes no more in all. */
export const MAX_ELEMENT_OVERHEAD = 10;

/** Up to this many elements, comparing each with each is quicker than hashing them. */
const FEW_TO_COMPARE = 48;

const SHORT_STRING = 0x80;
const SHORT_STRING_LIMIT = 64;
const INT13 = 0xc0;
const MEDIUM_STRING = 0xe0;
const LONG_STRING = 0xf0;
const INT16 = 0xf1;
const INT64 = 0xf4;
const INT64_ELEMENT_BYTES = 10;
const INTEGER_WIDTHS: readonly number[] = [2, 3, 4, 8];

/** The form in which a listpack stores the element. The functions below expect this form. */
export function packed(element: Element): Element {
  return element instanceof Slice ? (parseInt64(element) ?? element) : element;
}

export function asSlice(element: Element): Slice {
  return element instanceof Slice ? element : Slice.from(element);
}

/** As `asSlice`, for bytes that are used at once: an integer's digits last only until the next number is written. */
export function asBriefSlice(element: Element): Slice {
  return typeof element === 'number' ? doubleBytes(element) : asSlice(element);
}

export function textLength(element: Element): number {
  return asBriefSlice(element).length;
}

/** The bytes that the element will take. */
export function encodedSize(element: Element): number {
  if (isTiny(element)) return 2;
  if (element instanceof Slice && element.length < SHORT_STRING_LIMIT) return element.length + 2;
  const size = bodySize(element);
  return size + backLengthSize(size);
}

/** Returns the offset after the element. */
export function writeElement(buffer: WideBytes, at: number, element: Element): number {
  // Most elements have one of the first two tags, and need none of the general arithmetic.
  if (isTiny(element)) {
    buffer[at] = element;
    buffer[at + 1] = 1;
    return at + 2;
  }
  if (element instanceof Slice && element.length < SHORT_STRING_LIMIT) {
    const { length } = element;
    buffer[at] = SHORT_STRING | length;
    buffer[at + 1 + length] = 1 + length;
    element.copyTo(buffer, at + 1);
    return at + length + 2;
  }
  return writeLongElement(buffer, at, element);
}

function writeLongElement(buffer: WideBytes, at: number, element: Element): number {
  const size = bodySize(element);
  if (element instanceof Slice) writeString(buffer, at, element, size - element.length);
  else writeInteger(buffer, at, element, size);
  const digits = backLengthSize(size);
  for (let i = 0; i < digits; i++) {
    buffer[at + size + i] = ((size >>> (7 * (digits - 1 - i))) & 0x7f) | (i === 0 ? 0 : 0x80);
  }
  return at + size + digits;
}

export function readElement(buffer: WideBytes, at: number): Element {
  const tag = buffer[at];
  if (tag < SHORT_STRING) return tag;
  return tag < INT13 ? new Slice(buffer, at + 1, at + 1 + (tag & 0x3f)) : readLongElement(buffer, at);
}

/** A score or a deadline. Unlike an `Element`, the result is always a double, which V8 need not allocate. */
export function readNumber(buffer: WideBytes, at: number): number {
  if (buffer[at] === INT64) return buffer.wide.getInt32(at + 5, true) * 2 ** 32 + buffer.wide.getUint32(at + 1, true);
  const element = readElement(buffer, at);
  return element instanceof Slice ? (parseDouble(element) ?? Number.NaN) : (element as number);
}

function readLongElement(buffer: WideBytes, at: number): Element {
  const tag = buffer[at];
  if (tag < MEDIUM_STRING) return ((((tag & 0x1f) << 8) | buffer[at + 1]) << 19) >> 19;
  if (tag <= LONG_STRING) return new Slice(buffer, at + (tag === LONG_STRING ? 5 : 2), at + bodySizeAt(buffer, at));
  if (tag === INT64) return readInt64(buffer, at + 1);
  // Buffer's own methods take longer to check their arguments than to read.
  const width = INTEGER_WIDTHS[tag - INT16];
  let value = (buffer[at + width] << 24) >> 24;
  for (let i = width - 1; i > 0; i--) value = (value << 8) | buffer[at + i];
  return value;
}

/** The offset of the first element that equals `wanted`, among every `stride`th from `start` on. Else `end`. */
export function findElement(buffer: WideBytes, start: number, end: number, stride: number, wanted: Element): number {
  // Most names are short strings, and their tag and last byte rule out nearly all the others.
  const length = wanted instanceof Slice && wanted.length < SHORT_STRING_LIMIT ? wanted.length : 0;
  const tag = SHORT_STRING | length;
  const last = length === 0 ? 0 : (wanted as Slice).at(length - 1);
  let at = start;
  while (at < end) {
    const isLikely = length === 0 || (buffer[at] === tag && buffer[at + length] === last);
    if (isLikely && elementEquals(buffer, at, wanted)) break;
    at = skipElements(buffer, at, stride);
  }
  return at;
}

/** Whether two of every `stride`th element are equal, in a run of `count` elements. */
export function hasRepeats({ buffer, start, end }: Slice, count: number, stride: number): boolean {
  if (count > FEW_TO_COMPARE * stride) {
    const seen = new Set<string>();
    for (let at = start; at < end; at = skipElements(buffer, at, stride)) seen.add(String(readElement(buffer, at)));
    return seen.size * stride < count;
  }
  // A Bloom filter of one word: an element is sought among the earlier ones only if one of them ends like it.
  let endings = 0;
  for (let at = start; at < end; at = skipElements(buffer, at, stride)) {
    const ending = 1 << buffer[skipElement(buffer, at) - 2];
    if ((endings & ending) !== 0 && findElement(buffer, start, at, stride, readElement(buffer, at)) < at) return true;
    endings |= ending;
  }
  return false;
}

export function skipElements(buffer: WideBytes, from: number, count: number): number {
  let at = from;
  for (let i = 0; i < count; i++) at = skipElement(buffer, at);
  return at;
}

export function elementEquals(buffer: WideBytes, at: number, wanted: Element): boolean {
  const tag = buffer[at];
  if (!(wanted instanceof Slice)) return !isStringTag(tag) && readElement(buffer, at) === wanted;
  if (tag >= SHORT_STRING && tag < INT13) return (tag & 0x3f) === wanted.length && wanted.isAt(buffer, at + 1);
  return isStringTag(tag) && wanted.equals(readElement(buffer, at) as Slice);
}

/** Where the element after the one at `at` starts. NaN if the tag is not one of the format's. */
export function skipElement(buffer: WideBytes, at: number): number {
  const tag = buffer[at];
  if (tag < INT13) return at + 2 + (tag < SHORT_STRING ? 0 : tag & 0x3f);
  return tag === INT64 ? at + INT64_ELEMENT_BYTES : skipLongElement(buffer, at);
}

function skipLongElement(buffer: WideBytes, at: number): number {
  const size = bodySizeAt(buffer, at);
  return at + size + backLengthSize(size);
}

/** Where the element that ends at `end` starts. */
export function skipBack(buffer: WideBytes, end: number): number {
  let at = end - 1;
  if (buffer[at] < 0x80) return at - buffer[at];
  let size = buffer[at] & 0x7f;
  for (let shift = 7; buffer[at] >= 0x80; shift += 7) size |= (buffer[--at] & 0x7f) << shift;
  return at - size;
}

/** The tag and the data of the element at `at`, without its backlen. */
export function bodySizeOf(buffer: WideBytes, at: number): number {
  return buffer[at] < INT13 ? skipElement(buffer, at) - at - 1 : bodySizeAt(buffer, at);
}

function isTiny(element: Element): element is number {
  return typeof element === 'number' && element >= 0 && element < SHORT_STRING;
}

function isStringTag(tag: number): boolean {
  return (tag >= SHORT_STRING && tag < INT13) || (tag >= MEDIUM_STRING && tag <= LONG_STRING);
}

/** For an element that is neither tiny nor a short string. */
function bodySize(element: Element): number {
  if (element instanceof Slice) return element.length + (element.length < 4096 ? 2 : 5);
  if (typeof element === 'bigint') return 9;
  const magnitude = element < 0 ? -element - 1 : element;
  return magnitude < 2 ** 12 ? 2 : magnitude < 2 ** 15 ? 3 : magnitude < 2 ** 23 ? 4 : magnitude < 2 ** 31 ? 5 : 9;
}

/** For the tags from INT13 on. */
function bodySizeAt(buffer: WideBytes, at: number): number {
  const tag = buffer[at];
  if (tag < MEDIUM_STRING) return 2;
  if (tag < LONG_STRING) return 2 + (((tag & 0x0f) << 8) | buffer[at + 1]);
  return tag === LONG_STRING ? 5 + buffer.readUInt32LE(at + 1) : 1 + INTEGER_WIDTHS[tag - INT16];
}

/** Seven bits to a byte. */
function backLengthSize(size: number): number {
  return size < 2 ** 7 ? 1 : size < 2 ** 14 ? 2 : size < 2 ** 21 ? 3 : size < 2 ** 28 ? 4 : 5;
}

function writeString(buffer: WideBytes, at: number, text: Slice, tagBytes: number): void {
  if (tagBytes === 2) {
    buffer.writeUInt16BE((MEDIUM_STRING << 8) | text.length, at);
  } else {
    buffer[at] = LONG_STRING;
    buffer.writeUInt32LE(text.length, at + 1);
  }
  text.copyTo(buffer, at + tagBytes);
}

function writeInteger(buffer: WideBytes, at: number, value: Int64, size: number): void {
  if (size === 2) {
    buffer[at] = INT13 | ((Number(value) >> 8) & 0x1f);
    buffer[at + 1] = Number(value);
  } else if (size === 9) {
    buffer[at] = INT64;
    writeInt64(buffer, at + 1, value);
  } else {
    buffer[at] = INT16 + size - 3;
    for (let i = 1; i < size; i++) buffer[at + i] = Number(value) >> (8 * (i - 1));
  }
}
