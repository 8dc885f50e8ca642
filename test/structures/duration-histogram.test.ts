import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DurationHistogram } from '../../src/structures/duration-histogram.ts';

test('percentiles are within a thirty-second, and counts at powers of two are exact', () => {
  const durations = fc.array(fc.integer({ min: 1000, max: 1e9 }), { minLength: 1 });
  fc.assert(
    fc.property(
      durations,
      fc.integer({ min: 0, max: 100 }),
      fc.integer({ min: 10, max: 31 }),
      (all, percent, power) => {
        const histogram = new DurationHistogram();
        for (const duration of all) histogram.record(duration);
        const exact = all.toSorted((a, b) => a - b)[Math.max(1, Math.round((percent / 100) * all.length)) - 1];
        expect(histogram.percentile(percent)).toBeGreaterThanOrEqual(exact);
        expect(histogram.percentile(percent)).toBeLessThanOrEqual(exact * (33 / 32));
        expect(histogram.countBelow(2 ** power)).toBe(all.filter((duration) => duration < 2 ** power).length);
      },
    ),
  );
});
