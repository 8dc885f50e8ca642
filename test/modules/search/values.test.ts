import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatNumber, stringOf } from '../../../src/modules/search/aggregation/values.ts';

test('a fraction is shown to twelve digits, as printf rounds it', () => {
  const digits = fc.oneof(
    fc.integer({ min: -1e14, max: 1e14 }),
    fc.integer({ min: 1e11, max: 1e12 }).map((whole) => whole * 10 + 5),
  );
  const fractions = fc
    .tuple(digits, fc.integer({ min: 1, max: 19 }))
    .map(([whole, places]) => whole / 10 ** places)
    .filter((value) => !Number.isInteger(value));
  fc.assert(
    fc.property(fractions, (value) => {
      expect(stringOf(value)).toBe(formatNumber(value, 'g', 12));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
