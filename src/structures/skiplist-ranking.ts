/**
 * A large sorted set: a dict that finds a member by name, and a skiplist that keeps the members in order.
 *
 * They point at each other. The member's bytes are stored once, in the dict's entry.
 *
 *     entry   | score | node | member |
 *     row     | score | entry |
 *
 * Invariants: each entry has one row, with the same score, in the node that it names. Rows of equal score are in order
 * of their members.
 */

import { assert } from '../util/assert.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import type { Random } from '../util/random.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { Dict, FIRST_OWN_WORD } from './dict.ts';
import type { FrozenDict, Steps } from './frozen-dict.ts';
import { type Cut, type Interval, isBefore, NO_RUN, type Ranking, type Run, type ScoreVisitor } from './ranking.ts';
import { MAX_ROWS } from './score-rows.ts';
import { Skiplist } from './skiplist.ts';

/** A dict entry's score is a double, and its node the word after. */
const SCORE = FIRST_OWN_WORD / 2;
const NODE = FIRST_OWN_WORD + 2;

/** What the list and its dict take on the JavaScript heap. */
const OBJECT_BYTES = 890;

/** Scratch space for a prefetch. It holds no state of a server, so servers can share it. */
const PREFETCHED = new Int32Array(MAX_ROWS);

export class SkiplistRanking implements Ranking {
  readonly index: Dict;
  readonly list: Skiplist;
  private entryBytes = 0;

  constructor(
    private readonly arena: Arena,
    hasher: Hasher,
    random: Random,
  ) {
    this.index = new Dict(arena, hasher, 3);
    this.list = new Skiplist(arena, random, (entry, node) => arena.setWord(entry, NODE, node));
    arena.account(OBJECT_BYTES);
  }

  get size(): number {
    return this.index.size;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.index.tableBytes + this.entryBytes + this.list.nodeBytes;
  }

  score(member: Slice): number | undefined {
    const entry = this.index.find(member);
    return entry === NONE ? undefined : this.arena.float(entry, SCORE);
  }

  rank(member: Slice): number | undefined {
    const entry = this.index.find(member);
    return entry === NONE ? undefined : this.seekMember(member, this.arena.float(entry, SCORE)) + this.list.rank;
  }

  insert(member: Slice, score: number): void {
    const entry = this.addEntry(member, score);
    this.list.add(this.seekMember(member, score), score, entry);
  }

  append(member: Slice, score: number): void {
    const { list } = this;
    list.seekEnd();
    list.add(list.rowCount(list.node), score, this.addEntry(member, score));
  }

  revise(member: Slice, choose: (old: number) => number): boolean {
    const entry = this.index.find(member);
    if (entry === NONE) return false;
    const old = this.arena.float(entry, SCORE);
    const score = choose(old);
    if (score !== old) this.rescore(entry, member, score);
    return true;
  }

  delete(member: Slice): boolean {
    const entry = this.index.find(member);
    if (entry === NONE) return false;
    this.list.remove(this.climbFrom(entry), 1);
    this.forget(entry, member);
    return true;
  }

  locate({ min, max }: Interval, reverse: boolean, offset: number): Run {
    const from = this.seekCut(min) + (reverse ? 0 : offset);
    const to = this.seekCut(max) - (reverse ? offset : 0);
    return from < to ? { from, to } : NO_RUN;
  }

  walk({ from, to }: Run, reverse: boolean, visit: ScoreVisitor): void {
    const { list, index } = this;
    const { rows } = list;
    const step = reverse ? -1 : 1;
    let row = this.seekRank(reverse ? to - 1 : from);
    for (let { node } = list, left = to - from; ; ) {
      const count = Math.min(left, reverse ? row + 1 : list.rowCount(node) - row);
      for (const end = row + count * step; row !== end; row += step) {
        if (visit(index.key(rows.entry(node, row)), rows.score(node, row)) === false) return;
      }
      left -= count;
      if (left === 0) return;
      node = reverse ? list.previous(node) : list.next(node, 0);
      row = reverse ? list.rowCount(node) - 1 : 0;
    }
  }

  deleteRun({ from, to }: Run): void {
    const { list } = this;
    for (let left = to - from; left > 0; ) {
      const row = this.seekRank(from);
      const count = Math.min(left, list.rowCount(list.node) - row);
      const members: Slice[] = new Array(count);
      for (let i = 0; i < count; i++) members[i] = this.memberAt(list.node, row + i);
      this.index.prefetch(members, PREFETCHED);
      for (let i = 0; i < count; i++) this.forget(list.rows.entry(list.node, row + i), members[i]);
      list.remove(row, count);
      left -= count;
    }
  }

  scan(cursor: number, visit: ScoreVisitor): number {
    return this.index.scan(cursor, (entry) => this.visitEntry(entry, visit));
  }

