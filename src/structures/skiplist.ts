/**
 * A large sorted set: members in order of score, with any of them found by name, by score or by rank.
 *
 * Start from a sorted linked list, in which a search must pass every node. Now let a quarter of the nodes, chosen by
 * chance, also stand in a second list, a quarter of those in a third, and so on. A search runs along the top level
 * until it would overshoot, drops a level, and goes on, which takes O(log n) steps in all. This is William Pugh's
 * skiplist. Unlike a tree it is never rebalanced: a node's height is drawn once, and an edit touches only neighbours.
 *
 *     level 2   head ------------------3-----------------> C -----------2-----------> end
 *     level 1   head ----1----> A -----------2-----------> C -----------2-----------> end
 *     level 0   head ----1----> A ----1----> B ----1-----> C ----1----> D ----1-----> end
 *
 * Redis adds two things, and so do we. Each link records its *span*, the number of places that it advances, so the
 * spans along a search add up to a position: that is ZRANK, and ZRANGE by index. And the bottom level is linked
 * backwards too, for reading in reverse.
 *
 * A dict finds a member by name. Its entry holds the member's bytes, once, and points at the node:
 *
 *     entry   | node | member |
 *     node    | score | entry | previous | next, span | next, span | ...       one pair for each of its levels
 *
 * Invariants: nodes are in order of score, and then of member. The head is at position 0, the member of rank r at
 * r + 1, and the end at size + 1. On every level in use, a link's span is the difference of the positions it joins.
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

/** Enough for 4^16 members. */
const MAX_HEIGHT = 16;

/** A node's score is its first double. The rest are indexes of words; NEXT and SPAN are those of level 0. */
const SCORE = 0;
const ENTRY = 2;
const PREVIOUS = 3;
const NEXT = 4;
const SPAN = 5;
const WORDS_PER_LEVEL = 2;
/** The word of a dict entry that names its node. */
const NODE = FIRST_OWN_WORD;

/** What the list and its dict take on the JavaScript heap. */
const OBJECT_BYTES = 400;

export class Skiplist implements Ranking {
  readonly index: Dict;
  private readonly head: Handle;
  /** The levels in use. */
  private height = 1;
  private recordBytes = 0;
  /** The trail of the last seek: on each level, the node at which it dropped down, and that node's position. */
  private readonly trail: Handle[] = new Array(MAX_HEIGHT).fill(NONE);
  private readonly trailPositions: number[] = new Array(MAX_HEIGHT).fill(0);

  constructor(
    private readonly arena: Arena,
    hasher: Hasher,
    private readonly random: Random,
  ) {
    this.index = new Dict(arena, hasher, 1);
    this.head = arena.allocate(nodeBytes(MAX_HEIGHT));
    this.setLink(this.head, 0, NONE, 1);
    arena.account(OBJECT_BYTES);
  }

  get size(): number {
    return this.index.size;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.arena.capacity(this.head) + this.index.tableBytes + this.recordBytes;
  }

  score(member: Slice): number | undefined {
    const node = this.find(member);
    return node === NONE ? undefined : this.scoreOf(node);
  }

  rank(member: Slice): number | undefined {
    const node = this.find(member);
    return node === NONE ? undefined : this.seekMember(member, this.scoreOf(node), node);
  }

  insert(member: Slice, score: number): void {
    this.seekMember(member, score);
    const entry = this.index.add(member);
    this.recordBytes += this.index.entryBytes(entry);
    this.link(entry, score);
  }

  revise(member: Slice, choose: (old: number) => number): boolean {
    const node = this.find(member);
    if (node === NONE) return false;
    const score = choose(this.scoreOf(node));
    if (score !== this.scoreOf(node)) this.rescore(node, member, score);
    return true;
  }

  delete(member: Slice): boolean {
    const node = this.find(member);
    if (node === NONE) return false;
    this.seekNode(node, member);
    this.forget(this.unlink());
    return true;
  }

  locate({ min, max }: Interval, reverse: boolean, offset: number): Run {
    const from = this.seekCut(min) + (reverse ? 0 : offset);
    const to = this.seekCut(max) - (reverse ? offset : 0);
    return from < to ? { from, to } : NO_RUN;
  }

