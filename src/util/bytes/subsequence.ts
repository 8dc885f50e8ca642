/**
 * The longest common subsequence of two strings, by dynamic programming.
 *
 * The best length for two prefixes follows from those for prefixes one byte shorter: if they end alike it is one more
 * than without both last bytes, and otherwise the better of dropping either. The lengths need only one row at a time.
 * What backtracking needs is which byte was dropped, and that is one bit for each pair of prefixes.
 */
import type { Slice } from './slice.ts';

/** A run of bytes that is contiguous in both strings. */
export interface Match {
  inA: number;
  inB: number;
  length: number;
}

/** The pieces of the subsequence, the last first. Of several equally long, it is the one that Redis picks. */
export function longestCommonSubsequence(a: Slice, b: Slice): Match[] {
  const dropsFromA = choices(a, b);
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
      const cell = i * b.length + j;
      if (dropsFromA[Math.floor(cell / 8)] & (1 << (cell & 7))) i--;
      else j--;
    }
  }
  return matches;
}

function choices(a: Slice, b: Slice): Uint8Array {
  const { buffer, start, length } = b;
  const dropsFromA = new Uint8Array(Math.ceil((a.length * length) / 8));
  const row = new Int32Array(length);
  for (let i = 0, cell = 0; i < a.length; i++) {
    const byte = a.at(i);
    for (let j = 0, best = 0, withoutBoth = 0; j < length; j++, cell++) {
      const withoutA = row[j];
      if (byte === buffer[start + j]) {
        best = withoutBoth + 1;
      } else if (withoutA > best) {
        best = withoutA;
        dropsFromA[Math.floor(cell / 8)] |= 1 << (cell & 7);
      }
      withoutBoth = withoutA;
      row[j] = best;
    }
  }
  return dropsFromA;
}