  /** Visits the members as they are now, in steps. Those not edited meanwhile come in descending order. */
  freeze(visit: ScoreVisitor): Steps {
    return this.descend(this.index.freeze((entry) => this.visitEntry(entry, visit)));
  }

  visitRandom(random: Random, visit: ScoreVisitor): void {
    this.visitEntry(this.index.randomEntry(random), visit);
  }

  dispose(): void {
    // The dict frees a large set in the background. Only the head can be empty, so one node per entry frees them all.
    this.list.freeFirst();
    this.index.dispose(() => this.list.freeFirst());
    this.arena.account(-OBJECT_BYTES);
  }

  /** Takes a node at each step. Inserts can push a member past the walk, so a scan of the dict ends the job. */
  private *descend(frozen: FrozenDict): Steps {
    const { list } = this;
    for (let to = this.size; to > 0; to = Math.min(to, this.size)) {
      for (let row = this.seekRank(to - 1); row >= 0; row--, to--) frozen.preserve(list.rows.entry(list.node, row));
      yield;
    }
    yield* frozen.steps();
  }

  /** Leaves the trail on the node that holds the rank, and returns the row. */
  private seekRank(wanted: number): number {
    this.list.seek((_node, rank) => rank <= wanted);
    return wanted - this.list.rank;
  }

  /** Leaves the trail on the node where the member stands or belongs, and returns the row. */
  private seekMember(member: Slice, score: number): number {
    const { list } = this;
    list.seekScore(score, (node) => this.memberAt(node, 0).compare(member) <= 0);
    const { node, rows } = list;
    const firstTie = rows.countBelow(node, list.rowCount(node), score);
    const end = this.endOfTies(firstTie, score);
    if (end === firstTie) return end;
    return bisect(firstTie, end, (row) => this.memberAt(node, row).compare(member) < 0);
  }

  /** Returns the number of members before the cut. */
  private seekCut(cut: Cut): number {
    const { list } = this;
    const { at } = cut;
    if (typeof at !== 'number') {
      const isPassed = (node: Handle, row: number): boolean => isBefore(cut, this.memberAt(node, row).compare(at));
      list.seek((node) => isPassed(node, 0));
      return list.rank + bisect(0, list.rowCount(list.node), (row) => isPassed(list.node, row));
    }
    list.seekScore(at, () => cut.after);
    const row = list.rows.countBelow(list.node, list.rowCount(list.node), at);
    return list.rank + (cut.after ? this.endOfTies(row, at) : row);
  }

  /** The first row of the trail's node, from this one on, that has another score. */
  private endOfTies(from: number, score: number): number {
    const { node, rows } = this.list;
    const count = this.list.rowCount(node);
    let row = from;
    while (row < count && rows.score(node, row) === score) row++;
    return row;
  }

  /** Leaves the trail on the entry's node, and returns the row. */
  private climbFrom(entry: Handle): number {
    const node = this.arena.word(entry, NODE);
    this.list.climbFrom(node);
    const row = this.list.rows.rowOf(node, entry);
    if (globalThis.RESPLICA_DEBUG) {
      assert(row < this.list.rowCount(node), 'an entry has a row in the node that it names');
      assert(this.list.rows.score(node, row) === this.arena.float(entry, SCORE), 'an entry and its row have one score');
    }
    return row;
  }

  private rescore(entry: Handle, member: Slice, score: number): void {
    const { list } = this;
    this.index.beforeChange(entry);
    const row = this.climbFrom(entry);
    this.arena.setFloat(entry, SCORE, score);
    // Most updates nudge a score without passing a neighbour, and then nothing has to move.
    if (list.fitsAt(row, score)) {
      list.rows.set(list.node, row, score, entry);
    } else {
      list.remove(row, 1);
      list.add(this.seekMember(member, score), score, entry);
    }
  }

  private addEntry(member: Slice, score: number): Handle {
    if (globalThis.RESPLICA_DEBUG) assert(!Number.isNaN(score), 'a score is not NaN');
    const entry = this.index.add(member);
    this.entryBytes += this.index.entryBytes(entry);
    this.arena.setFloat(entry, SCORE, score);
    return entry;
  }

  private forget(entry: Handle, member: Slice): void {
    this.entryBytes -= this.index.entryBytes(entry);
    this.index.remove(entry, member);
  }

  private visitEntry(entry: Handle, visit: ScoreVisitor): void {
    visit(this.index.key(entry), this.arena.float(entry, SCORE));
  }

  private memberAt(node: Handle, row: number): Slice {
    return this.index.key(this.list.rows.entry(node, row));
  }
}

/** Binary search for the first row from `from` up to `to` for which `isPassed` is false, or else `to`. */
function bisect(from: number, to: number, isPassed: (row: number) => boolean): number {
  let low = from;
  for (let high = to; low < high; ) {
    const middle = (low + high) >> 1;
    if (isPassed(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
