/**
 * Union, intersection and difference. Each fills an empty tally with its result.
 *
 * Sums of doubles depend on the order of their terms, so scores are merged in Redis's order: smallest source first.
 */
import type { Resources, View } from '../../store/value.ts';
import { SetValue } from '../../store/values/set.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { asSlice } from '../../structures/listpack-format.ts';
import { compareScores, type ScoreVisitor } from '../../structures/ranking.ts';
import { ScoreTally } from '../../structures/score-tally.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { WRONG_TYPE } from '../../util/reply-error.ts';
import { smallestFirst } from '../shared/sizes.ts';

export const AGGREGATES = ['SUM', 'MIN', 'MAX', 'COUNT'] as const;

export type Aggregate = (typeof AGGREGATES)[number];

export interface Operands {
  readonly sources: readonly Source[];
  readonly aggregate: Aggregate;
}

export type Operation = (operands: Operands, result: ScoreTally, resources: Resources) => void;

/** An input: a sorted set, a plain set whose members all score 1, or a missing key. */
export class Source {
  weight = 1;
  private readonly zset: View<SortedSet> | undefined;
  private readonly set: View<SetValue> | undefined;

  constructor(value: unknown) {
    this.zset = value instanceof SortedSet ? value : undefined;
    this.set = value instanceof SetValue ? value : undefined;
    if (value !== (this.zset ?? this.set)) throw WRONG_TYPE;
  }

  get size(): number {
    return (this.zset ?? this.set)?.size ?? 0;
  }

  score(member: Slice): number | undefined {
    return this.set?.has(member) ? 1 : this.zset?.score(member);
  }

  walk(visit: ScoreVisitor): void {
    this.zset?.forEach(visit);
    // biome-ignore lint/suspicious/useIterableCallbackReturn: returning false ends the walk of a set
    this.set?.forEach((member) => visit(asSlice(member), 1));
  }

  /** What a member with this score brings to the aggregate. COUNT tallies the weights alone. */
  weighted(score: number, aggregate: Aggregate): number {
    return aggregate === 'COUNT' ? this.weight : score * this.weight;
  }
}

const sum = (total: number, score: number): number => orZero(total + score);

/** Unlike `Math.min` and `Math.max`, these keep the total when 0 meets -0, or when the weighted score is NaN. */
const MERGES: Readonly<Record<Aggregate, (total: number, score: number) => number>> = {
  SUM: sum,
  COUNT: sum,
  MIN: (total, score) => (compareScores(score, total) < 0 ? score : total),
  MAX: (total, score) => (compareScores(score, total) > 0 ? score : total),
};

export function union({ sources, aggregate }: Operands, result: ScoreTally): void {
  const merge = MERGES[aggregate];
  const bySize = smallestFirst(sources);
  result.reserve(Math.ceil(bySize[bySize.length - 1].size * 1.5));
  for (const source of bySize) {
    source.walk((member, score) => result.add(member, orZero(source.weighted(score, aggregate)), merge));
  }
}

export function intersection(operands: Operands, result: ScoreTally): void {
  result.reserve(operands.sources.reduce((least, { size }) => Math.min(least, size), Infinity));
  forEachCommon(operands, (member, score) => result.insert(member, score));
}

export function forEachCommon({ sources, aggregate }: Operands, visit: ScoreVisitor): void {
  const merge = MERGES[aggregate];
  const bySize = smallestFirst(sources);
  const smallest = bySize[0];
  smallest.walk((member, first) => {
    let total = orZero(smallest.weighted(first, aggregate));
    for (let i = 1; i < bySize.length; i++) {
      const source = bySize[i];
      const score = source.score(member);
      if (score === undefined) return true;
      total = merge(total, source.weighted(score, aggregate));
    }
    return visit(member, total);
  });
}

/** Either looks each member up in every other source, or gathers those into one table first, whichever is less work. */
export function difference({ sources, aggregate }: Operands, result: ScoreTally, resources: Resources): void {
  const first = sources[0];
  const others = sources.slice(1);
  result.reserve(first.size);
  const keepUnless = (isExcluded: (member: Slice) => boolean): void =>
    first.walk((member, score) => isExcluded(member) || result.insert(member, score));
  if (first.size * others.length <= sources.reduce((total, { size }) => total + size, 0)) {
    keepUnless((member) => others.some((source) => source.score(member) !== undefined));
  } else {
    withTally(resources, (excluded) => {
      union({ sources: others, aggregate }, excluded);
      keepUnless((member) => excluded.has(member));
    });
  }
}

export function withTally({ arena, hasher }: Resources, use: (tally: ScoreTally) => void): void {
  const tally = new ScoreTally(arena, hasher);
  try {
    use(tally);
  } finally {
    tally.dispose();
  }
}

/** A score is never NaN: infinity times zero, and the sum of opposite infinities, count as zero. */
function orZero(score: number): number {
  return Number.isNaN(score) ? 0 : score;
}
