/**
 * A large sorted set: members in order of score, with any of them found by name, by score or by rank.
 *
 * Start from a sorted linked list, in which a search must pass every node. Now let a quarter of the nodes, chosen by
 * chance, also stand in a second list, a quarter of those in a third, and so on. A search runs along the top level
 * until it would overshoot, drops a level, and goes on, which takes O(log n) steps in all. This is William Pugh's
 * skiplist. Unlike a tree it is never rebalanced: a node's height is drawn once, and an edit touches only neighbours.
 *
 *     level 2   [     ] ---------------7--------------> [     ] ----------5----------> end
 *     level 1   [     ] ---3--> [   ] --------4-------> [     ] ----------5----------> end
 *     level 0   [a b c] ---3--> [d e] --2--> [f g] -2-> [h i j] ---3--> [k l] ---2---> end
 *
 * Redis adds two things, and so do we. Each link records its *span*, the number of members that it passes, so the
 * spans along a search add up to a rank: that is ZRANK, and ZRANGE by index. And the bottom level is linked backwards
 * too, for reading in reverse.
 *
 * Two more are ours. Redis has a node for each member, so each step of a search is a wait for memory. Here a node
 * holds a few dozen *rows* side by side. It splits when it is full, and joins a neighbour when it has become thin.
 * And removing a member changes a span on every level, for which Redis searches from the top. Here each node names its
 * *cover*, the nearest taller node before it ([d e] for [f g]), so those links are found by climbing.
 *
 * A dict finds a member by name. Its entry holds the member's bytes, once, and points at the node:
 *
 *     entry   | score | node | member |
 *     node    | next, span | ... | next, span | previous | cover | height | score, entry | score, entry | ...
 *
 * Invariants: rows are in order of score, and then of member. The first node, the *head*, stands on every level. No
 * node is full, and none is empty unless the set is. On every level in use, a link's span is the number of rows in its
 * own node and in those that it jumps over. So the bottom span is the node's count of rows.
 */
import type { Random } from '../util/random.ts';
import type { Slice } from '../util/slice.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { Dict, FIRST_OWN_WORD } from './dict.ts';
import type { Hasher } from './hasher.ts';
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
import { MAX_ROWS, ScoreRows } from './score-rows.ts';

/** Enough for 4^12 nodes. */
const MAX_HEIGHT = 12;
const FIRST_ROWS = 4;
const THIN_ROWS = MAX_ROWS / 4;

/** Indexes of a node's words. The higher a link the earlier it lies, so those most used are next to the first row. */
const WORDS_PER_LINK = 2;
const NEXT = (MAX_HEIGHT - 1) * WORDS_PER_LINK;
const SPAN = NEXT + 1;
const PREVIOUS = NEXT + 2;
const COVER = NEXT + 3;
const HEIGHT = NEXT + 4;
const HEADER_BYTES = (HEIGHT + 1) * 4;
/** A dict entry's score is a double, and its node the word after. */
const SCORE = FIRST_OWN_WORD / 2;
const NODE = FIRST_OWN_WORD + 2;

/** What the list and its dict take on the JavaScript heap. */
const OBJECT_BYTES = 400;

export class Skiplist implements Ranking {
  readonly index: Dict;
  private readonly rows: ScoreRows;
  private head: Handle;
  /** The levels in use. */
  private height = 1;
  private recordBytes = 0;
  /** The trail of the last seek: on each level, the node at which it dropped down, and the rank at which that starts. */
  private readonly trail: Handle[] = new Array(MAX_HEIGHT).fill(NONE);
  private readonly trailRanks: number[] = new Array(MAX_HEIGHT).fill(0);

  constructor(
    private readonly arena: Arena,
    hasher: Hasher,
    private readonly random: Random,
  ) {
    this.index = new Dict(arena, hasher, 3);
    this.rows = new ScoreRows(arena, HEADER_BYTES);
    this.head = this.allocateNode(MAX_HEIGHT, FIRST_ROWS);
    this.setLink(this.head, 0, NONE, 0);
    arena.account(OBJECT_BYTES);
  }

  get size(): number {
    return this.index.size;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.index.tableBytes + this.recordBytes;
  }

  score(member: Slice): number | undefined {
    const entry = this.index.find(member);
    return entry === NONE ? undefined : this.arena.float(entry, SCORE);
  }

  rank(member: Slice): number | undefined {
    const entry = this.index.find(member);
    return entry === NONE ? undefined : this.seekEntry(entry) + this.trailRanks[0];
  }

