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
 * One more is ours. Removing a node edits a link on every level, and Redis searches for those from the top. Here each
 * node names its *cover*, the nearest taller node before it (A for B, and the head for C), so they are found by
 * climbing. A bottom link's span is always 1, which leaves a word free for that.
 *
 * A dict finds a member by name. Its entry holds the member's bytes, once, and points at the node:
 *
 *     entry   | node | member |
 *     node    | score | entry | previous | next, cover | next, span | ...       one pair for each of its levels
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

/** Enough for 4^14 members. The arena has a size class for each height up to this, so a node's size tells its height. */
const MAX_HEIGHT = 14;

/** A node's score is its first double. The rest are indexes of words. A level adds WORDS_PER_LEVEL to NEXT and SPAN. */
const SCORE = 0;
const ENTRY = 2;
const PREVIOUS = 3;
const NEXT = 4;
const SPAN = 5;
const COVER = SPAN;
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
    arena.setWord(this.head, NEXT, NONE);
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
    return node === NONE ? undefined : this.seekMember(member, this.scoreOf(node));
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
    this.climbFrom(node);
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
  private seekMember(member: Slice, score: number): number {
    // Every write comes this way, so it is `seek` spelled out. A node that was not passed is not judged again below.
    const { arena } = this;
    let node = this.head;
    let position = 0;
    let barrier = NONE;
    for (let level = this.height - 1; level >= 0; level--) {
      for (;;) {
        const words = arena.wordsOf(node);
        const at = arena.firstWord(node) + level * WORDS_PER_LEVEL;
        const next = words[at + NEXT];
        if (next === barrier) break;
        const nextScore = arena.float(next, SCORE);
        if (nextScore > score || (nextScore === score && !this.sortsBefore(next, member))) {
          barrier = next;
          break;
        }
        position += level === 0 ? 1 : words[at + SPAN];
        node = next;
      }
      this.trail[level] = node;
      this.trailPositions[level] = position;
    }
    return position;
  }

  /** Leaves the trail just before the node, without its positions. */
  private climbFrom(node: Handle): void {
    const { arena, trail, height } = this;
    for (let level = 0, before = this.previous(node); ; before = arena.word(before, COVER)) {
      for (const top = Math.min(this.heightOf(before), height); level < top; level++) trail[level] = before;
      if (level === height) return;
    }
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
    this.climbFrom(node);
    const entry = this.unlink();
    this.seekMember(member, score);
    this.link(entry, score);
  }

  /** Makes a node for the entry, just after the trail. */
  private link(entry: Handle, score: number): void {
    const { arena, trail, trailPositions } = this;
    const height = this.drawHeight();
    const node = arena.allocate(nodeBytes(height));
    this.recordBytes += nodeBytes(height);
    arena.setFloat(node, SCORE, score);
    arena.setWord(node, ENTRY, entry);
    arena.setWord(entry, NODE, node);
    // A new level starts as one link from the head to the end. The size already counts the entry.
    for (; this.height < height; this.height++) {
      this.setLink(this.head, this.height, NONE, this.size);
      trail[this.height] = this.head;
      trailPositions[this.height] = 0;
    }
    for (let level = 1; level < height; level++) {
      const before = trail[level];
      const distance = trailPositions[0] + 1 - trailPositions[level];
      this.setLink(node, level, this.next(before, level), this.span(before, level) + 1 - distance);
      this.setLink(before, level, node, distance);
    }
    this.stretchLinks(height, 1);
    this.join(node, this.next(trail[0], 0));
    this.join(trail[0], node);
    arena.setWord(node, COVER, height < this.height ? trail[height] : this.head);
    for (let level = 1; level < height; level++) this.coverBelow(node, level, node);
  }

  /** Removes the node just after the trail, and returns its entry. */
  private unlink(): Handle {
    const { arena, trail } = this;
    const node = this.next(trail[0], 0);
    const height = this.heightOf(node);
    for (let level = 1; level < height; level++) {
      const before = trail[level];
      this.coverBelow(node, level, before);
      this.setLink(before, level, this.next(node, level), this.span(before, level) + this.span(node, level) - 1);
    }
    this.stretchLinks(height, -1);
    this.join(trail[0], this.next(node, 0));
    while (this.height > 1 && this.next(this.head, this.height - 1) === NONE) this.height--;
    const entry = arena.word(node, ENTRY);
    this.recordBytes -= nodeBytes(height);
    arena.free(node);
    return entry;
  }

  /** Makes two nodes neighbours on the bottom level. */
  private join(left: Handle, right: Handle): void {
    this.arena.setWord(left, NEXT, right);
    if (right !== NONE) this.arena.setWord(right, PREVIOUS, left);
  }

  /** Gives a new cover to the nodes that stand just below the node's link on this level. */
  private coverBelow(node: Handle, level: number, cover: Handle): void {
    const end = this.next(node, level);
    for (let each = this.next(node, level - 1); each !== end; each = this.next(each, level - 1)) {
      this.arena.setWord(each, COVER, cover);
    }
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
    return Math.min(1 + (Math.clz32(this.random.int32()) >> 1), MAX_HEIGHT);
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

  private heightOf(node: Handle): number {
    return ((this.arena.capacity(node) >> 2) - NEXT) / WORDS_PER_LEVEL;
  }

  private previous(node: Handle): Handle {
    return this.arena.word(node, PREVIOUS);
  }

  private next(node: Handle, level: number): Handle {
    return this.arena.word(node, NEXT + level * WORDS_PER_LEVEL);
  }

  private span(node: Handle, level: number): number {
    return level === 0 ? 1 : this.arena.word(node, SPAN + level * WORDS_PER_LEVEL);
  }

  /** For the levels above the bottom one. */
  private setLink(node: Handle, level: number, next: Handle, span: number): void {
    const words = this.arena.wordsOf(node);
    const at = this.arena.firstWord(node) + level * WORDS_PER_LEVEL;
    words[at + NEXT] = next;
    words[at + SPAN] = span;
  }
}

function nodeBytes(height: number): number {
  return (NEXT + height * WORDS_PER_LEVEL) * 4;
}
