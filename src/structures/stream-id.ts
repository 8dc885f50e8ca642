import type { Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';

/** An unsigned 64-bit integer. Like an `Int64`, it is a number whenever a number is exact. */
export type Uint64 = number | bigint;

export const UINT64_MAX = 2n ** 64n - 1n;

/** What names a stream's entry and orders it: a time in milliseconds, and a sequence number within that time. */
export class StreamId {
  constructor(
    readonly ms: Uint64,
    readonly seq: Uint64,
  ) {}

  get isZero(): boolean {
    return this.ms === 0 && this.seq === 0;
  }

  isBefore(other: StreamId): boolean {
    return compareIds(this, other) < 0;
  }

  equals(other: StreamId): boolean {
    return compareIds(this, other) === 0;
  }

  /** Undefined after the last id there is. */
  next(): StreamId | undefined {
    if (typeof this.seq === 'number' || this.seq !== UINT64_MAX) return new StreamId(this.ms, offsetBy(this.seq, 1));
    return this.ms !== UINT64_MAX ? new StreamId(offsetBy(this.ms, 1), 0) : undefined;
  }

  previous(): StreamId | undefined {
    if (this.seq > 0) return new StreamId(this.ms, offsetBy(this.seq, -1));
    return this.ms > 0 ? new StreamId(offsetBy(this.ms, -1), UINT64_MAX) : undefined;
  }

  toString(): string {
    return `${this.ms}-${this.seq}`;
  }
}

export const MIN_ID: StreamId = new StreamId(0, 0);
export const MAX_ID: StreamId = new StreamId(UINT64_MAX, UINT64_MAX);

export function compareIds(a: StreamId, b: StreamId): number {
  return compareHalves(a.ms, b.ms) || compareHalves(a.seq, b.seq);
}

/** Numbers have a line of their own. Once an operator has met a bigint, V8 leaves it to a general routine. */
function compareHalves(a: Uint64, b: Uint64): number {
  if (typeof a === 'number' && typeof b === 'number') return a < b ? -1 : a > b ? 1 : 0;
  return typeof a === 'number' ? -1 : typeof b === 'number' || a > b ? 1 : a < b ? -1 : 0;
}

/** `base + delta`, wrapping as unsigned 64-bit arithmetic does. */
export function offsetBy(base: Uint64, delta: Int64): Uint64 {
  if (typeof base === 'number' && typeof delta === 'number') {
    const sum = base + delta;
    if (sum >= 0 && sum <= Number.MAX_SAFE_INTEGER) return sum;
  }
  return narrow(BigInt.asUintN(64, BigInt(base) + BigInt(delta)));
}

/** `a - b` as a signed 64-bit integer, from which `offsetBy(b, ...)` gives `a` back. */
export function difference(a: Uint64, b: Uint64): Int64 {
  return typeof a === 'number' && typeof b === 'number' ? a - b : narrow(BigInt.asIntN(64, BigInt(a) - BigInt(b)));
}

export function narrow(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

const DASH = 0x2d;
const ZERO = 0x30;
const LONGEST_ID = 127;
const ALWAYS_EXACT_DIGITS = 15;

/** `ms-seq`, or `ms` alone, which takes `missingSeq`. */
export function parseStreamId(text: Slice, missingSeq: Uint64 = 0): StreamId | undefined {
  if (text.length > LONGEST_ID) return undefined;
  const { buffer, start, end } = text;
  let dash = start;
  while (dash < end && buffer[dash] !== DASH) dash++;
  const ms = parseHalf(buffer, start, dash);
  const seq = dash === end ? missingSeq : parseHalf(buffer, dash + 1, end);
  return ms === undefined || seq === undefined ? undefined : new StreamId(ms, seq);
}

function parseHalf(buffer: Buffer, from: number, to: number): Uint64 | undefined {
  let value = 0;
  let isPlain = from < to && to - from <= ALWAYS_EXACT_DIGITS;
  for (let i = from; isPlain && i < to; i++) {
    const digit = buffer[i] - ZERO;
    isPlain = digit >= 0 && digit <= 9;
    value = value * 10 + digit;
  }
  return isPlain ? value : parseUnusualHalf(buffer.toString('latin1', from, to));
}

/** Redis takes what C's `strtoull` does, leading space and sign included, except a well-formed negative integer. */
function parseUnusualHalf(text: string): Uint64 | undefined {
  const match = /^[ \t-\r]*([+-]?)(\d+)$/.exec(text);
  if (match === null) return undefined;
  const magnitude = BigInt(match[2]);
  if (magnitude > UINT64_MAX || (/^-[1-9]/.test(text) && magnitude <= 2n ** 63n)) return undefined;
  return narrow(BigInt.asUintN(64, match[1] === '-' ? -magnitude : magnitude));
}