  insert(member: Slice, score: number): void {
    this.growHead();
    const entry = this.index.add(member);
    this.recordBytes += this.index.entryBytes(entry);
    this.arena.setFloat(entry, SCORE, score);
    this.addRow(entry);
  }

  revise(member: Slice, choose: (old: number) => number): boolean {
    const entry = this.index.find(member);
    if (entry === NONE) return false;
    const old = this.arena.float(entry, SCORE);
    const score = choose(old);
    if (score !== old) this.rescore(entry, score);
    return true;
  }

  delete(member: Slice): boolean {
    const entry = this.index.find(member);
    if (entry === NONE) return false;
    this.removeRows(this.climbFromEntry(entry), 1);
    this.forget(entry);
    return true;
  }

  locate({ min, max }: Interval, reverse: boolean, offset: number): Run {
    const from = this.seekCut(min) + (reverse ? 0 : offset);
    const to = this.seekCut(max) - (reverse ? offset : 0);
    return from < to ? { from, to } : NO_RUN;
  }

  walk({ from, to }: Run, reverse: boolean, visit: ScoreVisitor): void {
    const { rows, index } = this;
    let row = this.seekRank(reverse ? to - 1 : from);
    let node = this.trail[0];
    for (let left = to - from; left > 0; left--, row += reverse ? -1 : 1) {
      if (row < 0) {
        node = this.previous(node);
        row = this.rowCount(node) - 1;
      } else if (row === this.rowCount(node)) {
        node = this.next(node, 0);
        row = 0;
      }
      if (visit(index.key(rows.entry(node, row)), rows.score(node, row)) === false) return;
    }
  }

  deleteRun({ from, to }: Run): void {
    for (let left = to - from; left > 0; ) {
      const row = this.seekRank(from);
      const node = this.trail[0];
      const count = Math.min(left, this.rowCount(node) - row);
      for (let i = 0; i < count; i++) this.forget(this.rows.entry(node, row + i));
      this.removeRows(row, count);
      left -= count;
    }
  }

  scan(cursor: number, visit: ScoreVisitor): number {
    return this.index.scan(cursor, (entry) => this.visitEntry(entry, visit));
  }

  visitRandom(random: Random, visit: ScoreVisitor): void {
    this.visitEntry(this.index.randomEntry(random), visit);
  }

  dispose(): void {
    // The dict frees a large set in the background. It has an entry for each node at least, so the nodes go with those.
    let node = this.freeNode(this.head);
    this.index.dispose(() => {
      if (node !== NONE) node = this.freeNode(node);
    });
    this.arena.account(-OBJECT_BYTES);
  }

  /** The search itself: leaves the trail on the last node that `mayEnter` accepts, given the rank of its first row. */
  private seek(mayEnter: (node: Handle, rank: number) => boolean): void {
    let node = this.head;
    let rank = 0;
    for (let level = this.height - 1; level >= 0; level--) {
      for (let next = this.next(node, level); next !== NONE; next = this.next(node, level)) {
        const nextRank = rank + this.span(node, level);
        if (!mayEnter(next, nextRank)) break;
        node = next;
        rank = nextRank;
      }
      this.trail[level] = node;
      this.trailRanks[level] = rank;
    }
  }

  /** Leaves the trail on the node that holds the rank, and returns the row. */
  private seekRank(wanted: number): number {
    this.seek((_node, rank) => rank <= wanted);
    return wanted - this.trailRanks[0];
  }

  /** Returns the number of members before the cut. */
  private seekCut(cut: Cut): number {
    const { rows, index } = this;
    const { at } = cut;
    const isPassed = (node: Handle, row: number): boolean =>
      isBefore(
        cut,
        typeof at === 'number'
          ? compareScores(rows.score(node, row), at)
          : index.key(rows.entry(node, row)).compare(at),
      );
    this.seek((node) => isPassed(node, 0));
    const node = this.trail[0];
    return this.trailRanks[0] + bisect(0, this.rowCount(node), (row) => isPassed(node, row));
  }

  /** Leaves the trail on the node where the entry stands or belongs, and returns the row. */
  private seekEntry(entry: Handle): number {
    // Every write comes this way, so it is `seek` spelled out. A node that was not entered is not judged again below.
    const { arena, rows } = this;
    const score = arena.float(entry, SCORE);
    let node = this.head;
    let rank = 0;
    let barrier = NONE;
    for (let level = this.height - 1; level >= 0; level--) {
      for (;;) {
        const words = arena.wordsOf(node);
        const link = arena.firstWord(node) - level * WORDS_PER_LINK;
        const next = words[link + NEXT];
        if (next === barrier) break;
        const first = rows.score(next, 0);
        if (first > score || (first === score && this.compareNames(next, 0, entry) > 0)) {
          barrier = next;
          break;
        }
        rank += words[link + SPAN];
        node = next;
      }
      this.trail[level] = node;
      this.trailRanks[level] = rank;
    }
    return this.rowFor(node, entry, score);
  }

