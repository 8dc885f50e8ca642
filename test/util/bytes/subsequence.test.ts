import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { longestCommonSubsequence } from '../../../src/util/bytes/subsequence.ts';

/** The places of the common bytes, the last first, from the whole table of lengths. */
function plain(a, b) {
  const length = Array.from({ length: a.length + 1 }, () => Array(b.length + 1).fill(0));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      length[i][j] = a[i - 1] === b[j - 1] ? length[i - 1][j - 1] + 1 : Math.max(length[i - 1][j], length[i][j - 1]);
    }
  }
  const places = [];
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    if (a[i - 1] === b[j - 1]) places.push([--i, --j]);
    else if (length[i - 1][j] > length[i][j - 1]) i--;
    else j--;
  }
  return places;
}

test('the subsequence is the one that the table of lengths gives', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aaabc\xff'), maxLength: 130, size: 'max' });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const places = longestCommonSubsequence(Slice.from(a), Slice.from(b)).flatMap(({ inA, inB, length }) =>
        Array.from({ length }, (_, k) => [inA + k, inB + k]).reverse(),
      );
      expect(places).toEqual(plain(a, b));
    }),
  );
});
