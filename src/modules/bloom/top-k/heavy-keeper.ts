/**
 * HeavyKeeper: counts the frequent items of a stream well by counting the rare ones badly (Gong and others,
 * "HeavyKeeper: An Accurate Algorithm for Finding Top-k Elephant Flows").
 *
 * As in a count-min sketch, an item has one bucket in each of a few rows. But a bucket counts for a single item, whose
 * fingerprint it holds. Any other item that lands there attacks it: with a probability of decay^count the count drops
 * by one, and at zero the attacker takes the bucket. A rare item is soon driven out, while a count of a hundred is all
 * but safe. Counts only err downwards, so the highest of an item's buckets is its estimate.
 *
 * A replica must toss the same coins as its primary. So they come from a generator inside the structure, which the
 * server's `Random` seeds once, and which is saved with the buckets. Hashes and layout are RedisBloom's.
 */
import { Slice } from '../../../util/bytes/slice.ts';
import { murmur32 } from '../../../util/hashes/murmur32.ts';
import { MAX_COUNTER } from '../limits.ts';

/** A bucket is two 32-bit words. */
const FINGERPRINT = 0;
const COUNT = 1;
const BUCKET_WORDS = 2;
export const BUCKET_BYTES = BUCKET_WORDS * Uint32Array.BYTES_PER_ELEMENT;

const FINGERPRINT_SEED = 1919;

export interface KeeperShape {
  readonly width: number;
  readonly depth: number;
  readonly decay: number;
}

export class HeavyKeeper {
  private readonly words: Uint32Array;
  /** `Math.exp` of a multiple of this is several times quicker than a power of the decay. */
  private readonly logDecay: number;

  constructor(
    readonly shape: KeeperShape,
    /** The whole state of the generator, a signed 32-bit integer. */
    public seed: number,
    content?: Slice,
  ) {
    this.words = new Uint32Array(shape.width * shape.depth * BUCKET_WORDS);
    this.logDecay = Math.log(shape.decay);
    content?.copyTo(this.bytes.buffer, 0);
  }

  get byteLength(): number {
    return this.words.byteLength;
  }

  get bytes(): Slice {
    return Slice.of(Buffer.from(this.words.buffer));
  }

  estimate(item: Slice): number {
    const fingerprint = fingerprintOf(item);
    let highest = 0;
    for (let row = 0; row < this.shape.depth; row++) {
      const bucket = this.bucketOf(item, row);
      if (this.words[bucket + FINGERPRINT] === fingerprint) highest = Math.max(highest, this.words[bucket + COUNT]);
    }
    return highest;
  }

  /** Returns the new estimate. */
  increase(item: Slice, increment: number): number {
    const { words } = this;
    const fingerprint = fingerprintOf(item);
    let highest = 0;
    for (let row = 0; row < this.shape.depth; row++) {
      const bucket = this.bucketOf(item, row);
      const isContested = words[bucket + COUNT] > 0 && words[bucket + FINGERPRINT] !== fingerprint;
      const gain = isContested ? this.attack(bucket, increment) : increment;
      if (isContested && gain === 0) continue;
      words[bucket + FINGERPRINT] = fingerprint;
      words[bucket + COUNT] = Math.min(words[bucket + COUNT] + gain, MAX_COUNTER);
      highest = Math.max(highest, words[bucket + COUNT]);
    }
    return highest;
  }

  /**
   * Each occurrence is one attack. Returns how many are left when the count reaches zero, the last attacker among
   * them, or zero if the bucket holds. The misses before a hit are geometrically distributed, so one draw skips them.
   */
  private attack(bucket: number, occurrences: number): number {
    const { words } = this;
    for (let left = occurrences; left > 0; left--) {
      const probability = Math.exp(words[bucket + COUNT] * this.logDecay);
      const draw = this.nextFraction();
      if (draw >= probability) {
        if (left === 1) break;
        left -= Math.floor(Math.log1p(-draw) / Math.log1p(-probability));
        if (left <= 0) break;
      }
      if (--words[bucket + COUNT] === 0) return left;
    }
    return 0;
  }

  /** Strictly between 0 and 1. This is SplitMix in 32 bits: a counter with a large odd step, then scrambled. */
  private nextFraction(): number {
    this.seed = (this.seed + 0x9e3779b9) | 0;
    let bits = Math.imul(this.seed ^ (this.seed >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }

  private bucketOf(item: Slice, row: number): number {
    const { width } = this.shape;
    return (row * width + (murmur32(item, row) % width)) * BUCKET_WORDS;
  }
}

export function fingerprintOf(item: Slice): number {
  return murmur32(item, FINGERPRINT_SEED);
}
