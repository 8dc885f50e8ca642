/**
 * The longest common subsequence of two strings, by dynamic programming.
 *
 * The best length for two prefixes follows from those for prefixes one byte shorter: if they end alike it is one more
 * than without both last bytes, and otherwise the better of dropping either:
 *
 *     length[i][j] = a[i] === b[j] ? length[i - 1][j - 1] + 1 : Math.max(length[i - 1][j], length[i][j - 1]);
 *
 * Along a row the length rises by one or stays, so a row is one bit for each byte of `b`, and one addition makes 30
 * cells of the next row from it. That is the bit-parallel method of Crochemore, Iliopoulos, Pinzon and Reid (2001).
 */
import type { Slice } from './slice.ts';

/** Columns in a word, which leaves a small integer one bit for the carry into the next word. */
const COLUMNS = 30;
const ALL = (1 << COLUMNS) - 1;
/** Scratch space, left all zero: for each byte, the columns of one word that hold it. */
const COLUMNS_WITH = new Int32Array(256);
/** Scratch space for short strings, which take less time than making a typed array does. */
const FEW_LEVELS = new Int32Array(256);

/** A run of bytes that is contiguous in both strings. */
export interface Match {
  inA: number;
  inB: number;
  length: number;
}

/** The pieces of the subsequence, the last first. Of several equally long, it is the one that Redis picks. */
export function longestCommonSubsequence(a: Slice, b: Slice): Match[] {
  const levels = levelCells(a, b);
  const matches: Match[] = [];
  let open: Match | undefined;
  for (let i = a.length - 1, j = b.length - 1; i >= 0 && j >= 0; ) {
    if (a.at(i) === b.at(j)) {
      if (open === undefined) {
        open = { inA: i, inB: j, length: 0 };
        matches.push(open);
      }
      open.inA = i--;
      open.inB = j--;
      open.length++;
    } else {
      open = undefined;
      if (levels[((j / COLUMNS) | 0) * a.length + i] & (1 << (j % COLUMNS))) j--;
      else i--;
    }
  }
  return matches;
}

/** A bit for each cell whose length is that of the cell to its left. The words go down each strip of columns in turn. */
function levelCells(a: Slice, b: Slice): Int32Array {
  const rows = a.length;
  const words = rows * Math.ceil(b.length / COLUMNS);
  const levels = words <= FEW_LEVELS.length ? FEW_LEVELS : new Int32Array(words);
  for (let first = 0, at = 0; first < b.length; first += COLUMNS) {
    const end = Math.min(first + COLUMNS, b.length);
    for (let j = first; j < end; j++) COLUMNS_WITH[b.at(j)] |= 1 << (j - first);
    for (let i = 0, row = ALL; i < rows; i++, at++) {
      const matches = COLUMNS_WITH[a.at(i)];
      const carry = first === 0 ? 0 : levels[at - rows] >> COLUMNS;
      levels[at] = (row + (row & matches) + carry) | (row & ~matches);
      row = levels[at] & ALL;
    }
    for (let j = first; j < end; j++) COLUMNS_WITH[b.at(j)] = 0;
  }
  return levels;
}
