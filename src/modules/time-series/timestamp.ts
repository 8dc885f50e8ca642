/**
 * Timestamps and durations are 64-bit integers, since some users count nanoseconds. Each is a number where that is
 * exact and a bigint beyond, so `<` and `===` work on any two, and milliseconds never pay for a bigint.
 */
import type { Int64 } from '../../util/numbers/int64.ts';

export type Timestamp = Int64;

export function fromBigInt(value: bigint): Timestamp {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function plus(a: Timestamp, b: Timestamp): Timestamp {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= Number.MAX_SAFE_INTEGER) return a + b;
  return fromBigInt(BigInt(a) + BigInt(b));
}

export function minus(a: Timestamp, b: Timestamp): Timestamp {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= Number.MAX_SAFE_INTEGER) return a - b;
  return fromBigInt(BigInt(a) - BigInt(b));
}

export function half(duration: Timestamp): Timestamp {
  return typeof duration === 'number' ? Math.floor(duration / 2) : fromBigInt(duration / 2n);
}

export function earlier(a: Timestamp, b: Timestamp): Timestamp {
  return a < b ? a : b;
}

export function later(a: Timestamp, b: Timestamp): Timestamp {
  return a > b ? a : b;
}

/** The time from one to the other, as a double. */
export function elapsed(from: Timestamp, to: Timestamp): number {
  return Number(minus(to, from));
}

export function lowWord(value: Timestamp): number {
  return typeof value === 'number' ? value | 0 : Number(BigInt.asIntN(32, value));
}

export function highWord(value: Timestamp): number {
  return typeof value === 'number' ? Math.floor(value / 2 ** 32) : Number(value >> 32n);
}

export function fromWords(low: number, high: number): Timestamp {
  const value = high * 2 ** 32 + (low >>> 0);
  return Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low >>> 0);
}

/** Time cut into buckets of one duration, of which one starts at `alignment`. */
export interface Grid {
  readonly duration: Timestamp;
  readonly alignment: Timestamp;
}

/** From `start` up to, and without, `end`. */
export interface Span {
  readonly start: Timestamp;
  readonly end: Timestamp;
}

/** The bucket that holds the timestamp. The first is cut short at 0. */
export function bucketAt(timestamp: Timestamp, { duration, alignment }: Grid): Span {
  const offset = minus(timestamp, alignment);
  const remainder =
    typeof offset === 'number' && typeof duration === 'number'
      ? offset % duration
      : fromBigInt(BigInt(offset) % BigInt(duration));
  const start = minus(timestamp, remainder < 0 ? plus(remainder, duration) : remainder);
  return { start: later(start, 0), end: plus(start, duration) };
}
