/** The value type: a Bloom filter at a key. This class is all that the rest of the server knows of it. */
import { ModuleValue, type TaggedForm } from '../../../rdb/module-value.ts';
import type { Digest } from '../../../store/digest.ts';
import type { Plain } from '../../../store/plain.ts';
import type { Resources, ValueView } from '../../../store/value.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { bloomFromPlain, bloomToPlain } from './plain.ts';
import { loadBloom, saveBloom } from './rdb.ts';
import type { AddOutcome, Bloom, BloomView } from './scalable-bloom.ts';

/** What RedisBloom counts for the bookkeeping of a filter and of each layer, which BF.INFO shows. */
const FILTER_BYTES = 32;
const LAYER_BYTES = 64;
/** What the objects of a filter and of each layer take here. */
const FILTER_OBJECT_BYTES = 100;
const LAYER_OBJECT_BYTES = 480;

export interface BloomFilterView extends ValueView {
  readonly bloom: BloomView;
  readonly reportedSize: number;
}

/** Its bits lie outside the arena, where the system commits a page of them only when it is first written. */
export class BloomFilter extends ModuleValue {
  static readonly typeName = 'MBbloom--';
  static readonly rdb: TaggedForm<BloomFilter> = {
    version: 4,
    save: (writer, filter) => saveBloom(writer, filter.structure),
    load: (reader, resources) => new BloomFilter(resources, loadBloom(reader)),
  };

  declare readonly view: BloomFilterView;

  constructor(
    resources: Resources,
    private readonly structure: Bloom,
  ) {
    super(resources);
    this.account(this.memoryUsage);
  }

  static fromPlain(resources: Resources, plain: unknown): BloomFilter {
    return new BloomFilter(resources, bloomFromPlain(plain));
  }

  /** Read-only even during an update, since only the methods below count changes. */
  get bloom(): BloomView {
    return this.structure;
  }

  get memoryUsage(): number {
    return FILTER_OBJECT_BYTES + this.bloom.layers.length * LAYER_OBJECT_BYTES + this.bloom.byteLength;
  }

  get reportedSize(): number {
    return FILTER_BYTES + this.bloom.layers.length * LAYER_BYTES + this.bloom.byteLength;
  }

  add(item: Slice): AddOutcome {
    const layerCount = this.bloom.layers.length;
    const outcome = this.structure.add(item);
    if (outcome === 'added') this.changes++;
    if (this.bloom.layers.length > layerCount) this.account(this.memoryUsage);
    return outcome;
  }

  /** Replaces bits with those from a dump. They must fit in `bloom.restOfLayer(offset)`. */
  overwrite(offset: number, bytes: Slice): void {
    const { buffer, start } = this.bloom.restOfLayer(offset);
    bytes.copyTo(buffer, start);
    this.changes++;
  }

  clone(): BloomFilter {
    return new BloomFilter(this.resources, this.structure.clone());
  }

  digest(digest: Digest): void {
    for (const { bits } of this.structure.layers) digest.append(Slice.of(bits));
  }

  toPlain(): Plain {
    return bloomToPlain(this.structure);
  }
}
