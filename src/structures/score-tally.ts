import type { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { Dict, FIRST_OWN_WORD } from './dict.ts';
import { compareScores, type ScoreVisitor } from './ranking.ts';

const WORDS_PER_DOUBLE = 2;
const SCORE = FIRST_OWN_WORD / WORDS_PER_DOUBLE;
/** The member's hash is kept, so that the set which the result goes into need not compute it again. */
const HASH = FIRST_OWN_WORD + WORDS_PER_DOUBLE;

/** A running score for each name. A combination of sorted sets totals its members here, and then sorts them once. */
export class ScoreTally {
  /** The length of the longest name. */
  longest = 0;
  private readonly dict: Dict;
  /** In order of arrival, whose sorted runs make the sort cheap. */
  private readonly entries: Handle[] = [];

  constructor(
    private readonly arena: Arena,
    private readonly hasher: Hasher,
  ) {
    this.dict = new Dict(arena, hasher, WORDS_PER_DOUBLE + 1);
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
    this.arena.setWord(entry, HASH, this.hasher.hash(member));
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
    const compare = (a: Handle, b: Handle): number =>
      compareScores(arena.float(a, SCORE), arena.float(b, SCORE)) || dict.key(a).compare(dict.key(b));
    if (entries.some((entry, i) => i > 0 && compare(entries[i - 1], entry) > 0)) entries.sort(compare);
    for (const entry of entries) {
      const member = dict.key(entry);
      member.hash = arena.word(entry, HASH);
      member.hashedBy = this.hasher;
      visit(member, arena.float(entry, SCORE));
    }
  }

  dispose(): void {
    this.dict.dispose();
  }
}
