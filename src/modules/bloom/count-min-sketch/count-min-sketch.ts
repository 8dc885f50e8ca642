/**
 * A count-min sketch: how often each item has occurred, in memory that does not grow with the number of items
 * (Cormode and Muthukrishnan, "An Improved Data Stream Summary").
 *
 * It is `depth` rows of `width` counters, and each row has its own hash function. An item adds to one counter in each
 * row. Other items share those counters, so each is too high or just right, and the lowest is the best estimate.
 *
 * On average the others add total / width to a counter, so at most half the time do they add twice that. All the rows
 * are that unlucky with a probability of 2^-depth. The width thus sets the error, and the depth the confidence.
 *
 * Counting is only addition, so sketches of one shape can be added cell by cell, and the result is the sketch of all
 * their streams together. Hashes and layout are RedisBloom's, so that a sketch can move between the two.
 */
import { check } from '../../../rdb/format.ts';
import { ModuleValue, type TaggedForm } from '../../../rdb/module-value.ts';
import type { Digest } from '../../../store/digest.ts';
import { asBytes, asInteger, asRecord, checkPlain, type Plain } from '../../../store/plain.ts';
import type { Resources, ValueView } from '../../../store/value.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { murmur32 } from '../../../util/hashes/murmur32.ts';
import { addInt64, type Int64, toInt64 } from '../../../util/numbers/int64.ts';
import { MAX_BYTES, MAX_COUNTER } from '../limits.ts';

const COUNTER_BYTES = Uint32Array.BYTES_PER_ELEMENT;
const OBJECT_BYTES = 220;

export interface CountMinView extends ValueView {
  readonly width: number;
  readonly depth: number;
  /** The sum of all increments. */
  readonly total: Int64;
  /** Row after row. */
  readonly counters: ArrayLike<number>;
  estimate(item: Slice): number;
}

export interface WeightedSketch {
  readonly sketch: CountMinView;
  readonly weight: Int64;
}

export class CountMinSketch extends ModuleValue {
  static readonly typeName = 'CMSk-TYPE';
  static readonly refusesCopy = true;
  static readonly rdb: TaggedForm<CountMinSketch> = {
    version: 0,
    save(writer, { width, depth, total, bytes }) {
      writer.unsigned(width);
      writer.unsigned(depth);
      writer.signed(total);
      writer.longString(bytes);
    },
    load(reader, resources) {
      const [width, depth, total, bytes] = [reader.unsigned(), reader.unsigned(), reader.signed(), reader.string()];
      check(isSound(width, depth, bytes), 'a count-min sketch is damaged, or larger than 512 MB');
      return new CountMinSketch(resources, width, depth, total, bytes);
    },
  };

  declare readonly view: CountMinView;
  readonly counters: Uint32Array;

  /** The shape must be one that `fits`. */
  constructor(
    resources: Resources,
    readonly width: number,
    readonly depth: number,
    public total: Int64 = 0,
    content?: Slice,
  ) {
    super(resources);
    this.counters = new Uint32Array(width * depth);
    content?.copyTo(this.bytes.buffer, 0);
    this.account(this.memoryUsage);
  }

  /** A sketch does not keep its items, so the form is its shape, its `total`, and the bytes of its `counters`. */
  static fromPlain(resources: Resources, plain: unknown): CountMinSketch {
    const record = asRecord(plain, 'a count-min sketch', ['width', 'depth', 'total', 'counters']);
    const width = asInteger(record.width, 'width');
    const depth = asInteger(record.depth, 'depth');
    const { total } = record;
    const exactTotal = typeof total === 'bigint' ? wrapped(total) : asInteger(total, 'total', Number.MIN_SAFE_INTEGER);
    const bytes = asBytes(record.counters, 'counters');
    checkPlain(isSound(width, depth, bytes), 'a count-min sketch', 'consistent, and no larger than 512 MB');
    return new CountMinSketch(resources, width, depth, exactTotal, bytes);
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.counters.byteLength;
  }

  private get bytes(): Slice {
    return Slice.of(Buffer.from(this.counters.buffer));
  }

  estimate(item: Slice): number {
    let lowest = MAX_COUNTER;
    for (let row = 0; row < this.depth; row++) lowest = Math.min(lowest, this.counters[this.cellOf(item, row)]);
    return lowest;
  }

  /** Returns the new estimate. A counter that reaches its maximum stays there. */
  increase(item: Slice, increment: Int64): number {
    const { counters } = this;
    const step = Number(increment);
    let lowest = MAX_COUNTER;
    for (let row = 0; row < this.depth; row++) {
      const cell = this.cellOf(item, row);
      counters[cell] = Math.min(counters[cell] + step, MAX_COUNTER);
      lowest = Math.min(lowest, counters[cell]);
    }
    this.total = addInt64(this.total, increment) ?? wrapped(BigInt(this.total) + BigInt(increment));
    this.changes++;
    return lowest;
  }

  /** Becomes the weighted sum of sketches of its shape, unless a counter or the total would leave its range. */
  assignSum(terms: readonly WeightedSketch[]): boolean {
    const total = toInt64(terms.reduce((sum, { sketch, weight }) => sum + BigInt(sketch.total) * BigInt(weight), 0n));
    if (total === undefined || total < 0) return false;
    const sources = terms.map(({ sketch }) => sketch.counters);
    const weights = terms.map(({ weight }) => Number(weight));
    const { counters } = this;
    for (let cell = 0; cell < counters.length; cell++) {
      const sum = sumAt(cell, sources, weights);
      if (sum < 0 || sum > MAX_COUNTER) return false;
    }
    for (let cell = 0; cell < counters.length; cell++) counters[cell] = sumAt(cell, sources, weights);
    this.total = total;
    this.changes++;
    return true;
  }

  clone(): CountMinSketch {
    return new CountMinSketch(this.resources, this.width, this.depth, this.total, this.bytes);
  }

  digest(digest: Digest): void {
    digest.append(this.width).append(this.total).append(this.bytes);
  }

  toPlain(): Plain {
    return { width: this.width, depth: this.depth, total: this.total, counters: Buffer.from(this.bytes.buffer) };
  }

  private cellOf(item: Slice, row: number): number {
    return row * this.width + (murmur32(item, row) % this.width);
  }
}

export function fits(width: number, depth: number): boolean {
  return width * depth * COUNTER_BYTES <= MAX_BYTES;
}

function isSound(width: number, depth: number, { length }: Slice): boolean {
  return length > 0 && length === width * depth * COUNTER_BYTES && fits(width, depth);
}

/** Infinite if a step on the way is too large for a double to hold exactly. */
function sumAt(cell: number, sources: readonly ArrayLike<number>[], weights: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < sources.length; i++) {
    sum += sources[i][cell] * weights[i];
    if (Math.abs(sum) > 2 ** 52) return Infinity;
  }
  return sum;
}

/** The total wraps around at 64 bits, as RedisBloom's does. */
function wrapped(total: bigint): Int64 {
  return toInt64(BigInt.asIntN(64, total)) as Int64;
}
