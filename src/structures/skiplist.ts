/**
 * Rows in order of score, of which any can be found by score or by rank. It is the heart of a large sorted set.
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
 * Redis adds two things, and so do we. Each link records its *span*, the number of rows that it passes, so the spans
 * along a search add up to a rank: that is ZRANK, and ZRANGE by index. And the bottom level is linked backwards too,
 * for reading in reverse.
 *
 * Two more are ours. Redis has a node for each member, so each step of a search is a cache miss. Here the list is
 * *unrolled*: a node holds up to 127 rows. It splits when it is full, and merges with a neighbour when underfull. And
 * removing a row changes a span on every level, for which Redis searches from the top. Here each node names its
 * *cover*, the nearest taller node before it ([d e] for [f g]), so those links are found by climbing.
 *
 *     node   | next, span | ... | next, span | previous | cover | height | row | row | ...
 *
 * An edit takes two steps. A seek or a climb leaves a *trail*, the node on each level whose link passes over the row.
 * (Pugh and Redis call it the `update` vector.) Then `add` or `remove` edits the trail's node on level 0.
 *
 * Invariants: the first node, the *head*, stands on every level. No node is full, and none is empty unless the list
 * is. On every level in use, a link's span is the number of rows in its own node and in those that it jumps over. So
 * the bottom span is the node's count of rows.
 */
import { assert } from '../util/assert.ts';
import type { Random } from '../util/random.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { MAX_ROWS, ScoreRows } from './score-rows.ts';

/** Enough for 4^12 nodes. */
const MAX_HEIGHT = 12;
const FIRST_ROWS = 4;
const UNDERFULL_ROWS = MAX_ROWS / 4;

/** Indexes of a node's words. The higher a link the earlier it lies, so those most used are next to the first row. */
const WORDS_PER_LINK = 2;
const NEXT = (MAX_HEIGHT - 1) * WORDS_PER_LINK;
const SPAN = NEXT + 1;
const PREVIOUS = NEXT + 2;
const COVER = NEXT + 3;
const HEIGHT = NEXT + 4;
const HEADER_BYTES = (HEIGHT + 1) * 4;

export class Skiplist {
  readonly rows: ScoreRows;
  nodeBytes = 0;
  private size = 0;
  private head: Handle;
  /** The levels in use. */
  private height = 1;
  /** By level. A seek also notes the rank at which each node starts. */
  private readonly trail: Handle[] = new Array(MAX_HEIGHT).fill(NONE);
  private readonly trailRanks: number[] = new Array(MAX_HEIGHT).fill(0);
  private isTrailAtEnd = false;

  constructor(
    private readonly arena: Arena,
    private readonly random: Random,
    /** Called whenever an entry's row is put into another node. */
    private readonly onPlaced: (entry: Handle, node: Handle) => void,
  ) {
    this.rows = new ScoreRows(arena, HEADER_BYTES);
    this.head = this.allocateNode(MAX_HEIGHT, FIRST_ROWS);
    this.setLink(this.head, 0, NONE, 0);
  }

  /** The trail's node on level 0. */
  get node(): Handle {
    return this.trail[0];
  }

  /** After a seek, the rank of that node's first row. */
  get rank(): number {
    return this.trailRanks[0];
  }

  get first(): Handle {
    return this.head;
  }

  /** The levels in use on which the node stands. */
  levelsOf(node: Handle): number {
    return Math.min(this.arena.word(node, HEIGHT), this.height);
  }

  rowCount(node: Handle): number {
    return this.span(node, 0);
  }

  previous(node: Handle): Handle {
    return this.arena.word(node, PREVIOUS);
  }

  next(node: Handle, level: number): Handle {
    return this.arena.word(node, NEXT - level * WORDS_PER_LINK);
  }

