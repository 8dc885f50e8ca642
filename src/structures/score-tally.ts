import { Slice, type WideBytes } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { compareScores, type ScoreVisitor } from './ranking.ts';

/** A row is a score, and then these words. The hash is kept for the set that the result goes into. */
const START = 2;
const END = 3;
const HASH = 4;
const ROW_WORDS = 6;
const ROW_BYTES = ROW_WORDS * 4;
const FREE = -1;
const FEWEST_ROWS = 16;

/**
 * A running score for each name. A combination of sorted sets totals its members here, and then sorts them once.
 *
 * Unlike a `Dict` it copies no name: a row says where the name lies in its source, which must not change meanwhile.
 */
export class ScoreTally {
  size = 0;
  /** The length of the longest name. */
  longest = 0;
  private capacity = 0;
  /** In order of arrival, whose sorted runs make the sort cheap. */
  private rows: Handle = NONE;
  private readonly buffers: WideBytes[] = [];
  /** Row numbers, by linear probing. An intersection or a difference looks nothing up, so it never makes this table. */
  private slots: Handle = NONE;
  private isSorted = true;

  constructor(
    private readonly arena: Arena,
    private readonly hasher: Hasher,
  ) {}

  /** Makes room in an empty tally. */
  reserve(count: number): void {
    this.grow(count);
  }

  has(member: Slice): boolean {
    const slot = this.slotFor(member);
    return this.arena.word(this.slots, slot) !== FREE;
  }

  /** Adds a member that is not there yet. A tally is filled either this way or by `add`. */
  insert(member: Slice, score: number): void {
    if (this.size === this.capacity) this.grow(this.size * 2);
    const { arena, rows } = this;
    const row = this.size++;
    const words = arena.wordsOf(rows);
    const at = arena.firstWord(rows) + row * ROW_WORDS;
    words[at + START] = member.start;
    words[at + END] = member.end;
    words[at + HASH] = this.hasher.hash(member);
    this.setScore(row, score);
    this.buffers.push(member.buffer);
    this.longest = Math.max(this.longest, member.length);
    this.isSorted &&= row === 0 || this.compare(row - 1, row) < 0;
  }

  /** A new member starts at `score`. For a known one, `merge` gives the new total. */
  add(member: Slice, score: number, merge: (total: number, score: number) => number): void {
    const { arena } = this;
    const slot = this.slotFor(member);
    const row = arena.word(this.slots, slot);
    if (row === FREE) {
      arena.setWord(this.slots, slot, this.size);
      this.insert(member, score);
    } else {
      this.setScore(row, merge(this.score(row), score));
      this.isSorted = false;
    }
  }

  /** Visits all the members in a sorted set's order. */
  inOrder(visit: ScoreVisitor): void {
    const order: number[] = new Array(this.size);
    for (let row = 0; row < this.size; row++) order[row] = row;
    if (!this.isSorted) order.sort((a, b) => this.compare(a, b));
    for (const row of order) visit(this.member(row), this.score(row));
  }

  dispose(): void {
    if (this.rows !== NONE) this.arena.free(this.rows);
    if (this.slots !== NONE) this.arena.free(this.slots);
  }

  /** A power of two that keeps the table at most half full. */
  private get slotCount(): number {
    return 2 << (32 - Math.clz32(this.capacity - 1));
  }

  private score(row: number): number {
    return this.arena.view(this.rows).getFloat64(this.arena.offset(this.rows) + row * ROW_BYTES, true);
  }

  private setScore(row: number, score: number): void {
    this.arena.view(this.rows).setFloat64(this.arena.offset(this.rows) + row * ROW_BYTES, score, true);
  }

  private word(row: number, index: number): number {
    return this.arena.word(this.rows, row * ROW_WORDS + index);
  }

  private member(row: number): Slice {
    const member = new Slice(this.buffers[row], this.word(row, START), this.word(row, END));
    member.hash = this.word(row, HASH);
    member.hashedBy = this.hasher;
    return member;
  }

  private compare(a: number, b: number): number {
    return compareScores(this.score(a), this.score(b)) || this.member(a).compare(this.member(b));
  }

  /** The member's slot, or else the free one where it belongs. There is room for it afterwards. */
  private slotFor(member: Slice): number {
    if (this.size === this.capacity) this.grow(this.size * 2);
    if (this.slots === NONE) this.index();
    const hash = this.hasher.hash(member);
    const mask = this.slotCount - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const row = this.arena.word(this.slots, slot);
      if (row === FREE || (this.word(row, HASH) === hash && this.member(row).equals(member))) return slot;
    }
  }

  private grow(least: number): void {
    const { arena, rows, size } = this;
    this.capacity = Math.max(least, FEWEST_ROWS);
    const bytes = this.capacity * ROW_BYTES;
    this.rows = rows === NONE ? arena.allocate(bytes) : arena.resize(rows, bytes, size * ROW_BYTES);
    if (this.slots !== NONE) arena.free(this.slots);
    this.slots = NONE;
  }

  private index(): void {
    const { arena } = this;
    const count = this.slotCount;
    this.slots = arena.allocate(count * 4);
    const words = arena.wordsOf(this.slots);
    const first = arena.firstWord(this.slots);
    words.fill(FREE, first, first + count);
    for (let row = 0; row < this.size; row++) {
      let slot = this.word(row, HASH) & (count - 1);
      while (words[first + slot] !== FREE) slot = (slot + 1) & (count - 1);
      words[first + slot] = row;
    }
  }
}
