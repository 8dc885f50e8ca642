/** Elements as numbers. AROP computes in 80-bit floats, and most values never need more than a double to match that. */
import type { Slice } from '../../util/bytes/slice.ts';
import { doubleBytes, formatDouble } from '../../util/numbers/double.ts';
import { type Int64, parseInt64, toInt64 } from '../../util/numbers/int64.ts';
import {
  addLongDouble,
  isFiniteLongDouble,
  isLessLongDouble,
  type LongDouble,
  parseLongDouble,
} from '../../util/numbers/long-double.ts';
import { addDoubleDoubles, DoubleDouble, parseDecimal, ulpOf } from './double-double.ts';

/** In the cheapest of three forms that is known to hold it. Zeros, infinities and NaN are always doubles. */
export type Real = number | DoubleDouble | LongDouble;

const SIGNIFICANT_DIGITS = 17;
const MINUS = 0x2d;

/** How Redis prints an element that it holds as a double. */
export function floatText(value: number): string {
  const text = formatDouble(value);
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

export function realOf(element: Slice): Real | undefined {
  const integer = parseInt64(element);
  if (integer !== undefined) return typeof integer === 'number' ? integer : { significand: integer, exponent: 0 };
  const decimal = parseDecimal(element);
  if (decimal !== undefined) return decimal.low === 0 || isHeldAsDouble(element, decimal.high) ? decimal.high : decimal;
  const value = parseLongDouble(element);
  if (value === undefined) return undefined;
  if (value.significand === 0n) return element.at(0) === MINUS ? -0 : 0;
  const text = element.toString();
  const nearest = Number(text);
  return !text.includes('e') && isHeldAsDouble(element, nearest) ? nearest : narrowed(value);
}

export function add(a: Real, b: Real): Real {
  if (typeof a === 'number' && typeof b === 'number') {
    const sum = a + b;
    if (sum - a === b && sum - b === a) return sum;
  }
  if (isSpecial(a) || isSpecial(b)) return (isSpecial(a) ? a : 0) + (isSpecial(b) ? b : 0);
  const sum = isQuick(a) && isQuick(b) ? addDoubleDoubles(paired(a), paired(b)) : undefined;
  return sum ?? narrowed(addLongDouble(widened(a), widened(b)));
}

export function isLess(a: Real, b: Real): boolean {
  if (typeof a === 'number' && typeof b === 'number') return a < b;
  if (isSpecial(a) || isSpecial(b)) return a === -Infinity || b === Infinity;
  if (isQuick(a) && isQuick(b)) {
    const left = paired(a);
    const right = paired(b);
    return left.high - right.high + (left.low - right.low) < 0;
  }
  return isLessLongDouble(widened(a), widened(b));
}

/** Without its fraction. Undefined if that does not fit in 64 bits. */
export function truncated(value: Real): Int64 | undefined {
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return Math.trunc(value);
  if (isSpecial(value)) return undefined;
  const { significand, exponent } = widened(value);
  return toInt64(exponent >= 0 ? significand << BigInt(exponent) : significand / (1n << BigInt(-exponent)));
}

/** As C's `%.17Lg`. */
export function formatReal(value: Real): string {
  if (isSpecial(value) || Number.isSafeInteger(value)) return formatDouble(value as number);
  const { significand, exponent } = widened(value);
  const sign = significand < 0n ? '-' : '';
  const size = significand < 0n ? -significand : significand;
  // 2^-n is 5^n / 10^n, so these are all of the value's decimal digits.
  const exact = exponent >= 0 ? size << BigInt(exponent) : size * 5n ** BigInt(-exponent);
  const dropped = Math.max(String(exact).length - SIGNIFICANT_DIGITS, 0);
  const unit = 10n ** BigInt(dropped);
  const kept = exact / unit;
  const rounded = String(2n * (exact % unit) + (kept & 1n) > unit ? kept + 1n : kept);
  const power = rounded.length - 1 + dropped + Math.min(exponent, 0);
  if (power < -4 || power >= SIGNIFICANT_DIGITS) {
    return `${sign}${withPoint(rounded, 1)}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
  }
  return sign + withPoint('0'.repeat(Math.max(-power, 0)) + rounded, Math.max(power, 0) + 1);
}

function withPoint(digits: string, wholeDigits: number): string {
  return `${digits.slice(0, wholeDigits)}.${digits.slice(wholeDigits)}`.replace(/\.?0*$/, '');
}

/**
 * Redis holds a decimal with no exponent as a double if the double prints the same and has two spare bits for a tag. It then computes
 * with that double, not with the nearest long double, which shows in the seventeenth digit.
 */
function isHeldAsDouble(element: Slice, nearest: number): boolean {
  if (!Number.isInteger(nearest / ulpOf(nearest) / 4)) return false;
  return Number.isInteger(nearest) ? floatText(nearest) === element.toString() : doubleBytes(nearest).equals(element);
}

function isQuick(value: Real): value is number | DoubleDouble {
  return typeof value === 'number' || value instanceof DoubleDouble;
}

function paired(value: number | DoubleDouble): DoubleDouble {
  return typeof value === 'number' ? new DoubleDouble(value, 0) : value;
}

function isSpecial(value: Real): value is number & { special: true } {
  return typeof value === 'number' && !Number.isFinite(value);
}

function widened(value: Real): LongDouble {
  if (value instanceof DoubleDouble) return addLongDouble(widened(value.high), widened(value.low));
  if (typeof value !== 'number') return value;
  if (Number.isInteger(value)) return { significand: BigInt(value), exponent: 0 };
  const ulp = ulpOf(value);
  return { significand: BigInt(value / ulp), exponent: Math.round(Math.log2(ulp)) };
}

function narrowed(value: LongDouble): Real {
  if (value.significand === 0n) return 0;
  return isFiniteLongDouble(value) ? value : Number(value.significand) * Infinity;
}
