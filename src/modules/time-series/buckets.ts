/** AGGREGATION: turns samples, oldest first, into one row for each bucket. */
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import type { Batch, Sample } from './samples.ts';
import { type Aggregator, Area, interpolate, Summary } from './summary.ts';
import type { SeriesView } from './time-series.ts';
import {
  bucketAt,
  earlier,
  elapsed,
  type Grid,
  half,
  later,
  minus,
  plus,
  type Span,
  type Timestamp,
} from './timestamp.ts';

/** Rows that are computed wait on the heap for the reply, and EMPTY can ask for any number of them. */
export const MAX_ROWS = 4_000_000;
export const TOO_MANY_ROWS = new ReplyError(`ERR TSDB: the query would compute more than ${MAX_ROWS} values`);

export interface Aggregation extends Grid {
  readonly aggregators: readonly Aggregator[];
  /** Whether buckets with no sample are reported too. */
  readonly reportsEmpty: boolean;
  /** Which time stands for a bucket. */
  readonly stamp: 'start' | 'mid' | 'end';
}

export class Buckets {
  readonly timestamps: Timestamp[] = [];
  /** Row after row, one for each aggregator. */
  readonly values: number[] = [];
  private readonly isTimeWeighted: boolean;
  private readonly stampOffset: Timestamp;
  /** What `last` reports for an empty bucket. */
  private carried = Number.NaN;

  constructor(
    private readonly series: SeriesView,
    private readonly range: { readonly from: Timestamp; readonly to: Timestamp },
    private readonly aggregation: Aggregation,
    private readonly wantedRows: number,
  ) {
    const { aggregators, stamp, duration } = aggregation;
    this.isTimeWeighted = aggregators.includes('twa');
    this.stampOffset = { start: 0, mid: half(duration), end: duration }[stamp];
  }

  /** `isWhole` says that the batches start where the range does. */
  fill(batches: Iterable<Batch>, isWhole = true): this {
    const { range, aggregation, isTimeWeighted } = this;
    // Only a time-weighted average says anything of the time before the first sample in range, or after the last.
    let reached = isTimeWeighted && isWhole ? range.from : undefined;
    let span: Span = { start: 0, end: 0 };
    let summary: Summary | undefined;
    for (const batch of batches) {
      for (let at = batch.start; at < batch.end; ) {
        if (summary === undefined || batch.timestamps[at] >= span.end) {
          const next = batch.at(at);
          if (summary !== undefined) this.close(span, summary, next);
          span = bucketAt(next.timestamp, aggregation);
          if (reached !== undefined) this.addEmpty(reached, span.start);
          if (this.timestamps.length >= this.wantedRows) return this;
          reached = span.end;
          summary = new Summary(isTimeWeighted ? this.areaAfter(summary, span, next) : undefined);
        }
        const end = batch.seek(span.end, at);
        summary.addRun(batch, at, end);
        at = end;
      }
    }
    const last = summary?.area?.previous;
    if (summary !== undefined) this.close(span, summary, last && this.sampleFrom(plus(last.timestamp, 1)));
    if (isTimeWeighted && reached !== undefined) this.addEmpty(reached, bucketAt(range.to, aggregation).end);
    return this;
  }

  private areaAfter(previous: Summary | undefined, span: Span, first: Sample): Area {
    if (previous === undefined) return new Area(this.clip(span), this.sampleBefore(first.timestamp));
    return new Area(this.clip(span), previous.count > 0 ? previous.area?.previous : undefined);
  }

  private close(span: Span, summary: Summary, next: Sample | undefined): void {
    const { aggregators, reportsEmpty } = this.aggregation;
    summary.area?.close(next);
    if (summary.count > 0) this.carried = summary.last;
    if (!reportsEmpty && !aggregators.some((aggregator) => summary.feeds(aggregator))) return;
    this.addRow(span, summary, this.isTimeWeighted && summary.count === 0 ? this.estimate(span) : Number.NaN);
  }

  /** Under EMPTY, reports the buckets from the one that holds `from` up to the one that starts at `end`. */
  private addEmpty(from: Timestamp, end: Timestamp): void {
    const { aggregation, isTimeWeighted } = this;
    if (!aggregation.reportsEmpty || from >= end) return;
    const before = isTimeWeighted ? this.sampleBefore(from) : undefined;
    const after = isTimeWeighted ? this.sampleFrom(from) : undefined;
    if (isTimeWeighted && !(before && after)) return;
    this.requireRoom(Math.min(elapsed(from, end) / Number(aggregation.duration), this.wantedRows));
    const nothing = new Summary();
    let span = bucketAt(from, aggregation);
    for (; span.start < end && this.timestamps.length < this.wantedRows; span = bucketAt(span.end, aggregation)) {
      this.addRow(span, nothing, before && after ? this.between(before, after, span) : Number.NaN);
    }
  }

  private addRow({ start }: Span, summary: Summary, estimate: number): void {
    this.requireRoom(1);
    const timestamp = plus(start, this.stampOffset);
    this.timestamps.push(typeof timestamp === 'number' ? timestamp : earlier(timestamp, INT64_MAX));
    for (const aggregator of this.aggregation.aggregators) {
      if (aggregator === 'last') this.values.push(this.carried);
      else this.values.push(aggregator === 'twa' && summary.count === 0 ? estimate : summary.result(aggregator));
    }
  }

  private requireRoom(rows: number): void {
    if (this.values.length + rows * this.aggregation.aggregators.length > MAX_ROWS) throw TOO_MANY_ROWS;
  }

  /**
   * The time-weighted average of a bucket that has only NaNs. Past an end of the series, the outermost reading holds
   * for half of the gap to its neighbour.
   */
  private estimate(span: Span): number {
    const { start, end } = this.clip(span);
    const before = this.sampleBefore(start);
    const after = this.sampleFrom(end);
    if (before && after) return this.between(before, after, span);
    const outer = before ?? after;
    const inner = before ? this.sampleBefore(before.timestamp) : after && this.sampleFrom(plus(after.timestamp, 1));
    if (outer === undefined || inner === undefined) return Number.NaN;
    const reach = Math.floor(Math.abs(elapsed(inner.timestamp, outer.timestamp)) / 2);
    return Math.abs(elapsed(outer.timestamp, before ? start : end)) < reach ? outer.value : Number.NaN;
  }

  private between(before: Sample, after: Sample, span: Span): number {
    const { start, end } = this.clip(span);
    return (interpolate(before, after, start).value + interpolate(before, after, end).value) / 2;
  }

  private clip({ start, end }: Span): Span {
    return { start: later(start, this.range.from), end: earlier(end, this.range.to) };
  }

  private sampleBefore(timestamp: Timestamp): Sample | undefined {
    return this.series.samples.nearest(this.series.oldest, minus(timestamp, 1), 'newest');
  }

  private sampleFrom(timestamp: Timestamp): Sample | undefined {
    const { samples, oldest } = this.series;
    return samples.nearest(later(timestamp, oldest), samples.head.last, 'oldest');
  }
}
