import { expect, test } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { xxh3 } from '../../../src/util/hashes/xxh3.ts';

// What DIGEST gives in Redis 8.8, on both sides of each length at which the algorithm changes.
test.each([
  [0, 0x2d06800538d394c2n],
  [1, 0x4c5cca45d0f4811fn],
  [3, 0xa10b5e5b01c3787cn],
  [4, 0x4d9bec27a28560fan],
  [8, 0xbd295c0d7b338f08n],
  [9, 0x6cc930dae2e2c525n],
  [16, 0x88fab1c435ff0e4an],
  [17, 0x1bb107f9795a5c98n],
  [128, 0x38d4e6a8313f16f4n],
  [129, 0x45749f617fec7106n],
  [240, 0x2635304f213ee11cn],
  [241, 0xd2da6d9395a9770fn],
  [1024, 0xbc3624ac0e1f9976n],
  [1025, 0xb2d831a3e60601b9n],
  [5000, 0x55cbac9a60979384n],
])('%i bytes hash as they do in Redis', (length, expected) => {
  const padded = Buffer.from([0xff, ...Array.from({ length }, (_, i) => i * i + 7), 0xff]);
  expect(xxh3(Slice.of(padded).sub(1, length + 1))).toBe(expected);
});
