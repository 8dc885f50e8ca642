import { EventClass } from '../../store/events.ts';
import { type Resources, Value } from '../../store/value.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { type AddOutcome, Bloom } from './scalable-bloom.ts';

/** What RedisBloom counts for the bookkeeping of a filter and of each layer, which BF.INFO shows. */
const FILTER_BYTES = 32;
const LAYER_BYTES = 64;
/** What the objects of a filter and of each layer take here. */
const FILTER_OBJECT_BYTES = 100;
const LAYER_OBJECT_BYTES = 480;

/** A Bloom filter at a key. Its bits lie outside the arena, which would make the system back them all at once. */
export class BloomFilter extends Value {
  static readonly eventClass: EventClass = EventClass.module;
  declare readonly mutators: 'add' | 'overwrite';
  private accounted = 0;

  constructor(
    private readonly resources: Resources,
    readonly bloom: Bloom = new Bloom([], 0, false),
  ) {
    super();
    this.account(this.memoryUsage);
  }

  get type(): string {
    return 'MBbloom--';
  }

  get encoding(): string {
    return 'raw';
  }

  /** A filter that has been reserved stays, though it holds no item. */
  get isEmpty(): boolean {
    return this.bloom.layers.length === 0;
  }

  get memoryUsage(): number {
    return FILTER_OBJECT_BYTES + this.bloom.layers.length * LAYER_OBJECT_BYTES + this.bloom.byteLength;
  }

  get reportedSize(): number {
    return FILTER_BYTES + this.bloom.layers.length * LAYER_BYTES + this.bloom.byteLength;
  }

  add(item: Slice): AddOutcome {
    const layerCount = this.bloom.layers.length;
    const outcome = this.bloom.add(item);
    if (outcome === 'added') this.changes++;
    if (this.bloom.layers.length > layerCount) this.account(this.memoryUsage);
    return outcome;
  }

  /** Puts bytes from a dump in the place of some of the filter's own. */
  overwrite(own: Slice, bytes: Slice): void {
    bytes.copyTo(own.buffer, own.start);
    this.changes++;
  }

  clone(): BloomFilter {
    return new BloomFilter(this.resources, this.bloom.clone());
  }

  dispose(): void {
    this.account(0);
  }

  private account(bytes: number): void {
    this.resources.arena.account(bytes - this.accounted);
    this.accounted = bytes;
  }
}
