/**
 * What is known of one bucket's samples. Every aggregation follows from a few running totals, so a query that asks for
 * several still makes one pass, and a compaction rule keeps no samples.
 */
import type { Batch, Sample } from './samples.ts';
import { elapsed, type Span, type Timestamp } from './timestamp.ts';

/** In the order of their numbers in an RDB file, from 1. */
export const AGGREGATORS = [
  ...(['min', 'max', 'sum', 'avg', 'count', 'first', 'last', 'range'] as const),
  ...(['std.p', 'std.s', 'var.p', 'var.s', 'twa', 'countnan', 'countall'] as const),
] as const;

export type Aggregator = (typeof AGGREGATORS)[number];

export function aggregatorNamed(name: string): Aggregator | undefined {
  const lowered = name.toLowerCase();
  return AGGREGATORS.find((each) => each === lowered);
}

export class Summary {
  /** Of the samples that are numbers. A NaN marks a missing reading, and counts only in `nanCount`. */
  count = 0;
  nanCount = 0;
  sum = 0;
  sumOfSquares = 0;
  min = Number.MAX_VALUE;
  max = -Number.MAX_VALUE;
  first = Number.NaN;
  last = Number.NaN;
  /** A running mean, kept only once `sum` has overflowed. */
  mean = 0;

  constructor(readonly area?: Area) {}

  add(timestamp: Timestamp, value: number): void {
    if (Number.isNaN(value)) {
      this.nanCount++;
      return;
    }
    if (!Number.isFinite(this.sum + value)) {
      const mean = this.count === 0 ? 0 : this.average;
      this.mean = mean - mean / (this.count + 1) + value / (this.count + 1);
    }
    if (this.count++ === 0) this.first = value;
    this.last = value;
    this.sum += value;
    this.sumOfSquares += value * value;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    this.area?.add(timestamp, value);
  }

  /** As `add` for each. The usual run, with no NaN and no overflow, is totalled in registers. */
  addRun({ timestamps, values }: Batch, start: number, end: number): void {
    let { sum, sumOfSquares, min, max } = this;
    for (let i = start; i < end; i++) {
      const value = values[i];
      sum += value;
      sumOfSquares += value * value;
      if (value < min) min = value;
      if (value > max) max = value;
    }
    if (this.area !== undefined || !Number.isFinite(sum)) {
      for (let i = start; i < end; i++) this.add(timestamps[i], values[i]);
    } else if (start < end) {
      if (this.count === 0) this.first = values[start];
      this.last = values[end - 1];
      this.count += end - start;
      this.sum = sum;
      this.sumOfSquares = sumOfSquares;
      this.min = min;
      this.max = max;
    }
  }

  /** Whether the bucket has a sample of the kind that the aggregator looks at. */
  feeds(aggregator: Aggregator): boolean {
    if (aggregator === 'countnan') return this.nanCount > 0;
    return this.count > 0 || (aggregator === 'countall' && this.nanCount > 0);
  }

  result(aggregator: Aggregator): number {
    const { count } = this;
    if (aggregator === 'count') return count;
    if (aggregator === 'countnan') return this.nanCount;
    if (aggregator === 'countall') return count + this.nanCount;
    if (aggregator === 'sum') return this.sum;
    if (count === 0) return Number.NaN;
    switch (aggregator) {
      case 'avg':
        return this.average;
      case 'range':
        return this.max - this.min;
      case 'var.p':
        return this.variance;
      case 'var.s':
        return count === 1 ? 0 : (this.variance * count) / (count - 1);
      case 'std.p':
        return Math.sqrt(this.variance);
      case 'std.s':
        return Math.sqrt(this.result('var.s'));
      case 'twa':
        return (this.area as Area).average;
      default:
        return this[aggregator];
    }
  }

  private get average(): number {
    return Number.isFinite(this.sum) ? this.sum / this.count : this.mean;
  }

  /** The mean of (x - mean)², multiplied out. The order of the operations decides the last digits, and is Redis's. */
  private get variance(): number {
    const { sum, count } = this;
    return (this.sumOfSquares - (2 * sum * sum) / count + (sum / count) * (sum / count) * count) / count;
  }
}

/**
 * For the time-weighted average: the area under the line that joins a bucket's samples, by the trapezoidal rule. The
 * line runs on to the bucket's edges where there is a neighbouring sample to aim at.
 */
export class Area {
  total = 0;
  count = 0;
  /** The stretch of time that `total` covers. */
  from: Timestamp = 0;
  to: Timestamp = 0;

  constructor(
    readonly span: Span,
    /** The latest sample so far, which at first is the one before the bucket. */
    public previous: Sample | undefined,
  ) {}

  get average(): number {
    return this.from === this.to ? (this.previous?.value ?? Number.NaN) : this.total / elapsed(this.from, this.to);
  }

  add(timestamp: Timestamp, value: number): void {
    const { previous } = this;
    const sample = { timestamp, value };
    if (this.count++ === 0) this.from = previous === undefined ? timestamp : this.span.start;
    if (previous !== undefined && this.count > 1) this.addTrapezoid(previous, timestamp, value);
    else if (previous !== undefined) this.addTrapezoid(interpolate(previous, sample, this.from), timestamp, value);
    this.to = timestamp;
    this.previous = sample;
  }

  /** Ends the line on its way to the first sample after the bucket. */
  close(next: Sample | undefined): void {
    if (next === undefined || Number.isNaN(next.value) || this.previous === undefined || this.count === 0) return;
    this.to = this.span.end;
    this.addTrapezoid(this.previous, this.to, interpolate(this.previous, next, this.to).value);
  }

  private addTrapezoid(from: Sample, timestamp: Timestamp, value: number): void {
    this.total += ((from.value + value) * elapsed(from.timestamp, timestamp)) / 2;
  }
}

/** The point at that time on the line through two samples. */
export function interpolate(a: Sample, b: Sample, timestamp: Timestamp): Sample {
  const rise = elapsed(a.timestamp, timestamp) * (b.value - a.value);
  return { timestamp, value: a.value + rise / elapsed(a.timestamp, b.timestamp) };
}
