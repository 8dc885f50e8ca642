/**
 * The x87's 80-bit floating point, which C calls `long double` and in which Redis does its decimal increments.
 *
 * With 64 bits of precision instead of a double's 53, the error of a sum stays below the 17 decimals that Redis
 * prints, so 0.1 and 0.2 make 0.3. JavaScript has no such type. Here each operation is carried out exactly on
 * bigints and rounded once, to the nearest value and on a tie to the even one, which is what the hardware does.
 */
import type { Slice } from '../bytes/slice.ts';

/** The number `significand * 2 ** exponent`. An infinity has the exponent Infinity. There is no NaN and no -0. */
export interface LongDouble {
  readonly significand: bigint;
  readonly exponent: number;
}

const PRECISION = 64;
/** The weight of the last bit, in the smallest and in the largest numbers. */
const MIN_EXPONENT = -16445;
const MAX_EXPONENT = 16320;
const LONGEST_TEXT = 5119;
const DECIMALS = 17;
/** No text is long enough to bring an exponent beyond this back into range, so its power is never computed. */
const MAX_TEXT_EXPONENT = 40_000;

const EXPONENT_BIAS = 1023;
/** Scratch space, for reading a double's exponent. */
const DOUBLE = new DataView(new ArrayBuffer(8));

const EXACT_DIGITS = 15;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?$/i;
const INFINITY = /^([+-]?)inf(?:inity)?$/i;

const POWERS_OF_TEN: readonly bigint[] = Array.from({ length: DECIMALS + 1 }, (_, power) => 10n ** BigInt(power));
const SHIFTS: readonly bigint[] = Array.from({ length: 2 * PRECISION }, (_, bits) => BigInt(bits));

export const LONG_DOUBLE_ZERO: LongDouble = { significand: 0n, exponent: 0 };
export const LONG_DOUBLE_ONE: LongDouble = { significand: 1n, exponent: 0 };
export const LONG_DOUBLE_MAX: LongDouble = { significand: 2n ** 64n - 1n, exponent: MAX_EXPONENT };

/** Reads what C's `strtold` does. Undefined for NaN, for stray bytes, and for a number too large or small to hold. */
export function parseLongDouble(bytes: Slice): LongDouble | undefined {
  if (bytes.length > LONGEST_TEXT) return undefined;
  const short = parseShort(bytes);
  if (short !== undefined) return short;
  const text = bytes.toString();
  const decimal = DECIMAL.exec(text);
  const match = decimal ?? HEXADECIMAL.exec(text);
  if (match === null) return INFINITY.test(text) ? infinity(text[0] === '-') : undefined;
  const [, sign, whole, fraction = '', power = '0'] = match;
  const digits = BigInt(`${decimal ? '' : '0x'}${whole}${fraction}`);
  if (digits === 0n) return LONG_DOUBLE_ZERO;
  if (Math.abs(Number(power)) > MAX_TEXT_EXPONENT) return undefined;
  const size = decimal
    ? fromDecimal(digits, Number(power) - fraction.length)
    : round(digits, Number(power) - 4 * fraction.length);
  if (size.significand === 0n || !isFiniteLongDouble(size)) return undefined;
  return sign === '-' ? negateLongDouble(size) : size;
}

/** A finite value in plain notation, rounded to 17 decimals and without trailing zeros. */
export function formatLongDouble({ significand, exponent }: LongDouble): string {
  const scaled = shiftRounding(abs(significand) * powerOfTen(DECIMALS), exponent);
  const digits = String(scaled).padStart(DECIMALS + 1, '0');
  const point = digits.length - DECIMALS;
  let end = digits.length;
  while (end > point && digits[end - 1] === '0') end--;
  const fraction = digits.slice(point, end);
  return `${significand < 0n && scaled > 0n ? '-' : ''}${digits.slice(0, point)}${fraction && '.'}${fraction}`;
}

export function isFiniteLongDouble(value: LongDouble): boolean {
  return value.exponent !== Infinity;
}

export function negateLongDouble({ significand, exponent }: LongDouble): LongDouble {
  return { significand: -significand, exponent };
}

/** The sum is infinite if it overflows, or if either term is. */
export function addLongDouble(a: LongDouble, b: LongDouble): LongDouble {
  if (!isFiniteLongDouble(a)) return a;
  if (!isFiniteLongDouble(b)) return b;
  const exponent = Math.min(a.exponent, b.exponent);
  const sum = (a.significand << shiftBy(a.exponent - exponent)) + (b.significand << shiftBy(b.exponent - exponent));
  return sum < 0n ? negateLongDouble(round(-sum, exponent)) : round(sum, exponent);
}

