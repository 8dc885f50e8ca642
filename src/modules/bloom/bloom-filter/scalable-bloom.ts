/**
 * A scalable Bloom filter: a set that may wrongly say yes but never wrongly says no, in about ten bits an item.
 *
 * An item sets a few bits of an array, chosen by its hash. If any of its bits is clear, it was certainly never added.
 * For an error rate p, the best array has -ln(p) / ln(2)^2 bits an item, and ends up half full. The positions are
 * a, a + b, a + 2b and so on, so two hashes do for any number of them (Kirsch and Mitzenmacher).
 *
 * An array cannot grow, since the items are gone. So when a *layer* has taken its capacity a new one is put on top,
 * and a lookup asks them all. Each has half the error rate of the one before, and the first has half the rate asked
 * for, so however many there are their sum stays below it (Almeida and others, "Scalable Bloom Filters").
 *
 * Hashes, sizes and bit order are RedisBloom's, so that a filter can move between the two.
 */

import type { Slice } from '../../../util/bytes/slice.ts';
import type { DeepReadonly } from '../../../util/deep-readonly.ts';
import { type Halves, murmur64, remainder } from '../../../util/hashes/murmur64.ts';
import { restOfArray } from '../chunks.ts';
import { MAX_BYTES } from '../limits.ts';

/** Halving an error rate this often leaves nothing of a double, so no filter has more layers, or a layer more probes. */
export const MAX_HALVINGS = 1076;

const MAX_EXPANSION = 2 ** 32 - 1;
const HASH_SEED: Halves = { high: 0xc6a4a793 | 0, low: 0x5bd1e995 };
// Cut to RedisBloom's fifteen digits: what is computed from them is stored, and checked when it is loaded.
const LN2 = Number(Math.LN2.toPrecision(15));
const LN2_SQUARED = Number((Math.LN2 ** 2).toPrecision(15));

export interface LayerShape {
  readonly capacity: number;
  readonly errorRate: number;
  readonly bitsPerItem: number;
  /** How many bits an item sets. */
  readonly probes: number;
  readonly byteLength: number;
}

/** A layer as it comes from outside, not yet checked. Without `bits`, all are clear. */
export interface StoredLayer extends LayerShape {
  readonly count: number;
  readonly bits?: Slice;
}

export class Layer {
  constructor(
    readonly shape: LayerShape,
    public count = 0,
    /** The system commits zeroed pages only when they are written, so a large empty layer costs next to nothing. */
    readonly bits: Buffer = Buffer.alloc(shape.byteLength),
  ) {}

  has(hash: ItemHash): boolean {
    return this.probe(hash, false);
  }

  /** Says whether the item was new. */
  add(hash: ItemHash): boolean {
    const isNew = !this.probe(hash, true);
    if (isNew) this.count++;
    return isNew;
  }

  /** Says whether all of the item's bits were set. The positions wrap around at 2^64, as C's integers do. */
  private probe({ first, stride }: ItemHash, setsBits: boolean): boolean {
    const { bits } = this;
    let { high, low } = first;
    let wereAllSet = true;
    for (let left = this.shape.probes; left > 0; left--) {
      const bit = remainder({ high, low }, bits.length * 8);
      const mask = 1 << (bit & 7);
      if ((bits[bit >>> 3] & mask) === 0) {
        if (!setsBits) return false;
        bits[bit >>> 3] |= mask;
        wereAllSet = false;
      }
      low = (low + stride.low) | 0;
      high = (high + stride.high + (low >>> 0 < stride.low >>> 0 ? 1 : 0)) | 0;
    }
    return wereAllSet;
  }
}

export type AddOutcome = 'added' | 'present' | 'full' | 'too large';

export interface BloomView extends DeepReadonly<Bloom> {
  has(item: Slice): boolean;
  restOfLayer(offset: number): Slice;
}

export class Bloom {
  constructor(
    /** The oldest first. There is always one. */
    readonly layers: Layer[],
    /** How many times the capacity of the last layer a new one gets. */
    readonly expansion: number,
    readonly scales: boolean,
  ) {}

  /** Undefined if it would be too large. */
  static create(capacity: number, errorRate: number, expansion: number, scales: boolean): Bloom | undefined {
    const shape = shapeFor(capacity, scales ? errorRate / 2 : errorRate);
    return shape.byteLength <= MAX_BYTES ? new Bloom([new Layer(shape)], expansion, scales) : undefined;
  }

