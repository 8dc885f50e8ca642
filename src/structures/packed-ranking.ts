/**
 * A small sorted set: one listpack of  member, score, member, score ...  in rank order. Every operation is O(n).
 *
 * As in Redis's files, a whole score is stored as an integer and any other as text. So -0 comes back as 0,
 * unless the listpack stands in for a skiplist.
 */

import type { Slice } from '../util/bytes/slice.ts';
import { doubleBytes } from '../util/numbers/double.ts';
import type { Random } from '../util/random.ts';
import { ABSENT, FIRST, type Listpack } from './listpack.ts';
import type { Element } from './listpack-format.ts';
import {
  type Cut,
  compareScores,
  type Interval,
  isBefore,
  NO_RUN,
  type Ranking,
  type Run,
  type ScoreVisitor,
} from './ranking.ts';

/** Listpack elements per member. A position in this file is always that of a member, with its score behind it. */
const PAIR = 2;

export class PackedRanking implements Ranking {
  constructor(
    readonly listpack: Listpack,
    public standsForSkiplist = false,
  ) {}

  get size(): number {
    return this.listpack.count / PAIR;
  }

  get memoryUsage(): number {
    return this.listpack.memoryUsage;
  }

  /** Validates an untrusted listpack: whether it holds pairs, in order, with numbers for scores and no member twice. */
  isValid(): boolean {
    const { listpack } = this;
    if (listpack.count % PAIR !== 0) return false;
    let lastScore = Number.NaN;
    for (let last = ABSENT, at = FIRST; at < listpack.end; last = at, at = listpack.next(at, PAIR)) {
      const score = this.scoreAt(at);
      if (Number.isNaN(score) || score < lastScore) return false;
      if (score === lastScore && !this.precedes(last, listpack.get(at), score)) return false;
      lastScore = score;
    }
    return !listpack.hasRepeats(PAIR);
  }

  score(member: Slice): number | undefined {
    const at = this.listpack.find(member, PAIR);
    return at === ABSENT ? undefined : this.scoreAt(at);
  }

  rank(member: Slice): number | undefined {
    const { listpack } = this;
    const found = listpack.find(member, PAIR);
    if (found === ABSENT) return undefined;
    let rank = 0;
    for (let at = FIRST; at < found; at = listpack.next(at, PAIR)) rank++;
    return rank;
  }

  insert(member: Slice, score: number): void {
    this.insertFrom(FIRST, member, score);
  }

  append(member: Slice, score: number): void {
    this.listpack.insertPair(this.listpack.end, member, this.scoreElement(score));
  }

  revise(member: Slice, choose: (old: number) => number): boolean {
    const at = this.listpack.find(member, PAIR);
    if (at === ABSENT) return false;
    const old = this.scoreAt(at);
    const score = choose(old);
    if (score !== old) {
      this.listpack.remove(at, PAIR);
      this.insertFrom(score > old ? at : FIRST, member, score);
    }
    return true;
  }

  delete(member: Slice): boolean {
    const at = this.listpack.find(member, PAIR);
    if (at !== ABSENT) this.listpack.remove(at, PAIR);
    return at !== ABSENT;
  }

  /** A lexicographic range over unequal scores is unspecified. Scanning in the reply's direction matches Redis. */
  locate({ min, max }: Interval, reverse: boolean, offset: number): Run {
    const { listpack, size } = this;
    if (size === 0) return NO_RUN;
    const last = listpack.previous(listpack.end, PAIR);
    if (this.isBefore(last, min) || !this.isBefore(FIRST, max)) return NO_RUN;
    const near = reverse ? max : min;
    const far = reverse ? min : max;
    let at = reverse ? last : FIRST;
    let passed = 0;
    // The checks above show that some member is not short of the near cut.
    for (; this.isBefore(at, near) !== reverse; passed++) at = this.neighbour(at, reverse);
    const start = passed + offset;
    if (this.isBefore(at, far) === reverse || start >= size) return NO_RUN;
    while (++passed < size) {
      at = this.neighbour(at, reverse);
      if (passed >= start && this.isBefore(at, far) === reverse) break;
    }
    return reverse ? { from: size - passed, to: size - start } : { from: start, to: passed };
  }

  walk({ from, to }: Run, reverse: boolean, visit: ScoreVisitor, needsScores = true): void {
    const { listpack } = this;
    let at = listpack.seek((reverse ? to - 1 : from) * PAIR);
    for (let left = to - from; ; at = this.neighbour(at, reverse)) {
      if (visit(listpack.get(at), needsScores ? this.scoreAt(at) : Number.NaN) === false || --left === 0) return;
    }
  }

  deleteRun({ from, to }: Run): void {
    this.listpack.remove(this.listpack.seek(from * PAIR), (to - from) * PAIR);
  }

  scan(_cursor: number, visit: ScoreVisitor): number {
    this.walk({ from: 0, to: this.size }, false, (member, score) => void visit(member, score));
    return 0;
  }

  visitRandom(random: Random, visit: ScoreVisitor): void {
    const from = random.below(this.size);
    this.walk({ from, to: from + 1 }, false, visit);
  }

  dispose(): void {
    this.listpack.dispose();
  }

  /** The member's place must not be before `start`. */
  private insertFrom(start: number, member: Slice, score: number): void {
    const { listpack } = this;
    // Members often come in order, as timestamps do.
    const isLast = this.size === 0 || this.precedes(listpack.previous(listpack.end, PAIR), member, score);
    let at = isLast ? listpack.end : start;
    while (at < listpack.end && this.precedes(at, member, score)) at = listpack.next(at, PAIR);
    listpack.insertPair(at, member, this.scoreElement(score));
  }

  private neighbour(at: number, reverse: boolean): number {
    return reverse ? this.listpack.previous(at, PAIR) : this.listpack.next(at, PAIR);
  }

  private precedes(at: number, member: Slice, score: number): boolean {
    return (compareScores(this.scoreAt(at), score) || this.listpack.get(at).compare(member)) < 0;
  }

  private isBefore(at: number, cut: Cut): boolean {
    if (typeof cut.at === 'number') return isBefore(cut, compareScores(this.scoreAt(at), cut.at));
    return isBefore(cut, this.listpack.get(at).compare(cut.at));
  }

  private scoreAt(at: number): number {
    return this.listpack.number(this.listpack.next(at));
  }

  private scoreElement(score: number): Element {
    const isWhole = Number.isSafeInteger(score) && !(this.standsForSkiplist && Object.is(score, -0));
    return isWhole ? score : doubleBytes(score);
  }
}
