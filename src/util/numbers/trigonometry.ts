/**
 * Correctly rounded sine, cosine and arcsine, for the distances that STOREDIST stores with all their digits.
 *
 * JavaScript's functions are often one ulp off, while those of the C library under Redis almost never are. With `Math`,
 * one stored distance in nine would differ from Redis's. These work in double-double arithmetic, and round once.
 */
import { SPLITTER } from './double.ts';

export interface Trigonometry {
  /** Angles are in radians, and no larger than π. */
  sin(angle: number): number;
  cos(angle: number): number;
  asin(sine: number): number;
}

/** The unevaluated sum of a double and its rounding error. */
type DoubleDouble = readonly [value: number, error: number];

/** A term this much smaller than the sum so far can no longer affect its rounding. */
const NEGLIGIBLE = 2 ** -80;

export const FAST_TRIGONOMETRY: Trigonometry = Math;

export const PRECISE_TRIGONOMETRY: Trigonometry = {
  sin: (angle) => taylorSeries(angle, 1)[0],
  cos: (angle) => taylorSeries(angle, 0)[0],
  asin(sine) {
    const guess = Math.asin(sine);
    if (Math.abs(sine) === 1) return guess;
    // One step of Newton's method doubles the correct digits.
    const [value, error] = taylorSeries(guess, 1);
    return guess + (sine - value - error) / Math.cos(guess);
  },
};

/** x^n/n! - x^(n+2)/(n+2)! + ..., which is the cosine from n = 0 and the sine from n = 1. */
function taylorSeries(x: number, firstPower: 0 | 1): DoubleDouble {
  const square = exactProduct(x, x);
  let term: DoubleDouble = [firstPower === 0 ? 1 : x, 0];
  let sum = term;
  for (let power = firstPower + 2; Math.abs(term[0]) > Math.abs(sum[0]) * NEGLIGIBLE; power += 2) {
    term = divide(multiply(term, square), -power * (power - 1));
    sum = add(sum, term);
  }
  return sum;
}

function add(a: DoubleDouble, b: DoubleDouble): DoubleDouble {
  const [value, error] = exactSum(a[0], b[0]);
  return exactSum(value, error + a[1] + b[1]);
}

function multiply(a: DoubleDouble, b: DoubleDouble): DoubleDouble {
  const [value, error] = exactProduct(a[0], b[0]);
  return exactSum(value, error + a[0] * b[1] + a[1] * b[0]);
}

function divide(a: DoubleDouble, divisor: number): DoubleDouble {
  const quotient = a[0] / divisor;
  const [value, error] = exactProduct(quotient, divisor);
  return exactSum(quotient, (a[0] - value - error + a[1]) / divisor);
}

/** Knuth's two-sum. */
function exactSum(a: number, b: number): DoubleDouble {
  const value = a + b;
  const partOfB = value - a;
  return [value, a - (value - partOfB) + (b - partOfB)];
}

/** Dekker's product: the halves of the factors multiply without rounding. */
function exactProduct(a: number, b: number): DoubleDouble {
  const value = a * b;
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return [value, aHigh * bHigh - value + aHigh * bLow + aLow * bHigh + aLow * bLow];
}
