/**
 * The samples of a series, in order of time, as a list of chunks of a few kilobytes each.
 *
 * Measurements nearly always arrive in order, so the usual write appends a few bits to the last chunk, and opens
 * another when that is full. A read finds its first chunk by binary search and decodes from there. A sample that comes
 * late is an *upsert*: its chunk is decoded and encoded again, and split in two once it has grown too large. Old data
 * goes a whole chunk at a time, so samples past their retention linger for a while, and readers skip them.
 *
 * Invariants: there is always a chunk, and it is empty only if it is the only one. No chunk but the last is edited in
 * place, so a copy, or a background save, can share all the others.
 */
import type { Chunk } from './chunk.ts';
import { Batch, type Sample } from './samples.ts';
import { plus, type Timestamp } from './timestamp.ts';

/** An upsert splits a chunk that is this much larger than a new one. */
const SPLIT_RATIO = 1.2;

export type TimelineView = Readonly<
  Pick<Timeline, 'count' | 'head' | 'chunkCount' | 'frozenChunks' | 'batches' | 'forEach' | 'nearest'>
>;

export class Timeline {
  count = 0;
  /** The last chunk, which takes the new samples. */
  head: Chunk;
  /** What all the other chunks take. */
  private sealedBytes = 0;

  constructor(private readonly chunks: Chunk[]) {
    this.head = chunks[chunks.length - 1];
    for (const chunk of chunks) this.tally(chunk, 1);
    this.sealedBytes -= this.head.memoryUsage;
  }

  get chunkCount(): number {
    return this.chunks.length;
  }

  get memoryUsage(): number {
    return this.sealedBytes + this.head.memoryUsage;
  }

  /** The chunks as they are now, whatever is written later. */
  frozenChunks(): Chunk[] {
    return this.chunks.with(-1, this.head.copy());
  }

  /** Adds a sample that is later than all others. If it opens a chunk, those that end before `oldest` go. */
  append(timestamp: Timestamp, value: number, chunkSize: number, oldest: Timestamp): void {
    if (!this.head.append(timestamp, value)) {
      const stale = this.indexOfChunk(oldest);
      if (stale > 0) this.splice(0, stale, []);
      this.sealedBytes += this.head.memoryUsage;
      this.head = this.head.blank(chunkSize);
      this.chunks.push(this.head);
      this.head.append(timestamp, value);
    }
    this.count++;
  }

  /** Adds a sample anywhere. If one has its timestamp, `merge` gives the value to keep, or throws to change nothing. */
  upsert(timestamp: Timestamp, value: number, chunkSize: number, merge: (old: number, value: number) => number): void {
    const { head } = this;
    if (timestamp === head.last && head.replaceLast(merge(head.lastValue, value))) return;
    let index = this.indexOfChunk(timestamp);
    if (index > 0 && timestamp < this.chunks[index].first) index--;
    const chunk = this.chunks[index];
    const pieces = chunk.count > 1 && chunk.size > chunkSize * SPLIT_RATIO ? chunk.halves() : [chunk];
    const target = pieces.length > 1 && timestamp >= pieces[1].first ? 1 : 0;
    const batch = pieces[target].decoded();
    const at = batch.seek(timestamp);
    if (at < batch.end && batch.timestamps[at] === timestamp) batch.values[at] = merge(batch.values[at], value);
    else batch.insert(at, timestamp, value);
    this.splice(index, index + 1, pieces.with(target, pieces[target].refilled(batch, 0, batch.end)));
  }

  /** Both ends are included, here and below. Returns how many samples went. */
  delete(from: Timestamp, to: Timestamp): number {
    const { chunks, count } = this;
    const [start, end] = this.chunksOver(from, to);
    if (start >= end) return 0;
    const edges = end - start > 1 ? [chunks[start], chunks[end - 1]] : [chunks[start]];
    const remains = edges.map((chunk) => {
      const batch = chunk.decoded();
      batch.keep((timestamp) => timestamp < from || timestamp > to);
      return chunk.refilled(batch, 0, batch.end);
    });
    const kept = remains.filter((chunk) => chunk.count > 0);
    this.splice(start, end, kept.length === 0 && end - start === chunks.length ? remains.slice(-1) : kept);
    return count - this.count;
  }

  /** One batch for each chunk, which lasts until the next. Within a batch the oldest always comes first. */
  *batches(from: Timestamp, to: Timestamp, newestFirst = false): Generator<Batch> {
    const [start, end] = this.chunksOver(from, to);
    let batch: Batch | undefined;
    for (let i = start; i < end; i++) {
      const chunk = this.chunks[newestFirst ? start + end - 1 - i : i];
      batch ??= new Batch(chunk.count);
      chunk.decode(batch);
      if (from > chunk.first) batch.start = batch.seek(from);
      if (to < chunk.last) batch.end = batch.seek(plus(to, 1));
      yield batch;
    }
  }

  forEach(from: Timestamp, visit: (timestamp: Timestamp, value: number) => void): void {
    for (const { timestamps, values, start, end } of this.batches(from, this.head.last)) {
      for (let i = start; i < end; i++) visit(timestamps[i], values[i]);
    }
  }

  /** The oldest or the newest sample of a range. */
  nearest(from: Timestamp, to: Timestamp, which: 'oldest' | 'newest', skipsNaN = true): Sample | undefined {
    for (const batch of this.batches(from, to, which === 'newest')) {
      if (skipsNaN) batch.keep((_, value) => !Number.isNaN(value));
      if (batch.start < batch.end) return batch.at(which === 'newest' ? batch.end - 1 : batch.start);
    }
    return undefined;
  }

  /** The indexes of the first chunk that overlaps the range, and of the one after the last. */
  private chunksOver(from: Timestamp, to: Timestamp): [number, number] {
    if (this.count === 0 || from > to || from > this.head.last) return [0, 0];
    const last = this.indexOfChunk(to);
    return [this.indexOfChunk(from), this.chunks[last].first > to ? last : last + 1];
  }

  /** The first chunk that ends at or after the timestamp, or else the last. */
  private indexOfChunk(timestamp: Timestamp): number {
    let low = 0;
    for (let high = this.chunks.length - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.chunks[middle].last < timestamp) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private splice(start: number, end: number, replacements: readonly Chunk[]): void {
    const { chunks } = this;
    const losesHead = end === chunks.length && replacements.length === 0;
    this.sealedBytes += this.head.memoryUsage;
    for (const chunk of chunks.splice(start, end - start, ...replacements)) this.tally(chunk, -1);
    for (const chunk of replacements) this.tally(chunk, 1);
    if (losesHead) chunks[start - 1] = chunks[start - 1].copy();
    this.head = chunks[chunks.length - 1];
    this.sealedBytes -= this.head.memoryUsage;
  }

  private tally(chunk: Chunk, sign: 1 | -1): void {
    this.count += sign * chunk.count;
    this.sealedBytes += sign * chunk.memoryUsage;
  }
}
