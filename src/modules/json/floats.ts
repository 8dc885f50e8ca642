/** The four precisions of a packed array, and how RedisJSON prints a float. */

/** Half precision, bfloat16, single precision and double precision. */
export type Precision = 'F16' | 'BF16' | 'F32' | 'F64';

export const HALF_FORMATS = {
  F16: { fractionBits: 10, minExponent: -14, max: 65504 },
  BF16: { fractionBits: 7, minExponent: -126, max: 2 ** 128 - 2 ** 120 },
} as const;

const MAX_EXPONENT = 308;
/** A double holds them exactly up to 10^22. */
const POWERS_OF_TEN: readonly number[] = Array.from({ length: MAX_EXPONENT + 1 }, (_, n) => Number(`1e${n}`));
const EXACT_POWERS = POWERS_OF_TEN.slice(0, 23);

/**
 * significand × 10^exponent, by one multiplication or division, as RedisJSON reads a number. That is the nearest double
 * while both operands are exact (Clinger's fast path), and may be its neighbour beyond that.
 */
export function scaled(significand: number, exponent: number): number {
  if (significand === 0 || exponent < -3 * MAX_EXPONENT) return 0;
  if (exponent >= 0) return significand * (POWERS_OF_TEN[exponent] ?? Infinity);
  if (exponent >= -MAX_EXPONENT) return significand / POWERS_OF_TEN[-exponent];
  return scaled(significand / POWERS_OF_TEN[MAX_EXPONENT], exponent + MAX_EXPONENT);
}

/** The nearest value of that precision, or an infinity. */
export function roundTo(precision: Precision, value: number): number {
  if (precision === 'F64') return value;
  if (precision === 'F32') return Math.fround(value);
  const { fractionBits, minExponent, max } = HALF_FORMATS[precision];
  const unit = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), minExponent) - fractionBits);
  const rounded = roundHalfToEven(value / unit) * unit;
  return Math.abs(rounded) > max ? rounded * Infinity : rounded;
}

export function narrowestPrecision(value: number): Precision {
  if (Math.fround(value) !== value) return 'F64';
  if (roundTo('F16', value) === value) return 'F16';
  return roundTo('BF16', value) === value ? 'BF16' : 'F32';
}

/** A precision that holds the value, and all that `precision` holds. */
export function widenedFor(precision: Precision, value: number): Precision {
  if (roundTo(precision, value) === value) return precision;
  return Math.fround(value) === value ? 'F32' : 'F64';
}

/** The fewest digits that identify the value at its precision, with a point or an exponent to mark it as a float. */
export function formatFloat(value: number, precision: Precision = 'F64'): string {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const short = precision === 'F64' ? value : Math.sign(value) * shorten(Math.abs(value), precision);
  const size = Math.abs(short);
  const isPositional = precision === 'F32' ? size >= 1e-6 && size < 1e13 : size >= 1e-5 && size < 1e16;
  if (!isPositional) return short.toExponential().replace('+', '');
  return Number.isInteger(short) ? `${short}.0` : String(short);
}

const MIN_NORMAL_SINGLE = 2 ** -126;
/** Any decimal of six digits survives single precision, and nine digits identify any such float. */
const SINGLE_DIGITS = { safe: 6, enough: 9 };

function shorten(size: number, precision: Precision): number {
  const isSingle = precision === 'F32';
  if (!isSingle && Number.isInteger(size)) return size;
  const exponent = Math.floor(Math.log10(size));
  const fewest = isSingle && size >= MIN_NORMAL_SINGLE ? SINGLE_DIGITS.safe : 1;
  for (let digits = fewest; digits <= SINGLE_DIGITS.enough; digits++) {
    const scale = EXACT_POWERS[digits - 1 - exponent];
    const round = isSingle ? roundHalfToEven : Math.round;
    const candidate = scale === undefined ? Number(size.toPrecision(digits)) : round(size * scale) / scale;
    if (roundTo(precision, candidate) === size) return candidate;
  }
  return size;
}

function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}
