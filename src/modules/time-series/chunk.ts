/** A run of samples, packed into 32-bit words. Only a series' last chunk is ever edited; any other is replaced. */
import { Batch } from './samples.ts';
import { fromWords, highWord, lowWord, type Timestamp } from './timestamp.ts';

/** A chunk's object, its typed array and the array's buffer. */
const OBJECT_BYTES = 400;
/** V8 keeps a typed array of up to 64 bytes inside its object, which makes a new series cheap. */
const FIRST_WORDS = 16;
/** Beyond `size`, for an encoding that reads or writes a little past its ends. */
const SPARE_WORDS = 6;

export abstract class Chunk {
  count = 0;
  first: Timestamp = 0;
  last: Timestamp = 0;
  lastValue = 0;
  protected words: Int32Array = new Int32Array(FIRST_WORDS);

  /** `size` is how many bytes the samples may take. Memory is taken only as they arrive. */
  constructor(public size: number) {}

  /** By how much `size` grows when a sample has to go in. */
  protected abstract get growthBytes(): number;
  /** The least `size` that RedisTimeSeries would leave it with after a split. */
  abstract get tightSize(): number;
  /** The samples as an RDB file has them: `size` bytes. */
  abstract get bytes(): Buffer;
  /** Adds a sample that is later than all others. False if the chunk is full. */
  abstract append(timestamp: Timestamp, value: number): boolean;
  /** Changes the newest value in place, if that can be done. */
  abstract replaceLast(value: number): boolean;
  abstract decode(batch: Batch): void;
  /** An empty chunk of the same encoding. */
  abstract blank(size: number): Chunk;

  get memoryUsage(): number {
    return OBJECT_BYTES + this.words.byteLength;
  }

  /** A chunk like this one with those samples instead, grown if they need it. */
  refilled({ timestamps, values }: Batch, start: number, end: number): Chunk {
    const chunk = this.blank(this.size);
    chunk.reserve(Math.min(this.words.length, 4 * (end - start)));
    for (let i = start; i < end; i++) while (!chunk.append(timestamps[i], values[i])) chunk.size += this.growthBytes;
    return chunk;
  }

  /** The samples, with room for one more. */
  decoded(): Batch {
    const batch = new Batch(this.count + 1);
    this.decode(batch);
    return batch;
  }

  halves(): Chunk[] {
    const batch = this.decoded();
    const middle = Math.ceil(this.count / 2);
    const halves = [this.refilled(batch, 0, middle), this.refilled(batch, middle, this.count)];
    for (const half of halves) half.size = half.tightSize;
    return halves;
  }

  copy(): Chunk {
    return Object.assign(this.blank(this.size), this, { words: this.words.slice() });
  }

  protected note(timestamp: Timestamp, value: number): void {
    if (this.count++ === 0) this.first = timestamp;
    this.last = timestamp;
    this.lastValue = value;
  }

  protected reserve(wordCount: number): void {
    if (wordCount <= this.words.length) return;
    const grown = new Int32Array(Math.max(wordCount, Math.min(4 * this.words.length, (this.size >>> 2) + SPARE_WORDS)));
    grown.set(this.words);
    this.words = grown;
  }

  /** `size` bytes, from a word on. */
  protected bytesFrom(word: number): Buffer {
    const bytes = Buffer.alloc(this.size);
    Buffer.from(this.words.buffer).copy(bytes, 0, 4 * word);
    return bytes;
  }
}

const DOUBLE = new Float64Array(1);
const DOUBLE_WORDS = new Int32Array(DOUBLE.buffer);
const QUIET_NAN: readonly number[] = [0, 0x7ff80000];

/** The low and the high word of a double, until the next call. All NaNs get the same. */
export function wordsOfDouble(value: number): Int32Array {
  DOUBLE[0] = value;
  if (Number.isNaN(value)) DOUBLE_WORDS.set(QUIET_NAN);
  return DOUBLE_WORDS;
}

export const SAMPLE_BYTES = 16;
const SAMPLE_WORDS = 4;

/** ENCODING UNCOMPRESSED: each sample is a 64-bit timestamp and a double. */
export class PlainChunk extends Chunk {
  protected get growthBytes(): number {
    return SAMPLE_BYTES;
  }

  get tightSize(): number {
    return this.count * SAMPLE_BYTES;
  }

  get bytes(): Buffer {
    return this.bytesFrom(0);
  }

  append(timestamp: Timestamp, value: number): boolean {
    if (this.tightSize + SAMPLE_BYTES > this.size) return false;
    const at = this.count * SAMPLE_WORDS;
    this.reserve(at + SAMPLE_WORDS);
    this.words[at] = lowWord(timestamp);
    this.words[at + 1] = highWord(timestamp);
    this.note(timestamp, value);
    return this.replaceLast(value);
  }

  replaceLast(value: number): boolean {
    const bits = wordsOfDouble(value);
    this.words[this.count * SAMPLE_WORDS - 2] = bits[0];
    this.words[this.count * SAMPLE_WORDS - 1] = bits[1];
    this.lastValue = value;
    return true;
  }

  decode(batch: Batch): void {
    const { words, count } = this;
    batch.resize(count);
    const { timestamps, values } = batch;
    const doubles = new Float64Array(words.buffer, 0, 2 * count);
    for (let i = 0; i < count; i++) {
      timestamps[i] = fromWords(words[i * SAMPLE_WORDS], words[i * SAMPLE_WORDS + 1]);
      values[i] = doubles[2 * i + 1];
    }
  }

  blank(size: number): Chunk {
    return new PlainChunk(size);
  }
}
