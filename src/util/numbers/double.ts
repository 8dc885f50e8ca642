/** Doubles as text, read and written as Redis does. JavaScript's `Number` and `String` differ in most edge cases. */

import type { Slice } from '../bytes/slice.ts';
import { type Decimal, grisuDigits } from './grisu.ts';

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
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  if (Number.isSafeInteger(value)) return String(value);
  if (Number.isNaN(value)) return 'nan';
  if (value < 0) return `-${formatDouble(-value)}`;
  if (value === Infinity) return 'inf';
  if (Number.isInteger(value) && value <= LARGEST_PRINTED_AS_INTEGER) return String(BigInt(value));
  return layOut(grisuDigits(value));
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

/** Redis's choice between plain and scientific notation, which depends on how many zeros plain notation needs. */
function layOut({ digits, exponent }: Decimal): string {
  const wholeDigits = digits.length + exponent;
  const magnitude = Math.abs(wholeDigits - 1);
  if (exponent >= 0 && exponent < 8) return digits + '0'.repeat(exponent);
  if (exponent < 0 && (exponent > -7 || magnitude < 4)) {
    if (wholeDigits <= 0) return `0.${'0'.repeat(-wholeDigits)}${digits}`;
    return `${digits.slice(0, wholeDigits)}.${digits.slice(wholeDigits)}`;
  }
  const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
  return `${mantissa}e${wholeDigits < 1 ? '-' : '+'}${magnitude}`;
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
