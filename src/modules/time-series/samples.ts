import type { Timestamp } from './timestamp.ts';

export interface Sample {
  readonly timestamp: Timestamp;
  readonly value: number;
}

/** Decoded samples in two columns, oldest first. A query decodes one chunk after another into the same batch. */
export class Batch {
  timestamps: Timestamp[];
  values: Float64Array;
  /** The samples that count are those from `start` up to, and without, `end`. */
  start = 0;
  end = 0;

  constructor(capacity: number) {
    this.timestamps = new Array(capacity);
    this.values = new Float64Array(capacity);
  }

  static of({ timestamp, value }: Sample): Batch {
    const batch = new Batch(1);
    batch.insert(0, timestamp, value);
    return batch;
  }

  /** Makes it a batch of this many samples, for the caller to fill in. */
  resize(count: number): void {
    if (count > this.values.length) {
      // Chunks of one series hold about the same number, so a little headroom saves growing again.
      const capacity = count + (count >>> 3);
      this.timestamps = new Array(capacity);
      this.values = new Float64Array(capacity);
    }
    this.start = 0;
    this.end = count;
  }

  at(index: number): Sample {
    return { timestamp: this.timestamps[index], value: this.values[index] };
  }

  /** The index of the first sample at or after the timestamp, or `end`. */
  seek(timestamp: Timestamp, from: number = this.start): number {
    const { timestamps } = this;
    // A galloping search: a short bucket ends a few samples on, and takes a few steps.
    let low = from;
    let high = from;
    for (let step = 1; high < this.end && timestamps[high] < timestamp; step *= 2) {
      low = high + 1;
      high += step;
    }
    high = Math.min(high, this.end);
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (timestamps[middle] < timestamp) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** There must be room for one more. */
  insert(index: number, timestamp: Timestamp, value: number): void {
    for (let i = this.end; i > index; i--) this.timestamps[i] = this.timestamps[i - 1];
    this.values.copyWithin(index + 1, index, this.end++);
    this.timestamps[index] = timestamp;
    this.values[index] = value;
  }

  keep(test: (timestamp: Timestamp, value: number) => boolean): void {
    const { timestamps, values, end } = this;
    this.end = this.start;
    for (let i = this.start; i < end; i++) {
      if (!test(timestamps[i], values[i])) continue;
      timestamps[this.end] = timestamps[i];
      values[this.end++] = values[i];
    }
  }
}
