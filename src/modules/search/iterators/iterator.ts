/**
 * A query is answered by a tree of *iterators* in its own shape, each of which walks ascending document ids. The leaves
 * read the indexes, and the nodes above merge them. All move together, one document at a time, so no list of results is
 * ever made for a part of the query, and while the root stands on a document the tree tells how that matched.
 *
 * Two rules make it quick. An iterator skips straight to the id that its parent asks for. And one that is only asked
 * *whether* it has an id may know that without walking at all.
 */
import { stopwatch } from '../../../util/clock.ts';
import { searchError } from '../errors.ts';
import type { Scorer } from '../scoring/scorers.ts';

/** The id after all others. It is a small integer to V8, as the ids are. */
export const END = 2 ** 30 - 1;

export const TIMED_OUT = searchError('TIMEOUT', 'Timeout limit was reached');
const STEPS_PER_CHECK = 4096;

/** A query's time limit. Reading the time costs more than a step, so most steps only count. */
export class Deadline {
  private stepsLeft = STEPS_PER_CHECK;
  private stopAt: number | undefined = undefined;

  /** With 0 there is no limit. The time runs from the first check, so that loading code is not held against a query. */
  constructor(private milliseconds: number) {}

  /** For what must still be done to answer at all. */
  lift(): void {
    this.milliseconds = 0;
  }

  spend(steps: number): void {
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) this.check();
  }

  private check(): void {
    this.stepsLeft = STEPS_PER_CHECK;
    if (this.milliseconds === 0) return;
    const now = stopwatch();
    this.stopAt ??= now + this.milliseconds;
    if (now > this.stopAt) throw TIMED_OUT;
  }
}

/** What scoring knows of a leaf that matched. */
export interface Hit {
  /** A word or a tag; any document, as for `*`; or a range or the like, which has no notion of a better match. */
  readonly kind: 'term' | 'anything' | 'filter';
  readonly term: string;
  readonly frequency: number;
  /** How many documents have the term. */
  readonly documentFrequency: number;
}

export function plainHit(kind: Hit['kind'], frequency: number): Hit {
  return { kind, term: '*', frequency, documentFrequency: 0 };
}

export const NO_HIT = plainHit('filter', 0);

/** The ids that it is asked about must never decrease. Dead ids may be among its answers. */
export abstract class DocumentIterator {
  /** Where it stands. The methods about the match are for this document. */
  id = 0;
  weight = 1;

  /** `cost` is about how many documents it has. */
  constructor(readonly cost: number) {}

  /** Moves to its first id that is not below the target, and returns that. */
  advance(target: number): number {
    if (this.id < target) this.id = this.seek(target);
    return this.id;
  }

  has(id: number): boolean {
    if (this.id < id && this.probe(id)) this.id = id;
    return this.id === id;
  }

  /** The children that matched. A leaf has none. */
  parts(): readonly DocumentIterator[] {
    return [];
  }

  hit(): Hit {
    return NO_HIT;
  }

  score(scorer: Scorer): number {
    return this.weight * scorer.leaf(this.hit());
  }

  /** Where the matched words stand, ascending. */
  positions(): readonly number[] {
    const parts = this.parts();
    return parts.length === 1 ? parts[0].positions() : parts.flatMap((part) => part.positions()).sort((a, b) => a - b);
  }

  /** The words and tags that matched. */
  terms(): Hit[] {
    const hit = this.hit();
    return hit.kind === 'term' ? [hit] : this.parts().flatMap((part) => part.terms());
  }

  protected abstract seek(target: number): number;

  protected probe(id: number): boolean {
    return this.advance(id) === id;
  }
}

/**
 * The first of the ascending ids, from the offset `from` up to `length`, that is not below the target. It *gallops*: the step doubles
 * until it overshoots, and a binary search goes back. So a skip costs the logarithm of its length, and a short one little.
 */
export function gallop(ids: Int32Array, length: number, stride: number, from: number, target: number): number {
  if (from >= length || ids[from] >= target) return from;
  let low = from;
  let step = stride;
  for (; low + step < length && ids[low + step] < target; step *= 2) low += step;
  while (step > stride) {
    step >>= 1;
    if (low + step < length && ids[low + step] < target) low += step;
  }
  return low + stride;
}
