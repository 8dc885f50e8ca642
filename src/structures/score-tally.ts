import type { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import { type Arena, NONE } from './arena.ts';
import { Dict, FIRST_OWN_WORD } from './dict.ts';
import type { ScoreVisitor } from './ranking.ts';

const WORDS_PER_DOUBLE = 2;
const SCORE = FIRST_OWN_WORD / WORDS_PER_DOUBLE;

/** A running score for each name, in no order. A union totals its members here, so that each is sorted only once. */
export class ScoreTally {
  private readonly dict: Dict;

  constructor(
    private readonly arena: Arena,
    hasher: Hasher,
  ) {
    this.dict = new Dict(arena, hasher, WORDS_PER_DOUBLE);
  }

  has(member: Slice): boolean {
    return this.dict.find(member) !== NONE;
  }

  /** A new member starts at `score`. For a known one, `merge` gives the new total. */
  add(member: Slice, score: number, merge: (total: number, score: number) => number): void {
    const { arena, dict } = this;
    const entry = dict.find(member);
    if (entry === NONE) arena.setFloat(dict.add(member), SCORE, score);
    else arena.setFloat(entry, SCORE, merge(arena.float(entry, SCORE), score));
  }

  walk(visit: ScoreVisitor): void {
    // biome-ignore lint/suspicious/useIterableCallbackReturn: returning false ends the walk of a dict
    this.dict.forEach((entry) => visit(this.dict.key(entry), this.arena.float(entry, SCORE)));
  }

  dispose(): void {
    this.dict.dispose();
  }
}
