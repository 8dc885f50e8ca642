/**
 * What a skiplist node holds: a short sorted table of (score, dict entry) rows, which follows the node's links in its
 * arena record. The node keeps the count.
 */
import { copyBytes } from '../util/bytes/slice.ts';
import type { Arena, Handle } from './arena.ts';
import { shiftBytes } from './shift.ts';

export const MAX_ROWS = 128;

const SCORE_BYTES = 8;
const ROW_BYTES = SCORE_BYTES + 4;
const STRIDE = 8;

export class ScoreRows {
  constructor(
    private readonly arena: Arena,
    private readonly headerBytes: number,
  ) {}

  /** The size of a node with room for this many. */
  bytesFor(count: number): number {
    return this.headerBytes + count * ROW_BYTES;
  }

  score(node: Handle, row: number): number {
    return this.arena.view(node).getFloat64(this.offset(node, row), true);
  }

  entry(node: Handle, row: number): Handle {
    return this.arena.view(node).getInt32(this.offset(node, row) + SCORE_BYTES, true);
  }

  set(node: Handle, row: number, score: number, entry: Handle): void {
    const view = this.arena.view(node);
    const at = this.offset(node, row);
    view.setFloat64(at, score, true);
    view.setInt32(at + SCORE_BYTES, entry, true);
  }

  /** The row of an entry that is in the node. */
  rowOf(node: Handle, entry: Handle): number {
    const view = this.arena.view(node);
    const first = this.offset(node, 0) + SCORE_BYTES;
    let row = 0;
    while (view.getInt32(first + row * ROW_BYTES, true) !== entry) row++;
    return row;
  }

  /** How many of the first `count` rows have a lower score. Binary search would miss the cache at each step. */
  countBelow(node: Handle, count: number, score: number): number {
    const view = this.arena.view(node);
    const start = this.offset(node, 0);
    let row = 0;
    while (row + STRIDE < count && view.getFloat64(start + (row + STRIDE) * ROW_BYTES, true) < score) row += STRIDE;
    while (row < count && view.getFloat64(start + row * ROW_BYTES, true) < score) row++;
    return row;
  }

  /** Moves the rows from `from` up to `to` within their node, so that they start at `target`. */
  shift(node: Handle, from: number, to: number, target: number): void {
    shiftBytes(this.arena.bytes(node), this.offset(node, target), this.offset(node, from), this.offset(node, to));
  }

  /** The same, into another node. */
  copy(node: Handle, from: number, to: number, other: Handle, target: number): void {
    const { arena } = this;
    const start = this.offset(node, from);
    copyBytes(arena.bytes(node), start, this.offset(node, to), arena.bytes(other), this.offset(other, target));
  }

  private offset(node: Handle, row: number): number {
    return this.arena.offset(node) + this.headerBytes + row * ROW_BYTES;
  }
}
