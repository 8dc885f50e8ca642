import type { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { Dict, FIRST_OWN_WORD } from './dict.ts';
import { compareScores, type ScoreVisitor } from './ranking.ts';

const WORDS_PER_DOUBLE = 2;
const SCORE = FIRST_OWN_WORD / WORDS_PER_DOUBLE;

/** A running score for each name. A combination of sorted sets totals its members here, and then sorts them once. */
export class ScoreTally {
  /** The length of the longest name. */
  longest = 0;
  private readonly dict: Dict;
  /** In order of arrival, whose sorted runs make the sort cheap. */
  private readonly entries: Handle[] = [];

  constructor(
    private readonly arena: Arena,
    hasher: Hasher,
  ) {
    this.dict = new Dict(arena, hasher, WORDS_PER_DOUBLE);
  }

  get size(): number {
    return this.dict.size;
  }

  /** Makes room in an empty tally. */
  reserve(count: number): void {
    this.dict.reserve(count);
  }

  has(member: Slice): boolean {
    return this.dict.find(member) !== NONE;
  }

  /** Adds a member that is not there yet. */
  insert(member: Slice, score: number): void {
    const entry = this.dict.add(member);
    this.arena.setFloat(entry, SCORE, score);
    this.entries.push(entry);
    this.longest = Math.max(this.longest, member.length);
  }

  /** A new member starts at `score`. For a known one, `merge` gives the new total. */
  add(member: Slice, score: number, merge: (total: number, score: number) => number): void {
    const { arena } = this;
    const entry = this.dict.find(member);
    if (entry === NONE) this.insert(member, score);
    else arena.setFloat(entry, SCORE, merge(arena.float(entry, SCORE), score));
  }

  /** Visits all the members in a sorted set's order. */
  inOrder(visit: ScoreVisitor): void {
    const { arena, dict, entries } = this;
    entries.sort(
      (a, b) => compareScores(arena.float(a, SCORE), arena.float(b, SCORE)) || dict.key(a).compare(dict.key(b)),
    );
    for (const entry of entries) visit(dict.key(entry), arena.float(entry, SCORE));
  }

  dispose(): void {
    this.dict.dispose();
  }
}