  /** Checks all that was declared before it allocates anything. Undefined if the filter is unsound or too large. */
  static restore(stored: readonly StoredLayer[], expansion: number, scales: boolean): Bloom | undefined {
    const total = (field: 'count' | 'capacity' | 'byteLength'): number =>
      stored.reduce((sum, each) => sum + each[field], 0);
    const isSound =
      (expansion > 0 || !scales) &&
      expansion <= MAX_EXPANSION &&
      stored.length > 0 &&
      stored.length <= MAX_HALVINGS &&
      stored.every(isSoundShape) &&
      Number.isSafeInteger(total('count') + total('capacity')) &&
      total('byteLength') <= MAX_BYTES;
    if (!isSound) return undefined;
    const layers = stored.map(({ count, bits, ...shape }) => {
      const layer = new Layer(shape, count);
      bits?.view().copy(layer.bits);
      return layer;
    });
    return new Bloom(layers, expansion, scales);
  }

  /** The items added, less those that were false positives at the time. */
  get count(): number {
    return this.layers.reduce((sum, layer) => sum + layer.count, 0);
  }

  get capacity(): number {
    return this.layers.reduce((sum, layer) => sum + layer.shape.capacity, 0);
  }

  get byteLength(): number {
    return this.layers.reduce((sum, layer) => sum + layer.bits.length, 0);
  }

  has(item: Slice): boolean {
    return this.isInLayers(hashOf(item), this.layers.length);
  }

  /** Taking the layers' bytes end to end, those from `offset` to the end of its layer. None if it is in no layer. */
  restOfLayer(offset: number): Slice {
    return restOfArray(
      this.layers.map(({ bits }) => bits),
      offset,
    );
  }

  add(item: Slice): AddOutcome {
    const hash = hashOf(item);
    const { layers } = this;
    const { count, shape } = layers[layers.length - 1];
    const isFull = count >= shape.capacity;
    // A layer with room is asked as the item is added to it, in one pass.
    if (this.isInLayers(hash, isFull ? layers.length : layers.length - 1)) return 'present';
    if (isFull) {
      if (!this.scales) return 'full';
      const next = shapeFor(shape.capacity * this.expansion, shape.errorRate / 2);
      if (this.byteLength + next.byteLength > MAX_BYTES || layers.length === MAX_HALVINGS) return 'too large';
      layers.push(new Layer(next));
    }
    return layers[layers.length - 1].add(hash) ? 'added' : 'present';
  }

  clone(): Bloom {
    const layers = this.layers.map(({ shape, count, bits }) => new Layer(shape, count, Buffer.from(bits)));
    return new Bloom(layers, this.expansion, this.scales);
  }

  private isInLayers(hash: ItemHash, layerCount: number): boolean {
    // The newest layer is the largest, so it is the likeliest to hold the item.
    for (let i = layerCount - 1; i >= 0; i--) if (this.layers[i].has(hash)) return true;
    return false;
  }
}

/** Whether a shape that came from outside is one that can be used without harm. */
function isSoundShape({ capacity, errorRate, bitsPerItem, probes, byteLength }: LayerShape): boolean {
  if (!(errorRate > 0 && errorRate < 1) || !Number.isSafeInteger(capacity) || capacity < 1) return false;
  if (probes < 1 || probes > MAX_HALVINGS || probes !== probesFor(bitsPerItem)) return false;
  return Number.isInteger(byteLength) && byteLength > 0 && byteLength <= MAX_BYTES;
}

interface ItemHash {
  readonly first: Halves;
  readonly stride: Halves;
}

function hashOf(item: Slice): ItemHash {
  const first = murmur64(item, HASH_SEED);
  return { first, stride: murmur64(item, first) };
}

/** The array is a whole number of 64-bit words. An error rate of zero asks for an infinite one. */
function shapeFor(capacity: number, errorRate: number): LayerShape {
  const bitsPerItem = -Math.log(errorRate) / LN2_SQUARED;
  const bits = Math.max(Math.floor(capacity * bitsPerItem), 1);
  return { capacity, errorRate, bitsPerItem, probes: probesFor(bitsPerItem), byteLength: Math.ceil(bits / 64) * 8 };
}

function probesFor(bitsPerItem: number): number {
  return Math.ceil(LN2 * bitsPerItem);
}
