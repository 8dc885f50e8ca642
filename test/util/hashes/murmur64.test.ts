import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { murmur64, remainder } from '../../../src/util/hashes/murmur64.ts';

const times = (value) => BigInt.asUintN(64, value * 0xc6a4a7935bd1e995n);
const fold = (value) => value ^ (value >> 47n);
const halves = (value) => ({ high: Number(BigInt.asIntN(32, value >> 32n)), low: Number(BigInt.asIntN(32, value)) });
const uint64 = fc.bigInt(0n, 2n ** 64n - 1n);

function plainMurmur64(bytes, seed) {
  let hash = seed ^ times(BigInt(bytes.length));
  for (let at = 0; at < bytes.length; at += 8) {
    const word = Buffer.concat([bytes.subarray(at)], 8).readBigUInt64LE();
    hash = times(hash ^ (at + 8 <= bytes.length ? times(fold(times(word))) : word));
  }
  return fold(times(fold(hash)));
}

test('the hash on 32-bit halves equals its plain 64-bit form', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 70, size: 'max' }), uint64, (bytes, seed) => {
      const inside = Slice.of(Buffer.from([255, ...bytes, 255])).sub(1, bytes.length + 1);
      expect(murmur64(inside, halves(seed))).toEqual(halves(plainMurmur64(Buffer.from(bytes), seed)));
    }),
    { numRuns: 2000 },
  );
});

test('a remainder is exact for any divisor up to 2^32', () => {
  fc.assert(
    fc.property(uint64, fc.bigInt(1n, 2n ** 32n), (value, divisor) => {
      expect(remainder(halves(value), Number(divisor))).toBe(Number(value % divisor));
    }),
    { numRuns: 2000 },
  );
});
