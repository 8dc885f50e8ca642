/** Doubles to a given precision, as C's `printf` writes them. */
import { formatFixed } from './double.ts';

/** The most that JavaScript's `toFixed` takes, less the one that finding a tie needs. */
const MAX_QUICK_DECIMALS = 99;

/** `%e`, `%f` or `%g` of a value without its sign. `keepsPoint` is the `#` flag. */
export function formatMagnitude(value: number, style: string, precision: number, keepsPoint: boolean): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : 'inf';
  let digits: string;
  let suffix = '';
  if (style === 'f') {
    digits = fixed(value, precision);
  } else {
    const decimals = style === 'g' ? Math.max(precision - 1, 0) : precision;
    const [mantissa, exponent] = scientific(value, decimals);
    const isPlain = style === 'g' && exponent >= -4 && exponent <= decimals;
    digits = isPlain ? fixed(value, decimals - exponent) : mantissa;
    // With `#`, glibc drops the zeros of a number that gains its exponent only by rounding: 999999.5 is `1.e+06`.
    if (style === 'g' && exponent === decimals + 1 && value < Number(`1e${exponent}`)) digits = '1';
    if (!isPlain) suffix = `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  }
  if (!digits.includes('.')) return digits + (keepsPoint ? '.' : '') + suffix;
  return (style === 'g' && !keepsPoint ? digits.replace(/\.?0*$/, '') : digits) + suffix;
}

function fixed(value: number, decimals: number): string {
  if (decimals <= MAX_QUICK_DECIMALS) return formatFixed(value, decimals);
  const digits = String(roundScaled(value, decimals)).padStart(decimals + 1, '0');
  return `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

/** JavaScript rounds an exact tie upwards, and C to even. Only a value whose next digit is 5 takes the slow, exact way. */
function scientific(value: number, decimals: number): [mantissa: string, exponent: number] {
  const [longer, exponent] = value.toExponential(decimals + 1).split('e');
  if (!longer.endsWith('5')) {
    const [mantissa, roundedExponent] = value.toExponential(decimals).split('e');
    return [mantissa, Number(roundedExponent)];
  }
  const digits = String(roundScaled(value, decimals - Number(exponent)));
  const mantissa = decimals === 0 ? digits[0] : `${digits[0]}.${digits.slice(1, decimals + 1)}`;
  return [mantissa, Number(exponent) + digits.length - decimals - 1];
}

/** The integer nearest to `value * 10^power`, the even one if there are two. */
function roundScaled(value: number, power: number): bigint {
  let whole = value;
  let denominator = 10n ** BigInt(Math.max(-power, 0));
  for (; !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  const numerator = BigInt(whole) * 10n ** BigInt(Math.max(power, 0));
  const quotient = numerator / denominator;
  return 2n * (numerator % denominator) + (quotient & 1n) > denominator ? quotient + 1n : quotient;
}
