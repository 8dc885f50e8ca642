/** Doubles as text, read and written as Redis does. JavaScript's `Number` and `String` differ in most edge cases. */

import { Slice, widen } from '../bytes/slice.ts';
import { Decimal, grisuDigits } from './grisu.ts';
import { writeDecimal } from './int64.ts';

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const HEXADECIMAL = /^[+-]?0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^[+-]?inf(inity)?$/i;
const LEADING_SPACE = /^[ \t-\r]+(?=.)/s;

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** The power of ten that divides this many digits is exact as a double. */
const PLAIN_DIGITS = 20;
/** No double needs a literal this long, and the text of a far longer one would not fit a string. */
const MAX_LITERAL_BYTES = 2 ** 24;
const SIGNIFICAND_BITS = 53;
const LOWEST_BIT = -1074;
/** Whole numbers up to here are printed in full. */
const LARGEST_PRINTED_AS_INTEGER = 2 ** 62;

/** Veltkamp's split: multiplying by this, and subtracting, cuts a double into two halves of 26 bits. */
export const SPLITTER = 2 ** 27 + 1;

/** Scratch space. It holds no state of a server, so servers can share it. */
const TEXT = widen(Buffer.alloc(48));
const DIGITS = new Decimal();

interface Reading {
  readonly value: number;
  /** It overflowed to infinity or underflowed to zero, and Redis would notice. */
  readonly isOutOfRange: boolean;
}

/** Reads a score or a coordinate: decimal, hexadecimal or `inf`. Undefined for NaN and for what is out of range. */
export function parseDouble(bytes: Slice): number | undefined {
  const plain = parsePlain(bytes);
  if (plain !== undefined || bytes.length > MAX_LITERAL_BYTES) return plain;
  const reading = read(bytes.toString());
  return reading === undefined || reading.isOutOfRange ? undefined : reading.value;
}

/**
 * Reads the bound of a range, where Redis is as lax as C's `strtod`: spaces may lead, a zero byte ends the text,
 * empty text is 0, and what is out of range becomes infinity or zero.
 */
export function parseLooseDouble(bytes: Slice): number | undefined {
  const plain = parsePlain(bytes);
  if (plain !== undefined || bytes.length > MAX_LITERAL_BYTES) return plain;
  const [text] = bytes.toString().split('\0', 1);
  return text === '' ? 0 : read(text.replace(LEADING_SPACE, ''))?.value;
}

export function formatDouble(value: number): string {
  return Number.isSafeInteger(value) && value !== 0 ? String(value) : doubleBytes(value).toString();
}

/** The same text, borrowed until the next double is formatted. */
export function doubleBytes(value: number): Slice {
  TEXT[0] = MINUS;
  const at = value < 0 || Object.is(value, -0) ? 1 : 0;
  return new Slice(TEXT, 0, writeMagnitude(at, Math.abs(value)));
}

/** Here and below, a function writes to TEXT at `at`, and returns where it ended. */
function writeMagnitude(at: number, size: number): number {
  if (Number.isSafeInteger(size)) return writeDecimal(TEXT, at, size);
  if (!Number.isFinite(size)) return at + TEXT.write(size === Infinity ? 'inf' : 'nan', at);
  if (Number.isInteger(size) && size <= LARGEST_PRINTED_AS_INTEGER) return writeDecimal(TEXT, at, BigInt(size));
  return writeShort(at, size) ?? writeByGrisu(at, size);
}

/**
 * The fast path, for a price or a rating: a decimal of at most 15 digits that reads back as the double. There is only
 * one such, so it is what Grisu finds, unless it lies at the very edge of the interval that reads back.
 */
function writeShort(at: number, size: number): number | undefined {
  const scale = size < 1e9 ? 1e6 : 1e3;
  const scaled = Math.round(size * scale);
  if (size >= 1e12 || scaled / scale !== size) return undefined;
  const high = size * SPLITTER - (size * SPLITTER - size);
  const distance = (scaled - high * scale - (size - high) * scale) / scale;
  if (size + distance * 1.02 !== size) return undefined;
  const whole = Math.floor(size);
  const point = writeDecimal(TEXT, at, whole);
  // A leading 1 keeps the zeros after the point, and the point then takes its place.
  let end = writeDecimal(TEXT, point, scaled - whole * scale + scale);
  TEXT[point] = POINT;
  while (TEXT[end - 1] === ZERO) end--;
  return end;
}

