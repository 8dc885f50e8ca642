import fc from 'fast-check';
import { expect, it } from 'vitest';
import { shiftBytes } from '../../src/structures/shift.ts';
import { widen } from '../../src/util/bytes/slice.ts';

it('moves bytes as copyWithin does, however the ranges overlap', () => {
  fc.assert(
    fc.property(fc.nat(20), fc.nat(20), fc.nat(150), (target, start, length) => {
      const buffer = widen(Buffer.from(Array.from({ length: 170 }, (_, i) => i)));
      const expected = Buffer.from(buffer).copyWithin(target, start, start + length);
      shiftBytes(buffer, target, start, start + length);
      expect(buffer.toString('hex')).toBe(expected.toString('hex'));
    }),
  );
});
