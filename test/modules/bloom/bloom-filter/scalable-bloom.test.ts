import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bloom } from '../../../../src/modules/bloom/bloom-filter/scalable-bloom.ts';
import { Slice } from '../../../../src/util/bytes/slice.ts';

const ITEMS = 100_000;

function share(prefix, test) {
  let count = 0;
  for (let i = 0; i < ITEMS; i++) if (test(Slice.from(`${prefix}${i}`))) count++;
  return count / ITEMS;
}

test.each([
  ['reserved for them', ITEMS, true],
  ['reserved for them and unable to scale', ITEMS, false],
  ['that had to grow', ITEMS / 10, true],
])(
  'a filter %s holds 100,000 items with no false negative and close to the error rate asked for',
  (_, capacity, scales) => {
    const bloom = Bloom.create(capacity, 0.01, 2, scales);
    share('member ', (item) => bloom.add(item));
    expect(share('member ', (item) => bloom.has(item))).toBe(1);
    expect(share('stranger ', (item) => bloom.has(item))).toBeLessThanOrEqual(0.012);
  },
);

test('an item is added just when the filter did not seem to hold it, and is held from then on', () => {
  const small = fc.integer({ min: 1, max: 4 });
  fc.assert(
    fc.property(small, small, fc.array(fc.string(), { size: 'medium' }), (capacity, expansion, texts) => {
      const bloom = Bloom.create(capacity, 0.25, expansion, true);
      const items = texts.map(Slice.from);
      for (const item of items) {
        const expected = bloom.has(item) ? 'present' : 'added';
        expect(bloom.add(item)).toBe(expected);
      }
      expect(items.every((item) => bloom.has(item))).toBe(true);
      expect(bloom.count).toBeLessThanOrEqual(bloom.capacity);
    }),
  );
});
