import type { Slice } from './slice.ts';

/**
 * A signed 64-bit integer: a number whenever a number is exact, and a bigint only beyond 2^53.
 * Each value has one form, so `===` and `<` work across the type, and everyday integers never allocate.
 */
export type Int64 = number | bigint;

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);

const MINUS = 0x2d;
const ZERO = 0x30;
const LONGEST_TEXT = 20;
const ALWAYS_EXACT_DIGITS = 15;
const BILLION = 1e9;

/** The value in its one form, or undefined if it does not fit in 64 bits. */
export function toInt64(value: bigint): Int64 | undefined {
  if (value < INT64_MIN || value > INT64_MAX) return undefined;
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

/** The sum, or undefined on overflow. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(BigInt(a) + BigInt(b));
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
  if (end - first > ALWAYS_EXACT_DIGITS) return toInt64(BigInt(buffer.toString('latin1', start, end)));
  return negative ? -value : value;
}

/** Writes the integer in decimal and returns the offset after it. */
export function writeDecimal(buffer: Buffer, offset: number, value: Int64): number {
  // Most lengths and counts are this small, and a function this short is inlined.
  if (typeof value !== 'number' || value < 0 || value > 99) return writeLongDecimal(buffer, offset, value);
  const tens = (value / 10) | 0;
  if (tens > 0) buffer[offset++] = ZERO + tens;
  buffer[offset] = ZERO + value - tens * 10;
  return offset + 1;
}

function writeLongDecimal(buffer: Buffer, offset: number, value: Int64): number {
  if (!isCount(value)) return offset + buffer.write(String(value), offset, 'latin1');
  const end = offset + decimalLength(value);
  if (value < BILLION) return writeDigits(buffer, offset, end, value);
  // In two parts, since only 32-bit integers divide quickly.
  const billions = Math.floor(value / BILLION);
  return writeDigits(buffer, writeDigits(buffer, offset, end - 9, billions), end, value - billions * BILLION);
}

/** How many characters `writeDecimal` writes. */
export function decimalLength(value: Int64): number {
  if (!isCount(value)) return String(value).length;
  let length = 1;
  for (let bound = 10; bound <= value; bound *= 10) length++;
  return length;
}

function writeDigits(buffer: Buffer, offset: number, end: number, value: number): number {
  for (let i = end - 1, rest = value | 0; i >= offset; i--) {
    const tens = (rest / 10) | 0;
    buffer[i] = ZERO + rest - tens * 10;
    rest = tens;
  }
  return end;
}

function isCount(value: Int64): value is number {
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER;
}
