/**
 * The members of one skiplist node: a short sorted table of (score, dict entry) rows, which follows the node's links
 * in its arena record. The node keeps the count.
 */
import type { Arena, Handle } from './arena.ts';

export const MAX_ROWS = 64;

const SCORE_BYTES = 8;
const ROW_BYTES = SCORE_BYTES + 4;

export class ScoreRows {
  constructor(
    private readonly arena: Arena,
    private readonly headerBytes: number,
  ) {}

  get recordBytes(): number {
    return this.headerBytes + MAX_ROWS * ROW_BYTES;
  }

  score(node: Handle, row: number): number {
    return this.arena.bytes(node).wide.getFloat64(this.offset(node, row), true);
  }

  entry(node: Handle, row: number): Handle {
    return this.arena.bytes(node).wide.getInt32(this.offset(node, row) + SCORE_BYTES, true);
  }

  set(node: Handle, row: number, score: number, entry: Handle): void {
    const { wide } = this.arena.bytes(node);
    const at = this.offset(node, row);
    wide.setFloat64(at, score, true);
    wide.setInt32(at + SCORE_BYTES, entry, true);
  }

  /** How many of the first `count` rows have a lower score, by bisection. */
  countBelow(node: Handle, count: number, score: number): number {
    const { wide } = this.arena.bytes(node);
    const start = this.offset(node, 0);
    let low = 0;
    for (let high = count; low < high; ) {
      const middle = (low + high) >> 1;
      if (wide.getFloat64(start + middle * ROW_BYTES, true) < score) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Moves the rows from `from` up to `to` within their node, so that they start at `target`. */
  shift(node: Handle, from: number, to: number, target: number): void {
    this.arena.bytes(node).copyWithin(this.offset(node, target), this.offset(node, from), this.offset(node, to));
  }

  /** The same, into another node. */
  copy(node: Handle, from: number, to: number, other: Handle, target: number): void {
    const { arena } = this;
    arena
      .bytes(node)
      .copy(arena.bytes(other), this.offset(other, target), this.offset(node, from), this.offset(node, to));
  }

  private offset(node: Handle, row: number): number {
    return this.arena.offset(node) + this.headerBytes + row * ROW_BYTES;
  }
}
