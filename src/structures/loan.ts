import type { Slice, WideBytes } from '../util/bytes/slice.ts';

/** The most that a listpack or an intset takes of somebody else's record. Beyond this, its objects cost little more. */
export const MAX_INLINE_BYTES = 1024;

/** Spare bytes up to this many are not worth moving to a smaller record for. */
const HARMLESS_SLACK = 64;

/**
 * The end of somebody else's record, lent to the listpack or intset whose bytes lie there. The borrower edits them
 * in place while they fit, and otherwise moves to a record of its own.
 */
export class Loan {
  constructor(
    readonly buffer: WideBytes,
    readonly start: number,
    readonly length: number,
    readonly capacity: number,
  ) {}
}

/** A structure that is one run of bytes, and so can live on a loan. */
export interface Packing {
  readonly isOnLoan: boolean;
  readonly inlineLength: number;
  /** What a loan holds: the serialized bytes, less the part of their framing that the loan's length makes needless. */
  inlineBytes(): Slice;
}

/** Hysteresis: shrinking only at half keeps a queue that pushes and pops from reallocating each time. */
export function isWasteful(length: number, capacity: number): boolean {
  return length < capacity >>> 1 && capacity - length > HARMLESS_SLACK;
}
