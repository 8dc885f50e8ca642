import type { Slice } from '../bytes/slice.ts';

const M = 0x5bd1e995;

/** Austin Appleby's 32-bit MurmurHash2, unsigned. Each seed gives another hash function. */
export function murmur32({ buffer, start, end }: Slice, seed: number): number {
  let hash = seed ^ (end - start);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = Math.imul(buffer.wide.getInt32(at, true), M);
    hash = Math.imul(hash, M) ^ Math.imul(word ^ (word >>> 24), M);
  }
  if (at < end) {
    for (let shift = 0; at < end; at++, shift += 8) hash ^= buffer[at] << shift;
    hash = Math.imul(hash, M);
  }
  hash = Math.imul(hash ^ (hash >>> 13), M);
  return (hash ^ (hash >>> 15)) >>> 0;
}
