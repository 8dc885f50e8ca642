import { parseInt64 } from './int64.ts';
import type { Slice } from './slice.ts';

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const INFINITY = /^[+-]?inf(inity)?$/i;

/** Reads a score or a coordinate. Undefined for anything else, NaN and overflow included. */
export function parseDouble(bytes: Slice): number | undefined {
  const whole = parseInt64(bytes);
  if (whole !== undefined) return Number(whole);
  const text = bytes.toString();
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export function formatDouble(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  return Object.is(value, -0) ? '-0' : String(value);
}
