/**
 * Finding the words of a sorted dictionary that are like a given one.
 *
 * Words with one prefix are neighbours, so a prefix is a range. A *fuzzy* match is a word within some *edit distance*
 * (Levenshtein's): so many letters inserted, deleted or replaced. That is worked out in a table with a row for each
 * letter of the word. Neighbours share their first rows, and once a row is all too high, no word that starts that
 * way can match, and the walk jumps past them all. This is the walk of a trie, without the trie.
 */
import type { BTree } from '../../../structures/btree.ts';

/** No word is longer, and the table of edit distances grows with the pattern. */
export const MAX_FUZZY_BYTES = 400;
/** Sorts after every character of a byte string. */
const BEYOND = '\u0100';
const STAR = 0x2a;
const QUESTION_MARK = 0x3f;
const BACKSLASH = 0x5c;

export function compareStrings(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** Visits in order, until `visit` returns false. */
export function forEachWithPrefix<V>(
  words: BTree<string, V>,
  prefix: string,
  visit: (value: V, word: string) => boolean,
): void {
  words.forRange(prefix, prefix + BEYOND, false, (word, value) => (visit(value, word) ? undefined : { break: true }));
}

/** Visits in order, until `visit` returns false. With `isPrefix`, it is enough that a word begins like the pattern. */
export function forEachNear<V>(
  words: BTree<string, V>,
  { pattern, maxDistance, isPrefix }: { pattern: string; maxDistance: number; isPrefix: boolean },
  visit: (value: V, distance: number) => boolean,
): void {
  const table = new DistanceTable(pattern, maxDistance, isPrefix);
  for (let pair = words.getPairOrNextHigher(''); pair !== undefined; ) {
    const [word, value] = pair;
    const deadEnd = table.read(word);
    if (deadEnd === undefined && table.distance <= maxDistance && !visit(value, table.distance)) return;
    pair = words.nextHigherPair(deadEnd === undefined ? word : deadEnd + BEYOND);
  }
}

interface Row {
  readonly letter: string;
  /** From the word so far to each prefix of the pattern. */
  readonly distances: readonly number[];
  /** The least distance from any prefix of the word so far to the whole pattern. */
  readonly best: number;
}

class DistanceTable {
  private readonly letters: string[] = [];
  private readonly rows: Row[];
  distance = 0;

  constructor(
    pattern: string,
    private readonly maxDistance: number,
    private readonly isPrefix: boolean,
  ) {
    for (let at = 0; at < pattern.length; at = letterEnd(pattern, at)) this.letters.push(letterAt(pattern, at));
    const { length } = this.letters;
    this.rows = [{ letter: '', distances: Array.from({ length: length + 1 }, (_, i) => i), best: length }];
  }

  /** Sets `distance`, or else returns the start of the word that rules it out. */
  read(word: string): string | undefined {
    const { rows, maxDistance, isPrefix } = this;
    let [row, previous] = [rows[0], Infinity];
    for (let at = 0, depth = 1; at < word.length; depth++) {
      const letter = letterAt(word, at);
      at += letter.length;
      if (rows[depth]?.letter !== letter) {
        rows.length = depth;
        rows.push(this.rowAfter(row, letter));
      }
      previous = row.distances[this.letters.length];
      row = rows[depth];
      if (row.distances.some((distance) => distance <= maxDistance)) continue;
      if (isPrefix && row.best <= maxDistance) break;
      return word.slice(0, at);
    }
    // Redis also takes a word that matches without its last letter, unless that letter rules out every longer word.
    this.distance = isPrefix ? row.best : Math.min(row.distances[this.letters.length], previous);
    return undefined;
  }

  private rowAfter({ distances: above, best }: Row, letter: string): Row {
    const distances = [above[0] + 1];
    this.letters.forEach((wanted, i) => {
      distances.push(Math.min(above[i] + (wanted === letter ? 0 : 1), above[i + 1] + 1, distances[i] + 1));
    });
    return { letter, distances, best: Math.min(best, distances[this.letters.length]) };
  }
}

/** `*` is any letters, `?` is one, and a backslash escapes. On a mismatch, only the latest star takes one more. */
export function wildcardMatches(pattern: string, word: string): boolean {
  let [next, at, afterStar, starEnd] = [0, 0, -1, 0];
  while (at < word.length) {
    const symbol = pattern.charCodeAt(next);
    const literal = symbol === BACKSLASH ? next + 1 : next;
    if (symbol === STAR) [afterStar, starEnd] = [++next, at];
    else if (symbol === QUESTION_MARK) [next, at] = [next + 1, letterEnd(word, at)];
    else if (pattern[literal] === word[at]) [next, at] = [literal + 1, at + 1];
    else if (afterStar === -1) return false;
    else [next, at, starEnd] = [afterStar, letterEnd(word, starEnd), letterEnd(word, starEnd)];
  }
  while (pattern.charCodeAt(next) === STAR) next++;
  return next >= pattern.length;
}

export function letterCount(word: string): number {
  let count = 0;
  for (let at = 0; at < word.length; at = letterEnd(word, at)) count++;
  return count;
}

function letterAt(word: string, at: number): string {
  return word.slice(at, letterEnd(word, at));
}

/** In UTF-8, the bytes that continue a letter begin with the bits 10. */
function letterEnd(word: string, at: number): number {
  let end = at + 1;
  while (end < word.length && (word.charCodeAt(end) & 0xc0) === 0x80) end++;
  return end;
}