  walk({ from, to }: Run, reverse: boolean, visit: ScoreVisitor): void {
    const onward = reverse ? PREVIOUS : NEXT;
    let node = this.seekPosition(reverse ? to : from + 1);
    for (let left = to - from; left > 0; left--) {
      if (visit(this.memberOf(node), this.scoreOf(node)) === false) return;
      node = this.arena.word(node, onward);
    }
  }

  deleteRun({ from, to }: Run): void {
    // Removing a node leaves the trail just before its successor, so one seek serves the whole run.
    this.seekPosition(from);
    for (let left = to - from; left > 0; left--) this.forget(this.unlink());
  }

  scan(cursor: number, visit: ScoreVisitor): number {
    return this.index.scan(cursor, (entry) => this.visitEntry(entry, visit));
  }

  visitRandom(random: Random, visit: ScoreVisitor): void {
    this.visitEntry(this.index.randomEntry(random), visit);
  }

  /** Goes on from `Dict.prefetch`: to the entries' nodes, and then to their neighbours. */
  prefetch(entries: Int32Array, count: number): void {
    const { arena } = this;
    let read = 0;
    for (let i = 0; i < count; i++) if (entries[i] !== NONE) read ^= this.previous(arena.word(entries[i], NODE));
    for (let i = 0; i < count; i++) {
      if (entries[i] === NONE) continue;
      const node = arena.word(entries[i], NODE);
      read ^= arena.word(this.previous(node), NEXT) ^ this.previous(this.next(node, 0) || node);
    }
    arena.keep(read);
  }

  dispose(): void {
    const { arena } = this;
    this.index.dispose((entry) => arena.free(arena.word(entry, NODE)));
    arena.free(this.head);
    arena.account(-OBJECT_BYTES);
  }

  /** Leaves the trail just before the place of this score and member, and returns the rank of that place. */
  private seekMember(member: Slice, score: number, ownNode: Handle = NONE, lowest = 0): number {
    // Every write comes this way, so it is `seek` spelled out. A node that was not passed is not judged again below.
    const { arena } = this;
    let node = this.head;
    let words = arena.wordsOf(node);
    let position = 0;
    let barrier = NONE;
    for (let level = this.height - 1; level >= lowest; level--) {
      const row = level * WORDS_PER_LEVEL;
      for (let at = arena.firstWord(node) + row; words[at + NEXT] !== barrier; at = arena.firstWord(node) + row) {
        const next = words[at + NEXT];
        const nextScore = arena.float(next, SCORE);
        if (nextScore > score || (nextScore === score && (next === ownNode || !this.sortsBefore(next, member)))) {
          barrier = next;
          break;
        }
        position += words[at + SPAN];
        node = next;
        words = arena.wordsOf(next);
      }
      this.trail[level] = node;
      this.trailPositions[level] = position;
    }
    return position;
  }

  /** Leaves the trail just before a node, for `unlink`. The bottom level, the costliest to walk, links back to it. */
  private seekNode(node: Handle, member: Slice): void {
    this.seekMember(member, this.scoreOf(node), node, 1);
    this.trail[0] = this.previous(node);
  }

  /** Returns the number of members before the cut. */
  private seekCut(cut: Cut): number {
    const { at } = cut;
    return this.seek((node) =>
      isBefore(cut, typeof at === 'number' ? compareScores(this.scoreOf(node), at) : this.memberOf(node).compare(at)),
    );
  }

  /** Leaves the trail on the node at the position, and returns that node. */
  private seekPosition(wanted: number): Handle {
    this.seek((_node, position) => position <= wanted);
    return this.trail[0];
  }

  /** The search itself: goes to the last node that `mayPass` accepts, and returns its position. */
  private seek(mayPass: (node: Handle, position: number) => boolean): number {
    let node = this.head;
    let position = 0;
    for (let level = this.height - 1; level >= 0; level--) {
      for (let next = this.next(node, level); next !== NONE; next = this.next(node, level)) {
        const nextPosition = position + this.span(node, level);
        if (!mayPass(next, nextPosition)) break;
        node = next;
        position = nextPosition;
      }
      this.trail[level] = node;
      this.trailPositions[level] = position;
    }
    return position;
  }

  private rescore(node: Handle, member: Slice, score: number): void {
    const previous = this.previous(node);
    const next = this.next(node, 0);
    // Most updates nudge a score without passing a neighbour, and then nothing has to move.
    if ((previous === this.head || this.scoreOf(previous) < score) && (next === NONE || score < this.scoreOf(next))) {
      this.arena.setFloat(node, SCORE, score);
      return;
    }
    this.seekNode(node, member);
    const entry = this.unlink();
    this.seekMember(member, score);
    this.link(entry, score);
  }

