import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortedWindow } from '../../src/util/partial-sort.ts';

const plain = (keys, breakTie) => [...keys.keys()].sort((a, b) => keys[a] - keys[b] || breakTie(a, b) || a - b);

test('a window is that of a whole, stable sort', () => {
  const keys = fc.array(fc.oneof(fc.nat(5), fc.double({ noNaN: true })), { maxLength: 200, size: 'max' });
  const breakTie = (a, b) => (a % 3) - (b % 3);
  fc.assert(
    fc.property(keys, fc.nat(50), fc.nat(250), (keys, from, count) => {
      expect(sortedWindow(keys, from, from + count, breakTie)).toEqual(plain(keys, breakTie).slice(from, from + count));
    }),
  );
});

test('keys that make every pivot the worst are sorted in n log n comparisons', () => {
  const heights = Array.from({ length: 4000 }, (_, i) => Math.min(i, 4000 - i));
  let comparisons = 0;
  const byHeight = (a, b) => {
    comparisons++;
    return heights[a] - heights[b];
  };
  const ties = heights.map(() => 0);
  const order = sortedWindow(ties, 0, Infinity, byHeight);
  expect(comparisons).toBeLessThan(4000 * 12 * 5);
  expect(order).toEqual(plain(ties, byHeight));
});
