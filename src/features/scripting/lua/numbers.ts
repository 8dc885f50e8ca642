/** Numbers to text and back, as C's `printf` and `strtod` do it. Lua's coercions are defined by those two. */

import { formatMagnitude } from '../../../util/numbers/printf.ts';
import { reading } from './memory.ts';
import { beforeZero, type LuaValue } from './values.ts';

const ZERO = 0x30;
const POINT = 0x2e;
const CASE_BIT = 0x20;
/** The `e` of an exponent, and the `x` of `0x`. */
const NUMBER_GOES_ON = [0x65, 0x78];
const EXACT_DIGITS = 15;
const LUA_DIGITS = 14;
/** Between these, neither C nor JavaScript uses an exponent. */
const PLAIN_FROM = 1e-4;
const PLAIN_BELOW = 10 ** LUA_DIGITS;

const NUMERAL =
  /[ \t-\r]*([+-]?)(?:0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p([+-]?\d+))?|((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)|(inf(?:inity)?)|nan(?:\(\w*\))?)/iy;
const PLAIN_DECIMAL = /^-?\d{1,20}(?:\.\d{1,20})?$/;
export const BLANK = /^[ \t-\r]*$/;

interface Scanned {
  readonly value: number;
  readonly end: number;
}

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

/** The longest number that starts at `start`, and where it ends. */
export function scanNumber(text: string, start: number): Scanned | undefined {
  return scanShortDecimal(text, start) ?? scanAnyNumber(text, start);
}

/**
 * A few digits, perhaps with a point, and with no sign or exponent. The digits and the power of ten are both
 * exact in a double, so one division rounds correctly.
 */
function scanShortDecimal(text: string, start: number): Scanned | undefined {
  let digits = 0;
  let divisor = 0;
  let end = start;
  for (; end < text.length; end++) {
    const byte = text.charCodeAt(end);
    if (end - start >= EXACT_DIGITS) return undefined;
    if (isDigit(byte)) {
      digits = digits * 10 + (byte - ZERO);
      divisor *= 10;
    } else if (byte === POINT && divisor === 0 && end > start) divisor = 1;
    else if (NUMBER_GOES_ON.includes(byte | CASE_BIT)) return undefined;
    else break;
  }
  return end === start ? undefined : { value: digits / (divisor || 1), end };
}

function scanAnyNumber(text: string, start: number): Scanned | undefined {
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
  const count = parseCount(reading(text));
  if (count !== undefined) return count;
  if (PLAIN_DECIMAL.test(text)) return Number(text);
  const scanned = scanNumber(text, 0);
  return scanned !== undefined && BLANK.test(beforeZero(text.slice(scanned.end))) ? scanned.value : undefined;
}

/** Most of what scripts convert is a few digits, for which a loop is several times as quick as `Number`. */
function parseCount(text: string): number | undefined {
  if (text.length === 0 || text.length > EXACT_DIGITS) return undefined;
  let value = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  return value;
}

/** A number, or a string that spells one. */
export function asNumber(value: LuaValue): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? parseNumber(value) : undefined;
}

/** A string, or a number's text, for the caller to read. */
export function asString(value: LuaValue): string | undefined {
  if (typeof value === 'string') return reading(value);
  return typeof value === 'number' ? formatNumber(value) : undefined;
}

/** C's cast to a 64-bit integer, which on x86 gives the least one for whatever does not fit. */
export function truncate(value: number): number {
  return Math.abs(value) < 2 ** 63 ? Math.trunc(value) + 0 : -(2 ** 63);
}

/** C's cast to an unsigned 64-bit integer, as x86 does it. */
export function toUnsigned(value: number): bigint {
  if (value >= 2 ** 63) return value < 2 ** 64 ? BigInt(value) : 0n;
  return BigInt.asUintN(64, BigInt(truncate(value)));
}

/** JavaScript hides the sign of a NaN. Those that arithmetic makes on x86 are negative. */
export function isNegative(value: number): boolean {
  return !(value > 0 || Object.is(value, 0));
}

/** `%.14g`, unless another precision is given. */
export function formatNumber(value: number, digits = LUA_DIGITS): string {
  if (Object.is(value, 0)) return '0';
  const magnitude = Math.abs(value);
  if (digits === LUA_DIGITS && magnitude >= PLAIN_FROM && magnitude < PLAIN_BELOW) {
    const shortest = String(value);
    if (shortest.length <= LUA_DIGITS) return shortest;
  }
  return (isNegative(value) ? '-' : '') + formatMagnitude(magnitude, 'g', digits, false);
}

/** C's `pow`. JavaScript's differs at a base of 1 or -1, and can be one bit off even for `10^-5`. */
export function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  const result = base ** exponent;
  if (Number.isSafeInteger(result) || !Number.isFinite(result) || !Number.isInteger(exponent)) return result;
  if (base === 10) return Number(`1e${exponent}`);
  return Number.isInteger(base) && exponent > 0 ? Number(BigInt(base) ** BigInt(exponent)) : result;
}
