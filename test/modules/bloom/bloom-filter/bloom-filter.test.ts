import { expect, test } from 'vitest';
import { BloomFilter } from '../../../../src/modules/bloom/bloom-filter/bloom-filter.ts';
import { Bloom } from '../../../../src/modules/bloom/bloom-filter/scalable-bloom.ts';
import { Slice } from '../../../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../../../support/store.ts';

test('a filter counts toward used memory as it grows, and gives it all back', () => {
  const store = testStore();
  const filter = new BloomFilter(store, Bloom.create(10, 0.01, 2, true));
  for (let i = 0; i < 1000; i++) filter.add(Slice.from(i));
  expect(liveBytes(store)).toBe(filter.memoryUsage);
  expect(filter.memoryUsage).toBeGreaterThan(1000);
  filter.dispose();
  expect(liveBytes(store)).toBe(0);
});

test('a clone shares no bits with its original', () => {
  const filter = new BloomFilter(testStore(), Bloom.create(10, 0.01, 2, true));
  filter.add(Slice.from('both'));
  const clone = filter.clone();
  clone.add(Slice.from('clone only'));
  expect(clone.bloom.has(Slice.from('both'))).toBe(true);
  expect(filter.bloom.has(Slice.from('clone only'))).toBe(false);
});
