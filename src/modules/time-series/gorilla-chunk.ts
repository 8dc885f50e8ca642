/**
 * Gorilla compression (Pelkonen et al., VLDB 2015), in the bit layout of RedisTimeSeries' RDB form.
 *
 * A sample is 128 bits, and nearly all of them can be guessed from the sample before. Sensors report at a steady pace,
 * so the gap between timestamps hardly changes: what is stored is the *delta of deltas*, mostly zero. Readings change
 * slowly, so two neighbours share their sign, exponent and first digits: what is stored is their XOR, and of that only
 * the *window* between its leading and trailing zeros. A steady reading at a steady pace takes two bits.
 *
 *     timestamp   0                               the same gap as before
 *                 1..10 or 111111, then a number  one to six ones: the delta of deltas in 5, 8, 11, 15, 32 or 64 bits
 *     value       0                               the same value as before
 *                 10, then the window's bits      the XOR fits the previous window
 *                 11, leading zeros (5 bits), width - 1 (6 bits), then the bits of a new window
 *
 * Bits fill each word from its low end. The first sample is kept beside the stream. The price is that a chunk can be
 * read only from its start, and that a change in the middle means encoding it again. Hence chunks are small.
 *
 * JavaScript shifts only 32 bits, so a double is handled as two words. A window is never shifted into place. The 64
 * bits *around* it are read, from as far before it as it has trailing zeros, and masked. Writing is the reverse.
 */
import { Chunk, wordsOfDouble } from './chunk.ts';
import type { Batch, Sample } from './samples.ts';
import { fromWords, highWord, lowWord, minus, plus, type Timestamp } from './timestamp.ts';

/** The widths of a delta of deltas, by the number of ones before it. */
const DELTA_BITS: readonly number[] = [0, 5, 8, 11, 15, 32, 64];
const MOST_ONES = 6;
const LEADING_BITS = 5;
const WIDTH_BITS = 6;
const WINDOW_HEADER_BITS = LEADING_BITS + WIDTH_BITS;
const MOST_LEADING = 31;
/** Leading and trailing zeros of the empty window that a chunk starts with. */
const NO_WINDOW = 32;
/** The stream starts after two spare words, since the bits around a window may begin before it. */
const FIRST_WORD = 2;
const FIRST_BIT = 32 * FIRST_WORD;
const TRAILING_WORDS = 4;

export class GorillaChunk extends Chunk {
  firstValue = 0;
  /** The gap before the last sample. */
  delta: Timestamp = 0;
  leading = NO_WINDOW;
  trailing = NO_WINDOW;
  private position = FIRST_BIT;
  /** Where the last value's code starts, or 0 if that is not known; and the encoder's state before it. */
  private undoPosition = 0;
  private undoValue = 0;
  private undoLeading = 0;
  private undoTrailing = 0;

  /** Takes over a stream from an RDB file, and leaves its samples in `batch`. Undefined if the stream is malformed. */
  static adopt(bytes: Buffer, bitLength: number, count: number, first: Sample, batch: Batch): GorillaChunk | undefined {
    const chunk = new GorillaChunk(bytes.length);
    if (count === 0) return chunk;
    if (bitLength > 8 * bytes.length || 2 * (count - 1) > bitLength) return undefined;
    chunk.position += bitLength;
    chunk.reserve((chunk.position >>> 5) + TRAILING_WORDS);
    bytes.copy(Buffer.from(chunk.words.buffer), 4 * FIRST_WORD);
    chunk.clearFrom(chunk.position, chunk.words.length);
    chunk.count = count;
    chunk.first = first.timestamp;
    chunk.firstValue = first.value;
    const { position, leading, trailing, delta } = chunk.decode(batch);
    if (position !== chunk.position || trailing < 0) return undefined;
    const { timestamp: last, value: lastValue } = batch.at(count - 1);
    return Object.assign(chunk, { leading, trailing, delta, last, lastValue });
  }

  protected get growthBytes(): number {
    return 32;
  }

  get bitLength(): number {
    return this.position - FIRST_BIT;
  }

  get tightSize(): number {
    const used = Math.ceil(this.bitLength / 8);
    return this.size - used > 1 ? 8 * Math.floor((used + 1) / 8) + 8 : this.size;
  }

  get bytes(): Buffer {
    return this.bytesFrom(FIRST_WORD);
  }

  append(timestamp: Timestamp, value: number): boolean {
    if (this.count === 0) {
      this.firstValue = value;
    } else {
      const delta = minus(timestamp, this.last);
      const change = minus(delta, this.delta);
      const ones = onesFor(change);
      const prefixBits = Math.min(ones + 1, MOST_ONES);
      const { position } = this;
      if (!this.writeValue(position + prefixBits + DELTA_BITS[ones], value)) return false;
      if (ones > 0) {
        write(this.words, position, (1 << ones) - 1);
        write(this.words, position + prefixBits, lowWord(change) & lowBits(DELTA_BITS[ones]));
        if (ones === MOST_ONES) write(this.words, position + prefixBits + 32, highWord(change));
      }
      this.delta = delta;
    }
    this.note(timestamp, value);
    return true;
  }

  /** A counter is raised many times in one millisecond, and must not encode its chunk again each time. */
  replaceLast(value: number): boolean {
    const { undoPosition, lastValue } = this;
    if (this.count === 1) {
      this.firstValue = value;
    } else {
      if (undoPosition === 0) return false;
      this.clearFrom(undoPosition, (this.position >>> 5) + 1);
      this.lastValue = this.undoValue;
      this.leading = this.undoLeading;
      this.trailing = this.undoTrailing;
      if (!this.writeValue(undoPosition, value)) {
        this.writeValue(undoPosition, lastValue);
        this.lastValue = lastValue;
        return false;
      }
    }
    this.lastValue = value;
    return true;
  }

