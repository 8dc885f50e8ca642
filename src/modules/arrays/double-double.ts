/**
 * An 80-bit float as the sum of two doubles: `high` has the first 53 bits of its 64, and `low` the rest. The error of
 * a double's addition or product can itself be computed exactly (Knuth's TwoSum, Dekker's TwoProduct), so everyday
 * decimals are summed as the x87 would sum them, without a bigint. Each function gives up outside its safe range.
 */
import type { Slice } from '../../util/bytes/slice.ts';

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LONGEST_DECIMAL = 15;
/** If two terms are no further apart than this, what their high parts leave over fits in one double. */
const WIDEST_RATIO = 2 ** 36;
const EXTRA_BITS = 2 ** 11;

export class DoubleDouble {
  constructor(
    readonly high: number,
    readonly low: number,
  ) {}
}

/** The nearest 80-bit float to a short decimal such as `-3.14`. Undefined for other text, and for zero. */
export function parseDecimal({ buffer, start, end }: Slice): DoubleDouble | undefined {
  if (end - start > LONGEST_DECIMAL) return undefined;
  const isNegative = buffer[start] === MINUS;
  let digits = 0;
  let scale = 0;
  for (let at = isNegative ? start + 1 : start; at < end; at++) {
    const digit = buffer[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      scale *= 10;
    } else if (buffer[at] === POINT && scale === 0) scale = 1;
    else return undefined;
  }
  if (digits === 0 || scale === 0) return undefined;
  if (isNegative) digits = -digits;
  const high = digits / scale;
  const product = high * scale;
  return rounded(high, (digits - product - productError(high, scale, product)) / scale);
}

export function addDoubleDoubles(a: DoubleDouble, b: DoubleDouble): DoubleDouble | undefined {
  const ratio = Math.abs(a.high / b.high);
  if (!(ratio < WIDEST_RATIO && ratio > 1 / WIDEST_RATIO)) return undefined;
  const sum = a.high + b.high;
  const rest = sumError(a.high, b.high, sum) + a.low + b.low;
  const high = sum + rest;
  return high === 0 ? undefined : rounded(high, sumError(sum, rest, high));
}

/** The weight of a double's last bit, by Rump's method. */
export function ulpOf(value: number): number {
  const scaled = value * (2 ** 52 + 1);
  return Math.abs(scaled - scaled * (1 - 2 ** -53)) * 2 ** -52;
}

/** Rounds `high + low` to 64 bits, a tie to even. */
function rounded(high: number, low: number): DoubleDouble {
  const ulp = ulpOf(high);
  // Just below a power of two, the steps are half as wide.
  const step = (Math.abs(high) === ulp * 2 ** 52 && high * low < 0 ? ulp / 2 : ulp) / EXTRA_BITS;
  // Adding a number whose last bit weighs one step makes the hardware round to steps.
  const shift = step * 1.5 * 2 ** 52;
  return new DoubleDouble(high, low + shift - shift);
}

function sumError(a: number, b: number, sum: number): number {
  const partOfB = sum - a;
  return a - (sum - partOfB) + (b - partOfB);
}

function productError(a: number, b: number, product: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(value: number): number {
  const scaled = value * (2 ** 27 + 1);
  return scaled - (scaled - value);
}