  /** Among equal scores, names decide. */
  private rowFor(node: Handle, entry: Handle, score: number): number {
    const { rows } = this;
    const count = this.rowCount(node);
    const from = rows.countBelow(node, count, score);
    let to = from;
    while (to < count && rows.score(node, to) === score) to++;
    return bisect(from, to, (row) => this.compareNames(node, row, entry) < 0);
  }

  /** Leaves the trail on the node, without its ranks. */
  private climbFrom(start: Handle): void {
    const { arena, trail, height } = this;
    for (let level = 0, node = start; level < height; node = arena.word(node, COVER)) {
      for (const top = Math.min(arena.word(node, HEIGHT), height); level < top; level++) trail[level] = node;
    }
  }

  /** Leaves the trail on the entry's node, and returns the row. */
  private climbFromEntry(entry: Handle): number {
    const node = this.arena.word(entry, NODE);
    this.climbFrom(node);
    return this.rows.rowOf(node, entry);
  }

  private rescore(entry: Handle, score: number): void {
    const row = this.climbFromEntry(entry);
    const node = this.trail[0];
    this.arena.setFloat(entry, SCORE, score);
    // Most updates nudge a score without passing a neighbour, and then nothing has to move.
    if (this.fitsAt(node, row, score)) {
      this.rows.set(node, row, score, entry);
    } else {
      this.removeRows(row, 1);
      this.addRow(entry);
    }
  }

  /** Whether the score lies between those of the row's two neighbours. */
  private fitsAt(node: Handle, row: number, score: number): boolean {
    const { rows } = this;
    const left = row > 0 ? node : this.previous(node);
    if (left !== NONE && rows.score(left, (left === node ? row : this.rowCount(left)) - 1) >= score) return false;
    const right = row + 1 < this.rowCount(node) ? node : this.next(node, 0);
    return right === NONE || score < rows.score(right, right === node ? row + 1 : 0);
  }

  private addRow(entry: Handle): void {
    const row = this.seekEntry(entry);
    const node = this.trail[0];
    const count = this.rowCount(node);
    this.rows.shift(node, row, count, row + 1);
    this.rows.set(node, row, this.arena.float(entry, SCORE), entry);
    this.arena.setWord(entry, NODE, node);
    this.stretchTrail(1);
    // Drawn for every row, so that what a seeded server draws next does not depend on how full the nodes are.
    const height = this.drawHeight();
    if (count + 1 < MAX_ROWS) return;
    // Members often arrive in order. Cutting off only the newest then leaves full nodes behind, not half-empty ones.
    this.split(row === count && this.next(node, 0) === NONE ? row : MAX_ROWS / 2, height);
  }

  /** Removes rows from the trail's node. Their entries stay. */
  private removeRows(row: number, count: number): void {
    const node = this.trail[0];
    this.rows.shift(node, row + count, this.rowCount(node), row);
    this.stretchTrail(-count);
    if (this.rowCount(node) >= THIN_ROWS) return;
    if (this.fitTogether(node, this.next(node, 0))) this.absorbNext();
    if (!this.fitTogether(this.previous(node), node)) return;
    this.climbFrom(this.previous(node));
    this.absorbNext();
  }

  /** One long member is enough to make a set a skiplist. So the head starts small, and doubles until it may split. */
  private growHead(): void {
    const { arena, head } = this;
    const count = this.rowCount(head);
    if (this.rows.bytesFor(count + 1) <= arena.capacity(head)) return;
    this.head = this.allocateNode(MAX_HEIGHT, Math.min(count * 2, MAX_ROWS));
    this.setLink(this.head, 0, NONE, count);
    this.moveRows(head, 0, this.head, 0);
    this.freeNode(head);
  }

  /** Moves the rows of the trail's full node, from this one on, to a new node of that height. */
  private split(row: number, height: number): void {
    const { trail, trailRanks } = this;
    const node = this.allocateNode(height, MAX_ROWS);
    this.moveRows(trail[0], row, node, 0);
    // A new level starts as one link from the head to the end.
    for (; this.height < height; this.height++) {
      this.setLink(this.head, this.height, NONE, this.size);
      trail[this.height] = this.head;
      trailRanks[this.height] = 0;
    }
    for (let level = 0; level < height; level++) {
      const before = trail[level];
      const distance = trailRanks[0] + row - trailRanks[level];
      this.setLink(node, level, this.next(before, level), this.span(before, level) - distance);
      this.setLink(before, level, node, distance);
      this.coverBelow(node, level, node);
    }
    this.arena.setWord(node, COVER, height < this.height ? trail[height] : this.head);
    this.linkBack(trail[0]);
    this.linkBack(node);
  }

