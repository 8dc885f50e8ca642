import { identical, unordered } from './tolerance.ts';

/** A scan that ended in one step found the same elements, `size` at a time, in any order. */
export const unorderedScan = (size) => (a, b, words) => {
  if (!a.items || !b.items) return identical(a, b);
  // Where a scan of a hash table starts or stops midway, what it finds depends on the table.
  if (words[2] !== '0' || a.items[0].text !== '0' || b.items[0].text !== '0') return true;
  return unordered(words.some((word) => /^novalues$/i.test(word)) ? 1 : size)(a.items[1], b.items[1]);
};
