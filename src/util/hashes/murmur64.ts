/**
 * Austin Appleby's MurmurHash64A. HyperLogLogs and other sketches store only hash bits, so they must use this exact
 * hash for their bytes to mean the same in Redis. In 64-bit arithmetic, with a constant M, it is all of this:
 *
 *     fold(x) = x ^ (x >> 47)
 *
 *     hash = seed ^ (length * M)
 *     for each whole little-endian word:   hash = (hash ^ (fold(word * M) * M)) * M
 *     if a partial word is left:           hash = (hash ^ word) * M
 *     return fold(fold(hash) * M)
 *
 * Bigints would say that directly, but V8 allocates one wherever it crosses a call or a loop. So each number is kept
 * in two 32-bit halves, which stay in registers.
 */
import type { Slice } from '../bytes/slice.ts';

/** Sixty-four bits. Each half is a signed 32-bit integer, which V8 stores without boxing. */
export interface Halves {
  readonly high: number;
  readonly low: number;
}

const M_HIGH = 0xc6a4a793 | 0;
const M_LOW = 0x5bd1e995;
/** A shift by 47 moves the high half into the low one, and then this much further. */
const FOLD = 47 - 32;

export function murmur64({ buffer, start, end }: Slice, seed: Halves): Halves {
  let high = seed.high ^ productHigh(0, end - start);
  let low = seed.low ^ productLow(end - start);
  const { wide } = buffer;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const wordLow = wide.getInt32(at, true);
    const mixedHigh = productHigh(wide.getInt32(at + 4, true), wordLow);
    const mixedLow = productLow(wordLow) ^ (mixedHigh >>> FOLD);
    low ^= productLow(mixedLow);
    high = productHigh(high ^ productHigh(mixedHigh, mixedLow), low);
    low = productLow(low);
  }
  if (at < end) {
    for (let shift = 0; at < end; at++, shift += 8) {
      if (shift < 32) low ^= buffer[at] << shift;
      else high ^= buffer[at] << (shift - 32);
    }
    high = productHigh(high, low);
    low = productLow(low);
  }
  low ^= high >>> FOLD;
  high = productHigh(high, low);
  return { high, low: productLow(low) ^ (high >>> FOLD) };
}

/** The unsigned remainder by a divisor of up to 2^32. This is long division, in digits that keep a double exact. */
export function remainder({ high, low }: Halves, divisor: number): number {
  const upper = modulo((high >>> 0) * 2 ** 16 + (low >>> 16), divisor);
  return modulo(upper * 2 ** 16 + (low & 0xffff), divisor);
}

/** Beyond 32 bits, `%` is a call to the C library. */
function modulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}

/** The low half of a number times M. */
function productLow(low: number): number {
  return Math.imul(low, M_LOW);
}

/**
 * The high half of a number times M. As a double, the product of the low halves is wrong in its last ten bits at most.
 * Less its exact low half it is that close to a multiple of 2^32, so rounding gives the exact carry.
 */
function productHigh(high: number, low: number): number {
  const carry = (((low >>> 0) * M_LOW - (productLow(low) >>> 0)) * 2 ** -32 + 0.5) | 0;
  return (carry + Math.imul(high, M_LOW) + Math.imul(low, M_HIGH)) | 0;
}