/** Redis's choice between plain and scientific notation depends on how many zeros plain notation needs. */
function writeByGrisu(at: number, size: number): number {
  grisuDigits(size, DIGITS);
  const { count, exponent } = DIGITS;
  const wholeDigits = count + exponent;
  const magnitude = Math.abs(wholeDigits - 1);
  if (exponent >= 0 && exponent < 8) return writeDigits(at, 0, wholeDigits, wholeDigits);
  if (exponent < 0 && (exponent > -7 || magnitude < 4))
    return writeDigits(at, Math.min(wholeDigits - 1, 0), wholeDigits, count);
  const end = writeDigits(at, 0, 1, count);
  return end + TEXT.write(`e${wholeDigits < 1 ? '-' : '+'}${magnitude}`, end);
}

/** A range of DIGITS, with a point before one of them. Beyond either end there are zeros. */
function writeDigits(at: number, from: number, point: number, to: number): number {
  const { digits, count } = DIGITS;
  let end = at;
  for (let i = from; i < to; i++) {
    if (i === point) TEXT[end++] = POINT;
    TEXT[end++] = i >= 0 && i < count ? digits[i] : ZERO;
  }
  return end;
}

/** As C's `%.<decimals>f`, which rounds an exact tie to even where `toFixed` rounds it up. */
export function formatFixed(value: number, decimals: number): string {
  if (!Number.isFinite(value)) return formatDouble(value);
  if (value < 0 || Object.is(value, -0)) return `-${formatFixed(-value, decimals)}`;
  if (Number.isInteger(value)) return `${BigInt(value)}${(0).toFixed(decimals).slice(1)}`;
  // A tie has a 5 in the next place and nothing after it, which makes it an odd multiple of 2^-(decimals + 1).
  if ((value * 2 ** (decimals + 1)) % 2 === 1) {
    const truncated = value.toFixed(decimals + 1).replace(/\.?5$/, '');
    if (Number(truncated.at(-1)) % 2 === 0) return truncated;
  }
  return value.toFixed(decimals);
}

/** The fast path, for `42` or `-3.25`, which makes no string. One division of exact numbers is correctly rounded. */
function parsePlain({ buffer, start, end }: Slice): number | undefined {
  const first = buffer[start] === MINUS ? start + 1 : start;
  if (first >= end || end - first > PLAIN_DIGITS) return undefined;
  let digits = 0;
  let divisor = 0;
  for (let i = first; i < end; i++) {
    const digit = buffer[i] - ZERO;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      divisor *= 10;
    } else if (buffer[i] === POINT && divisor === 0 && i > first) {
      divisor = 1;
    } else {
      return undefined;
    }
  }
  if (digits > Number.MAX_SAFE_INTEGER) return undefined;
  const magnitude = divisor === 0 ? digits : digits / divisor;
  return first === start ? magnitude : -magnitude;
}

function read(text: string): Reading | undefined {
  const sign = text[0] === '-' ? -1 : 1;
  if (INFINITY.test(text)) return { value: sign * Infinity, isOutOfRange: false };
  const decimal = DECIMAL.exec(text);
  const match = decimal ?? HEXADECIMAL.exec(text);
  if (match === null) return undefined;
  const [, whole, fraction = '', exponent = '0'] = match;
  const value = decimal
    ? Number(text)
    : sign * fromHexadecimal(whole + fraction, Number(exponent) - 4 * fraction.length);
  if (value !== 0 && Number.isFinite(value)) return { value, isOutOfRange: false };
  const digits = (whole + fraction).replace(/^0+/, '');
  const isUnchecked = decimal !== null && skipsRangeCheck(digits.length, Number(exponent) - fraction.length);
  return { value, isOutOfRange: digits !== '' && !isUnchecked };
}

/** Redis's fast path, for digits that fit 64 bits and a tabulated power of ten, reports no overflow or underflow. */
function skipsRangeCheck(digitCount: number, exponent: number): boolean {
  return digitCount <= 19 && exponent >= -342 && exponent <= 308;
}

/** `digits` × 2^`exponent`, rounded once, to nearest and ties to even. */
function fromHexadecimal(digits: string, exponent: number): number {
  const significand = BigInt(`0x${digits}`);
  const bits = significand.toString(2).length;
  const dropped = Math.max(bits - SIGNIFICAND_BITS, LOWEST_BIT - exponent, 0);
  if (significand === 0n || dropped > bits) return 0;
  const kept = significand >> BigInt(dropped);
  const twiceRest = (significand - (kept << BigInt(dropped))) * 2n;
  const roundsUp = twiceRest + (kept & 1n) > 1n << BigInt(dropped);
  return Number(roundsUp ? kept + 1n : kept) * 2 ** (exponent + dropped);
}