  /** The search itself: leaves the trail on the last node that `mayEnter` accepts, given the rank of its first row. */
  seek(mayEnter: (node: Handle, rank: number) => boolean): void {
    this.isTrailAtEnd = false;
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

  /** `seek` specialised for a score, the hot path. `entersTie` decides on a node whose first score is equal. */
  seekScore(score: number, entersTie: (node: Handle) => boolean): void {
    const { arena, rows } = this;
    this.isTrailAtEnd = false;
    let node = this.head;
    let rank = 0;
    // A node that was not entered is not compared again on the levels below.
    let barrier = NONE;
    for (let level = this.height - 1; level >= 0; level--) {
      for (;;) {
        const words = arena.wordsOf(node);
        const link = arena.firstWord(node) - level * WORDS_PER_LINK;
        const next = words[link + NEXT];
        if (next === barrier) break;
        const first = rows.score(next, 0);
        if (first > score || (first === score && !entersTie(next))) {
          barrier = next;
          break;
        }
        rank += words[link + SPAN];
        node = next;
      }
      this.trail[level] = node;
      this.trailRanks[level] = rank;
    }
  }

  /** Leaves the trail on the last node. During a run of appends it is there already, until that node splits. */
  seekEnd(): void {
    if (!this.isTrailAtEnd) this.seek(() => true);
    this.isTrailAtEnd = true;
  }

  /** Leaves the trail on the node, without its ranks. */
  climbFrom(start: Handle): void {
    this.isTrailAtEnd = false;
    const { arena, trail, height } = this;
    for (let level = 0, node = start; level < height; node = arena.word(node, COVER)) {
      for (const top = Math.min(arena.word(node, HEIGHT), height); level < top; level++) trail[level] = node;
    }
  }

  /** Puts a row into the trail's node. It must follow a seek. */
  add(row: number, score: number, entry: Handle): void {
    const count = this.rowCount(this.node);
    if (this.rows.bytesFor(count + 1) > this.arena.capacity(this.node)) this.growHead();
    const { node } = this;
    if (row < count) this.rows.shift(node, row, count, row + 1);
    this.rows.set(node, row, score, entry);
    this.onPlaced(entry, node);
    this.adjustSpans(1);
    // Drawn for every row, so that the random sequence of a seeded server does not depend on how full the nodes are.
    const height = this.drawHeight();
    if (count + 1 < MAX_ROWS) return;
    // Rows often arrive in order, or from an RDB file in reverse. Cutting off only the newest then leaves full nodes
    // behind, not half-empty ones.
    const isLast = row === count && this.next(node, 0) === NONE;
    this.split(isLast ? row : row === 0 && node === this.head ? 1 : MAX_ROWS / 2, height);
  }

  /** Removes rows from the trail's node. */
  remove(row: number, count: number): void {
    const { node } = this;
    this.rows.shift(node, row + count, this.rowCount(node), row);
    this.adjustSpans(-count);
    if (this.rowCount(node) >= UNDERFULL_ROWS) return;
    if (this.fitTogether(node, this.next(node, 0))) this.mergeNext();
    if (!this.fitTogether(this.previous(node), node)) return;
    this.climbFrom(this.previous(node));
    this.mergeNext();
  }

  /** Whether the score lies between those of the row's two neighbours, in the trail's node or beyond. */
  fitsAt(row: number, score: number): boolean {
    const { rows, node } = this;
    const left = row > 0 ? node : this.previous(node);
    if (left !== NONE && rows.score(left, (left === node ? row : this.rowCount(left)) - 1) >= score) return false;
    const right = row + 1 < this.rowCount(node) ? node : this.next(node, 0);
    return right === NONE || score < rows.score(right, right === node ? row + 1 : 0);
  }

  /** Frees the first node, if one is left. The list is of no use afterwards, other than to free the next. */
  freeFirst(): void {
    const { head } = this;
    if (head === NONE) return;
    this.head = this.next(head, 0);
    this.freeNode(head);
  }

  /** Many lists stay short. So the head starts small, and doubles until it is large enough to split. */
  private growHead(): void {
    const { head } = this;
    const count = this.rowCount(head);
    this.head = this.trail[0] = this.allocateNode(MAX_HEIGHT, Math.min(count * 2, MAX_ROWS));
    this.setLink(this.head, 0, NONE, count);
    this.moveRows(head, 0, this.head, 0);
    this.freeNode(head);
  }

  /** Moves the rows of the trail's full node, from this one on, to a new node of that height. */
  private split(row: number, height: number): void {
    const { trail, trailRanks } = this;
    this.isTrailAtEnd = false;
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
    if (globalThis.RESPLICA_DEBUG) {
      assertLinks(this, trail.slice(0, this.height));
      assertLinks(this, new Array(height).fill(node));
    }
  }

  /** Moves the rows of the next node into the trail's node, and removes the next. */
  private mergeNext(): void {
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
    if (globalThis.RESPLICA_DEBUG) assertLinks(this, trail.slice(0, this.height));
  }

  /** Copies a node's rows, from this one on, into another. */
  private moveRows(node: Handle, from: number, other: Handle, target: number): void {
    const count = this.rowCount(node);
    this.rows.copy(node, from, count, other, target);
    for (let row = from; row < count; row++) this.onPlaced(this.rows.entry(node, row), other);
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

  /** Every link of the trail passes over the rows that were added or removed, so each span changes. */
  private adjustSpans(by: number): void {
    const { arena, trail, height } = this;
    for (let level = 0; level < height; level++) arena.addToWord(trail[level], SPAN - level * WORDS_PER_LINK, by);
    this.size += by;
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
    this.nodeBytes += this.arena.capacity(node);
    return node;
  }

  private freeNode(node: Handle): void {
    this.nodeBytes -= this.arena.capacity(node);
    this.arena.free(node);
  }

  /** Each two leading zeros of a random word, a chance of one in four, add a level. */
  private drawHeight(): number {
    return Math.min(1 + (Math.clz32(this.random.int32()) >> 1), MAX_HEIGHT);
  }

  span(node: Handle, level: number): number {
    return this.arena.word(node, SPAN - level * WORDS_PER_LINK);
  }

  private setLink(node: Handle, level: number, next: Handle, span: number): void {
    this.arena.setWord(node, NEXT - level * WORDS_PER_LINK, next);
    this.arena.setWord(node, SPAN - level * WORDS_PER_LINK, span);
  }
}

/** Checks one link on each level against the level below, which is cheap enough for every split and merge. */
function assertLinks(list: Skiplist, nodeByLevel: readonly Handle[]): void {
  for (const [level, node] of nodeByLevel.entries()) assertLink(list, node, level);
}

function assertLink(list: Skiplist, node: Handle, level: number): void {
  const next = list.next(node, level);
  const span = list.span(node, level);
  if (level === 0) {
    assert(span > 0 && span < MAX_ROWS, 'no node is empty or full');
    if (next === NONE) return;
    assert(list.previous(next) === node, 'the bottom level is linked both ways');
    assert(list.rows.score(node, span - 1) <= list.rows.score(next, 0), 'rows are in order of score');
    return;
  }
  let below = 0;
  for (let each = node; each !== next; each = list.next(each, level - 1)) below += list.span(each, level - 1);
  assert(span === below, 'a span is the sum of the spans below it');
}
