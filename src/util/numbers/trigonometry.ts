/**
 * Sines and their kin, at two levels of care. JavaScript's are often one bit away from the nearest double, while
 * those of the C library under Redis almost never are. Where a client would see that bit, the precise ones work with
 * twice a double's digits and round once at the end.
 */
export interface Trigonometry {
  /** Angles are in radians, and no larger than π. */
  sin(angle: number): number;
  cos(angle: number): number;
  asin(sine: number): number;
}

/** The sum of two doubles, the second being what the first had to round away. */
type Extended = readonly [value: number, error: number];

/** Multiplying by this, and subtracting, cuts a double into two halves of 26 bits. */
const SPLITTER = 2 ** 27 + 1;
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
function taylorSeries(x: number, firstPower: 0 | 1): Extended {
  const square = exactProduct(x, x);
  let term: Extended = [firstPower === 0 ? 1 : x, 0];
  let sum = term;
  for (let power = firstPower + 2; Math.abs(term[0]) > Math.abs(sum[0]) * NEGLIGIBLE; power += 2) {
    term = divide(multiply(term, square), -power * (power - 1));
    sum = add(sum, term);
  }
  return sum;
}

function add(a: Extended, b: Extended): Extended {
  const [value, error] = exactSum(a[0], b[0]);
  return exactSum(value, error + a[1] + b[1]);
}

function multiply(a: Extended, b: Extended): Extended {
  const [value, error] = exactProduct(a[0], b[0]);
  return exactSum(value, error + a[0] * b[1] + a[1] * b[0]);
}

function divide(a: Extended, divisor: number): Extended {
  const quotient = a[0] / divisor;
  const [value, error] = exactProduct(quotient, divisor);
  return exactSum(quotient, (a[0] - value - error + a[1]) / divisor);
}

/** Knuth's two-sum. */
function exactSum(a: number, b: number): Extended {
  const value = a + b;
  const partOfB = value - a;
  return [value, a - (value - partOfB) + (b - partOfB)];
}

/** Dekker's product: the halves of the factors multiply without rounding. */
function exactProduct(a: number, b: number): Extended {
  const value = a * b;
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return [value, aHigh * bHigh - value + aHigh * bLow + aLow * bHigh + aLow * bLow];
}
