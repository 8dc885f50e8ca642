import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  compareIds,
  difference,
  MAX_ID,
  MIN_ID,
  narrow,
  offsetBy,
  parseStreamId,
  StreamId,
  UINT64_MAX,
} from '../../src/structures/stream-id.ts';
import { Slice } from '../../src/util/bytes/slice.ts';

const half = fc.oneof(
  fc.bigInt(0n, UINT64_MAX),
  fc.constantFrom(0n, 1n, 2n ** 53n - 1n, 2n ** 53n, 2n ** 63n, UINT64_MAX),
);
const wide = fc.tuple(half, half).map(([ms, seq]) => (ms << 64n) | seq);
const idOf = (value) => new StreamId(narrow(value >> 64n), narrow(value & UINT64_MAX));

test('ids order, step and print as 128-bit integers do', () => {
  fc.assert(
    fc.property(wide, wide, (a, b) => {
      const id = idOf(a);
      expect(compareIds(id, idOf(b))).toBe(Math.sign(Number(a - b)));
      expect(id.isBefore(idOf(b))).toBe(a < b);
      expect(id.next()).toEqual(id.equals(MAX_ID) ? undefined : idOf(a + 1n));
      expect(id.previous()).toEqual(id.equals(MIN_ID) ? undefined : idOf(a - 1n));
      expect(parseStreamId(Slice.from(id.toString()))).toEqual(id);
    }),
  );
});

test('a difference leads back from any half to any other', () => {
  fc.assert(fc.property(half.map(narrow), half.map(narrow), (a, b) => offsetBy(b, difference(a, b)) === a));
});

test.each(['', '-', '1-', '-1', '1-2-3', '1--1', '1 ', '1.5', '18446744073709551616', '0'.repeat(128)])(
  '%j is no id',
  (text) => expect(parseStreamId(Slice.from(text))).toBeUndefined(),
);
