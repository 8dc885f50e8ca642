import type { Slice } from '../../util/bytes/slice.ts';
import { parseInt64 } from '../../util/numbers/int64.ts';

/** An unsigned 64-bit integer. As with `Int64`, it is a bigint only beyond 2^53, so `===` and `<` always work. */
export type Index = number | bigint;

/** One past the highest index. Only a length or the cursor can have this value. */
export const END: bigint = 2n ** 64n - 1n;

const LOOSE_INTEGER = /^[\t-\r ]*([+-]?)0*(\d{1,20})$/;

export function canonical(index: bigint): Index {
  return index > Number.MAX_SAFE_INTEGER ? index : Number(index);
}

export function plus(index: Index, step: number): Index {
  return typeof index === 'number' && index + step <= Number.MAX_SAFE_INTEGER
    ? index + step
    : canonical(BigInt(index) + BigInt(step));
}

export function modulo(index: Index, divisor: Index): Index {
  return index < divisor ? index : canonical(BigInt(index) % BigInt(divisor));
}

/** `high - low`, which is rounded if it is beyond 2^53. */
export function distance(low: Index, high: Index): number {
  return typeof low === 'number' && typeof high === 'number' ? high - low : Number(BigInt(high) - BigInt(low));
}

export function compareIndexes(a: Index, b: Index): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Redis falls back on C's `strtoull`, so `+1`, `01` and ` 1` are indexes, and `-01` wraps around. */
export function parseIndex(word: Slice): Index | undefined {
  const strict = parseInt64(word);
  if (strict !== undefined) return strict < 0 ? undefined : strict;
  const [text] = word.toString().split('\0', 1);
  const [, sign, digits] = LOOSE_INTEGER.exec(text) ?? [];
  if (digits === undefined || BigInt(digits) > END) return undefined;
  return canonical(BigInt.asUintN(64, BigInt(sign + digits)));
}