  /** Returns the state in which the encoder was at the end. */
  decode(batch: Batch): { position: number; leading: number; trailing: number; delta: Timestamp } {
    const { words, count } = this;
    batch.resize(count);
    const { timestamps, values } = batch;
    const valueWords = new Int32Array(values.buffer);
    let timestamp = this.first;
    let delta: Timestamp = 0;
    values[0] = this.firstValue;
    let low = wordsOfDouble(this.firstValue)[0];
    let high = wordsOfDouble(this.firstValue)[1];
    let position = FIRST_BIT;
    let trailing = NO_WINDOW;
    let width = 0;
    let lowMask = 0;
    let highMask = 0;
    for (let i = 1; i < count; i++) {
      let bits = read(words, position);
      if ((bits & 1) === 0) {
        position++;
        bits >>= 1;
      } else {
        const ones = Math.min(trailingZeros(~bits), MOST_ONES);
        position += Math.min(ones + 1, MOST_ONES);
        const unused = 32 - DELTA_BITS[ones];
        const word = read(words, position);
        delta = plus(delta, unused < 0 ? fromWords(word, read(words, position + 32)) : (word << unused) >> unused);
        position += DELTA_BITS[ones];
        bits = read(words, position);
      }
      timestamp = plus(timestamp, delta);
      timestamps[i] = timestamp;
      if ((bits & 1) === 0) {
        position++;
      } else {
        position += 2;
        if ((bits & 2) !== 0) {
          const leading = (bits >>> 2) & lowBits(LEADING_BITS);
          width = ((bits >>> (2 + LEADING_BITS)) & lowBits(WIDTH_BITS)) + 1;
          trailing = 64 - leading - width;
          lowMask = ~lowBits(trailing);
          highMask = (-1 >>> leading) & ~lowBits(trailing - 32);
          position += WINDOW_HEADER_BITS;
        }
        const around = (position - trailing) | 0;
        const index = around >> 5;
        const middle = words[index + 1];
        low ^= join(words[index], middle, around) & lowMask;
        high ^= join(middle, words[index + 2], around) & highMask;
        position = (position + width) | 0;
      }
      valueWords[2 * i] = low;
      valueWords[2 * i + 1] = high;
    }
    // Stored before the loop, this makes V8 run the loop at half the speed.
    timestamps[0] = this.first;
    return { position, leading: 64 - trailing - width, trailing, delta };
  }

  blank(size: number): Chunk {
    return new GorillaChunk(size);
  }

  /** Makes the value's code, from `at` on, the end of the stream. False, with nothing written, if it does not fit. */
  private writeValue(at: number, value: number): boolean {
    const previous = wordsOfDouble(this.lastValue);
    const previousLow = previous[0];
    const previousHigh = previous[1];
    const current = wordsOfDouble(value);
    const low = current[0] ^ previousLow;
    const high = current[1] ^ previousHigh;
    const leading = Math.min(Math.clz32(high), MOST_LEADING);
    const trailing = low === 0 ? 32 + trailingZeros(high) : trailingZeros(low);
    const oldWidth = 64 - this.leading - this.trailing;
    const newBits = WINDOW_HEADER_BITS + 64 - leading - trailing;
    const isSame = (low | high) === 0;
    const keepsWindow = leading >= this.leading && trailing >= this.trailing && oldWidth < newBits;
    const end = at + (isSame ? 1 : 2 + (keepsWindow ? oldWidth : newBits));
    if (end - FIRST_BIT > 8 * this.size) return false;
    this.reserve((end >>> 5) + TRAILING_WORDS);
    this.position = end;
    this.undoPosition = at;
    this.undoValue = this.lastValue;
    this.undoLeading = this.leading;
    this.undoTrailing = this.trailing;
    if (isSame) return true;
    const { words } = this;
    if (keepsWindow) {
      write(words, at, 0b01);
    } else {
      write(words, at, 0b11 | (leading << 2) | ((63 - leading - trailing) << (2 + LEADING_BITS)));
      this.leading = leading;
      this.trailing = trailing;
    }
    write(words, end + this.leading - 64, low);
    write(words, end + this.leading - 32, high);
    return true;
  }

  private clearFrom(position: number, endWord: number): void {
    this.words[position >>> 5] &= lowBits(position & 31);
    for (let i = (position >>> 5) + 1; i < endWord; i++) this.words[i] = 0;
  }
}

/** The 32 bits from a position on. */
function read(words: Int32Array, position: number): number {
  const index = position >> 5;
  return join(words[index], words[index + 1], position);
}

/** The same, given the two words that they lie in. One shift is made in two steps, since 32 would shift nothing. */
function join(first: number, second: number, position: number): number {
  return (first >>> position) | ((second << 1) << ~position);
}

/** ORs 32 bits in, so zeros leave what is there. */
function write(words: Int32Array, position: number, bits: number): void {
  const index = position >> 5;
  words[index] |= bits << position;
  words[index + 1] |= (bits >>> 1) >>> ~position;
}

function lowBits(count: number): number {
  return count >= 32 ? -1 : count <= 0 ? 0 : ~(-1 << count);
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & ((word - 1) | 0));
}

/** How many ones announce this delta of deltas: the fewest whose width holds it. */
function onesFor(change: Timestamp): number {
  if (change === 0) return 0;
  if (typeof change === 'bigint' || (change | 0) !== change) return MOST_ONES;
  const needed = 33 - Math.clz32(change ^ (change >> 31));
  let ones = 1;
  while (DELTA_BITS[ones] < needed) ones++;
  return ones;
}