  /** Moves the rows of the next node into the trail's node, and removes the next. */
  private absorbNext(): void {
    const { trail } = this;
    const node = this.next(trail[0], 0);
    this.moveRows(node, 0, trail[0], this.rowCount(trail[0]));
    for (let level = 0; level < this.arena.word(node, HEIGHT); level++) {
      const before = trail[level];
      this.coverBelow(node, level, before);
      this.setLink(before, level, this.next(node, level), this.span(before, level) + this.span(node, level));
    }
    this.linkBack(trail[0]);
    while (this.height > 1 && this.next(this.head, this.height - 1) === NONE) this.height--;
    this.freeNode(node);
  }

  /** Copies a node's rows, from this one on, into another, and points their entries there. */
  private moveRows(node: Handle, from: number, other: Handle, target: number): void {
    const count = this.rowCount(node);
    this.rows.copy(node, from, count, other, target);
    for (let row = from; row < count; row++) this.arena.setWord(this.rows.entry(node, row), NODE, other);
  }

  /** Gives a new cover to the nodes that stand just below the node's link on this level. */
  private coverBelow(node: Handle, level: number, cover: Handle): void {
    if (level === 0) return;
    const end = this.next(node, level);
    for (let each = this.next(node, level - 1); each !== end; each = this.next(each, level - 1)) {
      this.arena.setWord(each, COVER, cover);
    }
  }

  private fitTogether(left: Handle, right: Handle): boolean {
    return left !== NONE && right !== NONE && this.rowCount(left) + this.rowCount(right) < MAX_ROWS;
  }

  /** Every link of the trail passes rows that came or went. */
  private stretchTrail(by: number): void {
    const { arena, trail, height } = this;
    for (let level = 0; level < height; level++) arena.addToWord(trail[level], SPAN - level * WORDS_PER_LINK, by);
  }

  /** Makes the node's successor point back at it. */
  private linkBack(node: Handle): void {
    const next = this.next(node, 0);
    if (next !== NONE) this.arena.setWord(next, PREVIOUS, node);
  }

  private allocateNode(height: number, rowCount: number): Handle {
    const node = this.arena.allocate(this.rows.bytesFor(rowCount));
    this.arena.setWord(node, HEIGHT, height);
    this.arena.setWord(node, PREVIOUS, NONE);
    this.recordBytes += this.arena.capacity(node);
    return node;
  }

  /** Returns the node after it. */
  private freeNode(node: Handle): Handle {
    const next = this.next(node, 0);
    this.recordBytes -= this.arena.capacity(node);
    this.arena.free(node);
    return next;
  }

  private forget(entry: Handle): void {
    this.recordBytes -= this.index.entryBytes(entry);
    this.index.remove(entry);
  }

  /** Each two leading zeros of a random word, a chance of one in four, add a level. */
  private drawHeight(): number {
    return Math.min(1 + (Math.clz32(this.random.int32()) >> 1), MAX_HEIGHT);
  }

  private visitEntry(entry: Handle, visit: ScoreVisitor): void {
    visit(this.index.key(entry), this.arena.float(entry, SCORE));
  }

  private compareNames(node: Handle, row: number, entry: Handle): number {
    return this.index.key(this.rows.entry(node, row)).compare(this.index.key(entry));
  }

  private rowCount(node: Handle): number {
    return this.span(node, 0);
  }

  private previous(node: Handle): Handle {
    return this.arena.word(node, PREVIOUS);
  }

  private next(node: Handle, level: number): Handle {
    return this.arena.word(node, NEXT - level * WORDS_PER_LINK);
  }

  private span(node: Handle, level: number): number {
    return this.arena.word(node, SPAN - level * WORDS_PER_LINK);
  }

  private setLink(node: Handle, level: number, next: Handle, span: number): void {
    this.arena.setWord(node, NEXT - level * WORDS_PER_LINK, next);
    this.arena.setWord(node, SPAN - level * WORDS_PER_LINK, span);
  }
}

/** The first row from `from` up to `to` that is not passed, or else `to`. */
function bisect(from: number, to: number, isPassed: (row: number) => boolean): number {
  let low = from;
  for (let high = to; low < high; ) {
    const middle = (low + high) >> 1;
    if (isPassed(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
