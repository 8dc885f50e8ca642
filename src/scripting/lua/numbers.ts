/** Numbers to text and back, as C's `printf` and `strtod` do it. Lua's coercions are defined by those two. */
import { formatFixed } from '../../util/double.ts';
import { beforeZero, type LuaValue } from './values.ts';

const LUA_DIGITS = 14;
const PLAIN_INTEGER_BOUND = 10 ** LUA_DIGITS;
/** The most that JavaScript's `toFixed` takes, less the one that finding a tie needs. */
const MAX_QUICK_DECIMALS = 99;

const NUMERAL =
  /[ \t-\r]*([+-]?)(?:0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p([+-]?\d+))?|((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)|(inf(?:inity)?)|nan(?:\(\w*\))?)/iy;
const PLAIN_DECIMAL = /^-?\d{1,20}(?:\.\d{1,20})?$/;
export const BLANK = /^[ \t-\r]*$/;

/** The longest number that starts at `start`, and where it ends. */
export function scanNumber(text: string, start: number): { value: number; end: number } | undefined {
  NUMERAL.lastIndex = start;
  const match = NUMERAL.exec(text);
  if (match === null) return undefined;
  const [whole, sign, hex, exponent, decimal, infinity] = match;
  let value = infinity === undefined ? Number(decimal) : Infinity;
  if (hex !== undefined) {
    const [integer, fraction = ''] = hex.split('.');
    value = scaleByTwo(Number(`0x${integer}${fraction}`), Number(exponent ?? 0) - 4 * fraction.length);
  }
  return { value: sign === '-' ? -value : value, end: start + whole.length };
}

/** `value * 2^exponent`, in steps, since the power alone may be out of range where the product is not. */
export function scaleByTwo(value: number, exponent: number): number {
  const bounded = Math.max(-3000, Math.min(3000, exponent));
  const third = Math.trunc(bounded / 3);
  return value * 2 ** third * 2 ** third * 2 ** (bounded - 2 * third);
}

export function parseNumber(text: string): number | undefined {
  if (PLAIN_DECIMAL.test(text)) return Number(text);
  const scanned = scanNumber(text, 0);
  return scanned !== undefined && BLANK.test(beforeZero(text.slice(scanned.end))) ? scanned.value : undefined;
}

/** A number, or a string that spells one. */
export function asNumber(value: LuaValue): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? parseNumber(value) : undefined;
}

/** A string, or a number's text. */
export function asString(value: LuaValue): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? formatNumber(value) : undefined;
}

/** C's cast to a 64-bit integer, which on x86 gives the least one for whatever does not fit. */
export function truncate(value: number): number {
  return Math.abs(value) < 2 ** 63 ? Math.trunc(value) + 0 : -(2 ** 63);
}

/** JavaScript hides the sign of a NaN. Those that arithmetic makes on x86 are negative. */
export function isNegative(value: number): boolean {
  return !(value > 0 || Object.is(value, 0));
}

/** `%.14g`, unless another precision is given. */
export function formatNumber(value: number, digits = LUA_DIGITS): string {
  if (digits === LUA_DIGITS && Number.isInteger(value) && Math.abs(value) < PLAIN_INTEGER_BOUND && value !== 0) {
    return String(value);
  }
  return (isNegative(value) ? '-' : '') + formatMagnitude(Math.abs(value), 'g', digits, false);
}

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

/** C's `pow`. JavaScript's differs at a base of 1 or -1, and can be one bit off even for `10^-5`. */
export function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  const result = base ** exponent;
  if (Number.isSafeInteger(result) || !Number.isFinite(result) || !Number.isInteger(exponent)) return result;
  if (base === 10) return Number(`1e${exponent}`);
  return Number.isInteger(base) && exponent > 0 ? Number(BigInt(base) ** BigInt(exponent)) : result;
}