export function isLessLongDouble(a: LongDouble, b: LongDouble): boolean {
  if (!isFiniteLongDouble(a) && !isFiniteLongDouble(b)) return a.significand < b.significand;
  return addLongDouble(a, negateLongDouble(b)).significand < 0n;
}

/** The fast path, for up to 30 digits with or without a point, which makes no string. */
function parseShort({ buffer, start, end }: Slice): LongDouble | undefined {
  const first = buffer[start] === MINUS ? start + 1 : start;
  if (first >= end || end - first > 2 * EXACT_DIGITS) return undefined;
  // The digits past the fifteenth byte go into a second number.
  let digits = 0;
  let more = 0;
  let moreCount = 0;
  let decimals = 0;
  for (let i = first; i < end; i++) {
    const digit = buffer[i] - ZERO;
    if (digit < 0 || digit > 9) {
      if (buffer[i] !== POINT || decimals > 0 || i + 1 === end) return undefined;
      decimals = end - i - 1;
    } else if (i - first < EXACT_DIGITS) {
      digits = digits * 10 + digit;
    } else {
      more = more * 10 + digit;
      moreCount++;
    }
  }
  const size =
    moreCount === 0
      ? fromShortDecimal(digits, decimals)
      : fromDecimal(BigInt(digits) * powerOfTen(moreCount) + BigInt(more), -decimals);
  return first === start ? size : negateLongDouble(size);
}

function fromShortDecimal(digits: number, decimals: number): LongDouble {
  let fives = 1;
  for (let i = 0; i < decimals; i++) fives *= 5;
  // A half, a quarter or a whole number needs no rounding: the fives in its power of ten divide its digits.
  const reduced = digits / fives;
  return Number.isInteger(reduced)
    ? { significand: BigInt(reduced), exponent: -decimals }
    : fromDecimal(BigInt(digits), -decimals);
}

function infinity(isNegative: boolean): LongDouble {
  return { significand: isNegative ? -1n : 1n, exponent: Infinity };
}

function fromDecimal(digits: bigint, power: number): LongDouble {
  if (power >= 0) return round(digits * powerOfTen(power), 0);
  const divisor = powerOfTen(-power);
  const shift = Math.ceil(-power * Math.log2(10)) + PRECISION + 2;
  const dividend = digits << shiftBy(shift);
  // A sticky bit records a remainder, so that a quotient just above a tie is not taken for one.
  const quotient = dividend / divisor;
  return round(quotient * divisor === dividend ? quotient : quotient | 1n, -shift);
}

/** The long double nearest to `size * 2 ** exponent`, where the size is not negative. */
function round(size: bigint, exponent: number): LongDouble {
  const dropped = Math.max(bitLength(size) - PRECISION, MIN_EXPONENT - exponent, 0);
  const significand = shiftRounding(size, -dropped);
  if (significand === 0n) return LONG_DOUBLE_ZERO;
  const last = exponent + dropped;
  if (last >= MAX_EXPONENT && last + bitLength(significand) > MAX_EXPONENT + PRECISION) return infinity(false);
  return { significand, exponent: last };
}

/** The integer nearest to `size * 2 ** bits`, or the even one of two. */
function shiftRounding(size: bigint, bits: number): bigint {
  if (bits >= 0) return size << shiftBy(bits);
  const count = shiftBy(-bits);
  const justBelowHalf = (1n << shiftBy(-bits - 1)) - 1n;
  return (size + justBelowHalf + ((size >> count) & 1n)) >> count;
}

function bitLength(size: bigint): number {
  const approximate = Number(size);
  if (approximate === Infinity) return 1000 + bitLength(size >> 1000n);
  if (approximate < 2 ** 32) return 32 - Math.clz32(approximate);
  // Only rounding up to a power of two can have changed the length.
  DOUBLE.setFloat64(0, approximate);
  const length = (DOUBLE.getUint16(0) >> 4) - EXPONENT_BIAS + 1;
  const isPowerOfTwo = DOUBLE.getInt32(0) << 12 === 0 && DOUBLE.getInt32(4) === 0;
  return isPowerOfTwo && size >> shiftBy(length - 1) === 0n ? length - 1 : length;
}

/** As `BigInt(bits)`, which V8 leaves to its runtime. */
function shiftBy(bits: number): bigint {
  return SHIFTS[bits] ?? BigInt(bits);
}

function powerOfTen(power: number): bigint {
  return POWERS_OF_TEN[power] ?? 10n ** BigInt(power);
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}
