/**
 * What a sorted set asks of the structure under it. A *ranking* holds distinct members, each with a score that is
 * not NaN, in order of score and then of the member's bytes. A member's *rank* is how many come before it.
 *
 * Every kind of range comes down to ranks: first `locate` turns it into a run, then the run is counted, read or removed.
 */

import type { Slice } from '../util/bytes/slice.ts';
import type { Random } from '../util/random.ts';

/** The member is borrowed, and the ranking must not change during a visit. Returning false ends a walk. */
export type ScoreVisitor = (member: Slice, score: number) => unknown;

/** A boundary between members: just before, or just after, all that have this score or this name. */
export interface Cut {
  readonly at: number | Slice;
  readonly after: boolean;
}

/** What lies between two cuts. Cuts by name make sense only where all scores are equal. */
export interface Interval {
  readonly min: Cut;
  readonly max: Cut;
}

/** The ranks from `from` up to, but not including, `to`. */
export interface Run {
  readonly from: number;
  readonly to: number;
}

export const NO_RUN: Run = { from: 0, to: 0 };

export interface Ranking {
  readonly size: number;
  readonly memoryUsage: number;
  score(member: Slice): number | undefined;
  rank(member: Slice): number | undefined;
  /** The member must not be there yet. */
  insert(member: Slice, score: number): void;
  /** As `insert`, for a member that comes after all the others. */
  append(member: Slice, score: number): void;
  /** Gives the member the score that `choose` makes of its old one. False if it is not there. */
  revise(member: Slice, choose: (old: number) => number): boolean;
  delete(member: Slice): boolean;
  /** The members in the interval, less the first `offset` that a walk in the given direction would meet. */
  locate(interval: Interval, reverse: boolean, offset: number): Run;
  /** The run must not be empty, here or below. Unless `needsScores`, `visit` may be given NaN for them. */
  walk(run: Run, reverse: boolean, visit: ScoreVisitor, needsScores?: boolean): void;
  deleteRun(run: Run): void;
  /** One step of a SCAN. Returns the next cursor, or 0 after the last. */
  scan(cursor: number, visit: ScoreVisitor): number;
  visitRandom(random: Random, visit: ScoreVisitor): void;
  dispose(): void;
}

/** Negative, zero or positive. Subtraction would not do, as infinities give NaN. */
export function compareScores(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Whether a member lies before the cut, given how it compares with the cut's score or name. */
export function isBefore(cut: Cut, order: number): boolean {
  return cut.after ? order <= 0 : order < 0;
}
