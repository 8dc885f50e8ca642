import type { Slice } from '../bytes/slice.ts';

const MULTIPLIER = 0xc6a4a7935bd1e995n;
const SHIFT = 47n;

/**
 * Austin Appleby's MurmurHash64A. HyperLogLogs and other sketches store only hash bits, so they must use this
 * exact hash for their bytes to mean the same in Redis.
 *
 * Each step is truncated to 64 bits at once, which lets V8 keep the bigints in machine registers.
 */
export function murmur64({ buffer, start, end }: Slice, seed: bigint): bigint {
  let hash = BigInt.asUintN(64, seed ^ multiply(BigInt(end - start)));
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const word = multiply(littleEndian(buffer, at, at + 8));
    hash = multiply(hash ^ multiply(fold(word)));
  }
  if (at < end) hash = multiply(hash ^ littleEndian(buffer, at, end));
  return fold(multiply(fold(hash)));
}

function multiply(value: bigint): bigint {
  return BigInt.asUintN(64, value * MULTIPLIER);
}

function fold(value: bigint): bigint {
  return BigInt.asUintN(64, value ^ (BigInt.asUintN(64, value) >> SHIFT));
}

/** Up to eight bytes as a number. */
function littleEndian(buffer: Buffer, start: number, end: number): bigint {
  let low = 0;
  let high = 0;
  for (let at = end - 1; at >= start; at--) {
    high = (high << 8) | (low >>> 24);
    low = (low << 8) | buffer[at];
  }
  return BigInt.asUintN(64, (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0));
}
