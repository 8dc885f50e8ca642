/**
 * The index of a NUMERIC field, and of a GEO field, whose points are geohashes. It is kept twice, for the two ways in
 * which a query needs it.
 *
 * To *list* the documents in a range, the number line is cut into buckets, like the leaves of a B+ tree. A bucket that
 * grows too large splits at its median. A range takes the buckets that it touches, and their sizes tell beforehand how
 * many documents that will be. To *test* one document, or to sort by it, there is a column of values by id.
 */
import type { Renumbering } from './documents.ts';

const BUCKET_SIZE = 256;
const NONE = Number.NaN;

class Bucket {
  ids: number[] = [];
  values: number[] = [];
  living = 0;
  /** Equal values cannot be parted, so a bucket of them tries again only when it has doubled. */
  splitAt = BUCKET_SIZE;

  add(id: number, value: number): void {
    this.ids.push(id);
    this.values.push(value);
    this.living++;
  }

  renumber(newIdOf: Renumbering): void {
    const { ids, values } = this;
    let end = 0;
    for (let at = 0; at < ids.length; at++) {
      ids[end] = newIdOf(ids[at]);
      values[end] = values[at];
      if (ids[end] !== 0) end++;
    }
    ids.length = end;
    values.length = end;
  }
}

/** Both ends are included. */
export interface Range {
  readonly min: number;
  readonly max: number;
}

export class NumericIndex {
  /** Each document's first value, or NaN. */
  column = new Float64Array(16).fill(NONE);
  /** The further values of those that have several, as a JSON array gives. */
  readonly further = new Map<number, readonly number[]>();
  /** Bucket `i` has the values from `floors[i]` up to the next floor. */
  private readonly floors = [-Infinity];
  private readonly buckets = [new Bucket()];

  constructor(private readonly survivors: Renumbering) {}

  valueOf(id: number): number {
    return id < this.column.length ? this.column[id] : NONE;
  }

  add(id: number, values: readonly number[]): void {
    if (id >= this.column.length) this.resize(Math.ceil(id * 1.5));
    this.column[id] = values[0];
    if (values.length > 1) this.further.set(id, values.slice(1));
    for (const value of values) {
      const at = this.bucketOf(value);
      const bucket = this.buckets[at];
      bucket.add(id, value);
      if (bucket.living >= bucket.splitAt) this.split(at);
    }
  }

  /** The id must be dead by now. */
  remove(id: number): void {
    if (Number.isNaN(this.valueOf(id))) return;
    this.release(this.column[id]);
    this.column[id] = NONE;
    if (this.further.size === 0) return;
    for (const value of this.further.get(id) ?? []) this.release(value);
    this.further.delete(id);
  }

  /** At least the number of values in the range. */
  estimate({ min, max }: Range): number {
    let count = 0;
    for (let at = this.bucketOf(min), last = this.bucketOf(max); at <= last; at++) count += this.buckets[at].living;
    return count;
  }

  /** Adds the ids that have a value in the range, in no order, and with dead ones among them. */
  collect({ min, max }: Range, found: number[]): void {
    for (let at = this.bucketOf(min), last = this.bucketOf(max); at <= last; at++) {
      const { ids, values } = this.buckets[at];
      for (let i = 0; i < ids.length; i++) if (values[i] >= min && values[i] <= max) found.push(ids[i]);
    }
  }

  renumber(newIdOf: Renumbering, maxId: number): void {
    const old = this.column;
    this.column = new Float64Array(maxId + 1).fill(NONE);
    for (let id = 1; id < old.length; id++) if (!Number.isNaN(old[id])) this.column[newIdOf(id)] = old[id];
    const further = [...this.further];
    this.further.clear();
    for (const [id, values] of further) this.further.set(newIdOf(id), values);
    for (const bucket of this.buckets) bucket.renumber(newIdOf);
  }

  private release(value: number): void {
    const at = this.bucketOf(value);
    const bucket = this.buckets[at];
    if (--bucket.living === 0 && at > 0) {
      this.buckets.splice(at, 1);
      this.floors.splice(at, 1);
    } else if (bucket.ids.length > 2 * bucket.living + BUCKET_SIZE / 4) {
      bucket.renumber(this.survivors);
    }
  }

  private split(at: number): void {
    const bucket = this.buckets[at];
    bucket.renumber(this.survivors);
    const sorted = Float64Array.from(bucket.values).sort();
    const floor = sorted.subarray(sorted.length >> 1).find((value) => value > sorted[0]);
    if (floor === undefined) {
      bucket.splitAt *= 2;
      return;
    }
    const [low, high] = [new Bucket(), new Bucket()];
    bucket.values.forEach((value, i) => void (value < floor ? low : high).add(bucket.ids[i], value));
    for (const half of [low, high]) half.splitAt = Math.max(BUCKET_SIZE, half.living * 1.5);
    this.buckets.splice(at, 1, low, high);
    this.floors.splice(at + 1, 0, floor);
  }

  private bucketOf(value: number): number {
    const { floors } = this;
    let low = 0;
    for (let high = floors.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (floors[middle] <= value) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private resize(length: number): void {
    const old = this.column;
    this.column = new Float64Array(length).fill(NONE, old.length);
    this.column.set(old);
  }
}