  /** Makes a node for the entry, just after the trail. */
  private link(entry: Handle, score: number): void {
    const { arena, trail, trailPositions } = this;
    const height = this.drawHeight();
    const node = arena.allocate(nodeBytes(height));
    this.recordBytes += arena.capacity(node);
    arena.setFloat(node, SCORE, score);
    arena.setWord(node, ENTRY, entry);
    arena.setWord(entry, NODE, node);
    // A new level starts as one link from the head to the end. The size already counts the entry.
    for (; this.height < height; this.height++) {
      this.setLink(this.head, this.height, NONE, this.size);
      trail[this.height] = this.head;
      trailPositions[this.height] = 0;
    }
    for (let level = 0; level < height; level++) {
      const before = trail[level];
      const distance = trailPositions[0] + 1 - trailPositions[level];
      this.setLink(node, level, this.next(before, level), this.span(before, level) + 1 - distance);
      this.setLink(before, level, node, distance);
    }
    this.stretchLinks(height, 1);
    this.setPrevious(node, trail[0]);
    this.setPrevious(this.next(node, 0), node);
  }

  /** Removes the node just after the trail, and returns its entry. */
  private unlink(): Handle {
    const { arena, trail } = this;
    const node = this.next(trail[0], 0);
    let level = 0;
    for (; level < this.height && this.next(trail[level], level) === node; level++) {
      const before = trail[level];
      this.setLink(before, level, this.next(node, level), this.span(before, level) + this.span(node, level) - 1);
    }
    this.stretchLinks(level, -1);
    this.setPrevious(this.next(node, 0), trail[0]);
    while (this.height > 1 && this.next(this.head, this.height - 1) === NONE) this.height--;
    const entry = arena.word(node, ENTRY);
    this.recordBytes -= arena.capacity(node);
    arena.free(node);
    return entry;
  }

  /** The trail's links from this level up pass over a node that came or went. */
  private stretchLinks(lowest: number, by: number): void {
    const { arena, trail, height } = this;
    for (let level = lowest; level < height; level++) arena.addToWord(trail[level], SPAN + level * WORDS_PER_LEVEL, by);
  }

  private forget(entry: Handle): void {
    this.recordBytes -= this.index.entryBytes(entry);
    this.index.remove(entry);
  }

  /** Each two leading zeros of a random word, a chance of one in four, add a level. */
  private drawHeight(): number {
    return 1 + (Math.clz32(this.random.int32() | 1) >> 1);
  }

  private find(member: Slice): Handle {
    const entry = this.index.find(member);
    return entry === NONE ? NONE : this.arena.word(entry, NODE);
  }

  private visitEntry(entry: Handle, visit: ScoreVisitor): void {
    visit(this.index.key(entry), this.scoreOf(this.arena.word(entry, NODE)));
  }

  private scoreOf(node: Handle): number {
    return this.arena.float(node, SCORE);
  }

  private sortsBefore(node: Handle, member: Slice): boolean {
    return this.memberOf(node).compare(member) < 0;
  }

  private memberOf(node: Handle): Slice {
    return this.index.key(this.arena.word(node, ENTRY));
  }

  private previous(node: Handle): Handle {
    return this.arena.word(node, PREVIOUS);
  }

  private next(node: Handle, level: number): Handle {
    return this.arena.word(node, NEXT + level * WORDS_PER_LEVEL);
  }

  private span(node: Handle, level: number): number {
    return this.arena.word(node, SPAN + level * WORDS_PER_LEVEL);
  }

  private setLink(node: Handle, level: number, next: Handle, span: number): void {
    const words = this.arena.wordsOf(node);
    const at = this.arena.firstWord(node) + level * WORDS_PER_LEVEL;
    words[at + NEXT] = next;
    words[at + SPAN] = span;
  }

  private setPrevious(node: Handle, previous: Handle): void {
    if (node !== NONE) this.arena.setWord(node, PREVIOUS, previous);
  }
}

function nodeBytes(height: number): number {
  return (NEXT + height * WORDS_PER_LEVEL) * Int32Array.BYTES_PER_ELEMENT;
}
