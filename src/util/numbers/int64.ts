import type { Slice, WideBytes } from '../bytes/slice.ts';

/**
 * A signed 64-bit integer: a number whenever a number is exact, and a bigint only beyond 2^53.
 * Each value has one canonical form, so `===` and `<` work across the type, and everyday integers never allocate.
 */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);

const MINUS = 0x2d;
const ZERO = 0x30;
const LONGEST_TEXT = 20;
const ALWAYS_EXACT_DIGITS = 15;
/** Digits are written four at a time. */
export const GROUP = 10_000;
const WORD = 2 ** 32;
const SAFE_MAX = BigInt(Number.MAX_SAFE_INTEGER);
const SAFE_MIN = -SAFE_MAX;

/** Scratch space, through which a bigint and its two words become each other without arithmetic on bigints. */
const WORDS = new DataView(new ArrayBuffer(8));

/** The value in canonical form, or undefined if it does not fit in 64 bits. */
export function toInt64(value: bigint): Int64 | undefined {
  if (value > SAFE_MAX) return value > INT64_MAX ? undefined : value;
  if (value < SAFE_MIN) return value < INT64_MIN ? undefined : value;
  return Number(value);
}

/** The sum, or undefined on overflow. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(asBigint(a) + asBigint(b));
}

/** As `BigInt(value)`, which V8 leaves to its runtime. */
function asBigint(value: Int64): bigint {
  return typeof value === 'bigint' ? value : fromWords(Math.floor(value / WORD), value);
}

/** Only the low 32 bits of each count. */
function fromWords(high: number, low: number): bigint {
  WORDS.setInt32(0, high);
  WORDS.setInt32(4, low);
  return WORDS.getBigInt64(0);
}

/** As `a < b`, which V8 leaves to its runtime when a number meets a bigint. A bigint lies beyond every number. */
export function isLessInt64(a: Int64, b: Int64): boolean {
  if (typeof a === 'number') return typeof b === 'number' ? a < b : b > 0n;
  return typeof b === 'number' ? a < 0n : a < b;
}

/** Accepts only the text that printing the integer gives back: no `+1`, `01`, `-0` or spaces. */
export function parseInt64(text: Slice): Int64 | undefined {
  return parseInt64At(text.buffer, text.start, text.end);
}

export function parseInt64At(buffer: Buffer, start: number, end: number): Int64 | undefined {
  if (start === end || end - start > LONGEST_TEXT) return undefined;
  const negative = buffer[start] === MINUS;
  const first = negative ? start + 1 : start;
  if (first === end) return undefined;
  if (buffer[first] === ZERO) return end - start === 1 ? 0 : undefined;
  let value = 0;
  for (let i = first; i < end; i++) {
    const digit = buffer[i] - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  if (end - first > ALWAYS_EXACT_DIGITS) return joinDigits(buffer, first, end, negative);
  return negative ? -value : value;
}

/** More digits than a double holds. All but the last four fit one, and are multiplied up a word at a time. */
function joinDigits(buffer: Buffer, first: number, end: number, negative: boolean): Int64 | undefined {
  if (end - first > ALWAYS_EXACT_DIGITS + 4) return undefined;
  let upper = 0;
  let lower = 0;
  for (let i = first; i < end - 4; i++) upper = upper * 10 + (buffer[i] - ZERO);
  for (let i = end - 4; i < end; i++) lower = lower * 10 + (buffer[i] - ZERO);
  const sign = negative ? -1 : 1;
  const low = sign * ((upper >>> 0) * GROUP + lower);
  const high = sign * Math.floor(upper / WORD) * GROUP + Math.floor(low / WORD);
  return high === (high | 0) ? toInt64(fromWords(high, low)) : undefined;
}

/** Little-endian. A value below 2^53, such as a timestamp, is read without making a bigint. */
export function readInt64({ wide }: WideBytes, offset: number): Int64 {
  const value = wide.getInt32(offset + 4, true) * WORD + wide.getUint32(offset, true);
  return Number.isSafeInteger(value) ? value : wide.getBigInt64(offset, true);
}

export function writeInt64({ wide }: WideBytes, offset: number, value: Int64): void {
  if (typeof value === 'bigint') {
    wide.setBigInt64(offset, value, true);
  } else {
    wide.setInt32(offset, value, true);
    wide.setInt32(offset + 4, Math.floor(value / WORD), true);
  }
}

/** Writes the integer in decimal and returns the offset after it. Up to three bytes past that may be overwritten. */
export function writeDecimal(buffer: WideBytes, offset: number, value: Int64): number {
  if (typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER) {
    return value < GROUP * GROUP
      ? writeUpToEight(buffer.wide, offset, value | 0)
      : writeLong(buffer.wide, offset, value);
  }
  if (typeof value === 'bigint' && value > SAFE_MAX && value <= INT64_MAX) return writeBig(buffer.wide, offset, value);
  if (value < 0) {
    buffer[offset] = MINUS;
    return writeDecimal(buffer, offset + 1, -value);
  }
  return offset + buffer.write(String(value), offset, 'latin1');
}

/** A long division of its two words splits off the last four digits, and the others fit a double. */
function writeBig(view: DataView, offset: number, value: bigint): number {
  WORDS.setBigInt64(0, value);
  const high = WORDS.getInt32(0);
  const rest = (high % GROUP) * WORD + WORDS.getUint32(4);
  const quotient = Math.floor(rest / GROUP);
  const at = writeLong(view, offset, ((high / GROUP) | 0) * WORD + quotient);
  view.setInt32(at, fourDigits((rest - quotient * GROUP) | 0), true);
  return at + 4;
}

/** In two parts, since only 32-bit integers divide quickly. */
function writeLong(view: DataView, offset: number, value: number): number {
  const upper = Math.floor(value / (GROUP * GROUP));
  const lower = (value - upper * GROUP * GROUP) | 0;
  const at = writeUpToEight(view, offset, upper | 0);
  view.setInt32(at, fourDigits((lower / GROUP) | 0), true);
  view.setInt32(at + 4, fourDigits(lower % GROUP), true);
  return at + 8;
}

function writeUpToEight(view: DataView, offset: number, value: number): number {
  if (value < GROUP) return writeFirstGroup(view, offset, value);
  const at = writeFirstGroup(view, offset, (value / GROUP) | 0);
  view.setInt32(at, fourDigits(value % GROUP), true);
  return at + 4;
}

function writeFirstGroup(view: DataView, offset: number, group: number): number {
  const leadingZeros = group < 10 ? 3 : group < 100 ? 2 : group < 1000 ? 1 : 0;
  view.setInt32(offset, fourDigits(group) >> (leadingZeros << 3), true);
  return offset + 4 - leadingZeros;
}

/** Four ASCII digits in one little-endian word (SWAR). It divides by 100 and 10 by multiplying with reciprocals. */
export function fourDigits(group: number): number {
  const hundreds = Math.imul(group, 5243) >> 19;
  const pairs = hundreds | ((group - Math.imul(hundreds, 100)) << 16);
  const tens = (Math.imul(pairs, 103) >> 10) & 0x000f000f;
  return tens | ((pairs - Math.imul(tens, 10)) << 8) | 0x30303030;
}
