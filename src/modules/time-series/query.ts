/** A range query, as a pipeline: decode the chunks, filter the samples, sum them up by bucket, and stop at COUNT. */
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { type Aggregation, Buckets, MAX_ROWS, TOO_MANY_ROWS } from './buckets.ts';
import { Batch, type Sample } from './samples.ts';
import { type Aggregator, Summary } from './summary.ts';
import type { SeriesView } from './time-series.ts';
import { bucketAt, earlier, later, minus, plus, type Timestamp } from './timestamp.ts';

export interface Query {
  /** Both ends are included. */
  readonly from: Timestamp;
  readonly to: Timestamp;
  readonly isReversed: boolean;
  readonly count: number;
  readonly wantsLatest: boolean;
  readonly timestamps: ReadonlySet<Timestamp> | undefined;
  readonly values: { readonly min: number; readonly max: number } | undefined;
  readonly aggregation: Aggregation | undefined;
}

/** A series, and the sample that its open compaction bucket adds under LATEST. */
export interface Source {
  readonly series: SeriesView;
  readonly latest: Sample | undefined;
}

/** A row has one value for each aggregator, or just one, from `values[at]` on. */
export type RowVisitor = (timestamp: Timestamp, values: ArrayLike<number>, at: number) => void;

/** Returns the number of rows. */
export function runQuery(source: Source, query: Query, visit: RowVisitor): number {
  const { aggregation, isReversed } = query;
  if (aggregation === undefined) return visitSamples(source, query, visit);
  const { timestamps, values } = (isReversed ? newestBuckets : oldestBuckets)(source, query, aggregation);
  const count = Math.min(timestamps.length, query.count);
  for (let i = 0; i < count; i++) {
    const row = isReversed ? timestamps.length - 1 - i : i;
    visit(timestamps[row], values, row * aggregation.aggregators.length);
  }
  return count;
}

/** GROUPBY: runs the query on each series, and reduces the rows that share a timestamp to one. */
export function runReduced(sources: readonly Source[], query: Query, reducer: Aggregator, visit: RowVisitor): number {
  const summaries = new Map<Timestamp, Summary>();
  for (const source of sources) {
    // The first COUNT timestamps of the group are among the first COUNT of its members.
    runQuery(source, query, (timestamp, values, at) => {
      let summary = summaries.get(timestamp);
      if (summary === undefined) {
        if (summaries.size === MAX_ROWS) throw TOO_MANY_ROWS;
        summary = new Summary();
        summaries.set(timestamp, summary);
      }
      summary.add(timestamp, values[at]);
    });
  }
  const order = query.isReversed ? -1 : 1;
  const timestamps = [...summaries.keys()].sort((a, b) => (a < b ? -order : order)).slice(0, query.count);
  for (const timestamp of timestamps) {
    const summary = summaries.get(timestamp) as Summary;
    visit(timestamp, [reducer === 'sum' && summary.count === 0 ? Number.NaN : summary.result(reducer)], 0);
  }
  return timestamps.length;
}

function visitSamples(source: Source, query: Query, visit: RowVisitor): number {
  let count = 0;
  for (const { timestamps, values, start, end } of filtered(source, query, query.from, query.isReversed)) {
    for (let i = start; i < end; i++) {
      const at = query.isReversed ? start + end - 1 - i : i;
      visit(timestamps[at], values, at);
      if (++count === query.count) return count;
    }
  }
  return count;
}

function oldestBuckets(source: Source, query: Query, aggregation: Aggregation): Buckets {
  return new Buckets(source.series, query, aggregation, query.count).fill(filtered(source, query, query.from, false));
}

/**
 * `first`, `last` and `twa` depend on the order of time, so buckets are always made oldest first. To find the newest
 * few without reading everything, this tries ever longer stretches at the end of the range.
 */
function newestBuckets(source: Source, query: Query, aggregation: Aggregation): Buckets {
  const { samples, oldest } = source.series;
  const end = earlier(query.to, samples.head.last);
  const wanted = query.count < MAX_ROWS ? BigInt(query.count + 2) * BigInt(aggregation.duration) : INT64_MAX;
  for (let stretch: Timestamp = wanted; minus(end, stretch) > later(query.from, oldest); ) {
    const { start } = bucketAt(minus(end, stretch), aggregation);
    const batches = filtered(source, query, later(start, query.from), false);
    const buckets = new Buckets(source.series, query, aggregation, Infinity).fill(batches, false);
    // The oldest row lacks what came before it, so it must be one too many.
    if (buckets.timestamps.length > query.count) return buckets;
    stretch = plus(stretch, stretch);
  }
  return new Buckets(source.series, query, aggregation, Infinity).fill(filtered(source, query, query.from, false));
}

function* filtered(source: Source, query: Query, from: Timestamp, newestFirst: boolean): Generator<Batch> {
  const { timestamps, values } = query;
  let start = later(from, source.series.oldest);
  let end = query.to;
  if (timestamps !== undefined) {
    start = later(start, [...timestamps].reduce(earlier));
    end = earlier(end, [...timestamps].reduce(later));
  }
  for (const batch of unfiltered(source, start, end, newestFirst)) {
    if (timestamps !== undefined) batch.keep((timestamp) => timestamps.has(timestamp));
    if (values !== undefined) batch.keep((_, value) => value >= values.min && value <= values.max);
    yield batch;
  }
}

function* unfiltered(
  { series, latest }: Source,
  from: Timestamp,
  to: Timestamp,
  newestFirst: boolean,
): Generator<Batch> {
  const { samples } = series;
  const isNewest = latest !== undefined && (samples.count === 0 || latest.timestamp > samples.head.last);
  const extra = isNewest && latest.timestamp >= from && latest.timestamp <= to ? [Batch.of(latest)] : [];
  if (newestFirst) yield* extra;
  yield* samples.batches(from, to, newestFirst);
  if (!newestFirst) yield* extra;
}
