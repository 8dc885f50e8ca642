/** The value type: the k most frequent items of a stream. A HeavyKeeper counts, and a heap remembers who leads. */
import { ModuleValue, type TaggedForm } from '../../../rdb/module-value.ts';
import type { Digest } from '../../../store/digest.ts';
import {
  asBytes,
  asInteger,
  asItems,
  asNumber,
  asRecord,
  checkPlain,
  type Plain,
  plainBytes,
} from '../../../store/plain.ts';
import type { Resources, ValueView } from '../../../store/value.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { MAX_COUNTER } from '../limits.ts';
import { HeavyKeeper, type KeeperShape } from './heavy-keeper.ts';
import { Leaders, type Standing } from './leaders.ts';
import { isSound, loadTopK, saveTopK, type TopKParts } from './rdb.ts';

const OBJECT_BYTES = 500;

export interface TopKView extends ValueView {
  readonly k: number;
  readonly shape: KeeperShape;
  has(item: Slice): boolean;
  estimate(item: Slice): number;
  ranking(): readonly Standing[];
}

export class TopK extends ModuleValue {
  static readonly typeName = 'TopK-TYPE';
  static readonly refusesCopy = true;
  static readonly rdb: TaggedForm<TopK> = {
    version: 0,
    save: (writer, { keeper, leaders }) => saveTopK(writer, { keeper, leaders }),
    load: (reader, resources) => new TopK(resources, loadTopK(reader)),
  };

  declare readonly view: TopKView;
  private readonly keeper: HeavyKeeper;
  private readonly leaders: Leaders;

  constructor(resources: Resources, { keeper, leaders }: TopKParts) {
    super(resources);
    this.keeper = keeper;
    this.leaders = leaders;
    this.account(this.memoryUsage);
  }

  static create(resources: Resources, k: number, shape: KeeperShape): TopK {
    return new TopK(resources, { keeper: new HeavyKeeper(shape, resources.random.int32()), leaders: new Leaders(k) });
  }

  /** The shape, the generator's `seed`, the bytes of the `buckets`, and the `heap`: k times `{ item, count }` or null. */
  static fromPlain(resources: Resources, plain: unknown): TopK {
    const record = asRecord(plain, 'a Top-K', ['width', 'depth', 'decay', 'seed', 'buckets', 'heap']);
    const shape = {
      width: asInteger(record.width, 'width'),
      depth: asInteger(record.depth, 'depth'),
      decay: asNumber(record.decay, 'decay'),
    };
    const seed = asInteger(record.seed, 'seed', 0, MAX_COUNTER) | 0;
    const buckets = asBytes(record.buckets, 'buckets');
    const standings = asItems(record.heap, 'heap').map(standingFromPlain);
    checkPlain(isSound(standings.length, shape, buckets), 'a Top-K', 'consistent, and within the limits');
    const leaders = new Leaders(standings.length, standings);
    return new TopK(resources, { keeper: new HeavyKeeper(shape, seed, buckets), leaders });
  }

  get k(): number {
    return this.leaders.k;
  }

  get shape(): KeeperShape {
    return this.keeper.shape;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.keeper.byteLength + this.leaders.byteLength;
  }

  override get heapBytes(): number {
    return this.leaders.byteLength;
  }

  has(item: Slice): boolean {
    return this.leaders.has(item.toString());
  }

  /** As in RedisBloom, a leader whose buckets have all decayed below the heap's threshold counts zero. */
  estimate(item: Slice): number {
    const estimate = this.keeper.estimate(item);
    return estimate < this.leaders.threshold && this.has(item) ? 0 : estimate;
  }

  ranking(): readonly Standing[] {
    return this.leaders.ranking();
  }

  /** Returns the leader that the item expels, as a byte string. */
  increase(item: Slice, increment: number): string | undefined {
    const estimate = this.keeper.increase(item, increment);
    this.changes++;
    if (estimate < this.leaders.threshold) return undefined;
    const expelled = this.leaders.admit(item.toString(), estimate);
    this.account(this.memoryUsage);
    return expelled;
  }

  clone(): TopK {
    const { shape, seed, bytes } = this.keeper;
    const leaders = new Leaders(this.k, this.leaders.standings);
    return new TopK(this.resources, { keeper: new HeavyKeeper(shape, seed, bytes), leaders });
  }

  digest(digest: Digest): void {
    digest.append(`${this.shape.width} ${this.shape.decay}`).append(this.keeper.bytes);
    for (const { item = '', count } of this.leaders.standings) digest.append(`${count} ${item}`);
  }

  toPlain(): Plain {
    const { shape, seed, bytes } = this.keeper;
    const heap = this.leaders.standings.map(({ item, count }) =>
      item === undefined ? null : { item: plainBytes(item), count },
    );
    return { ...shape, seed: seed >>> 0, buckets: Buffer.from(bytes.buffer), heap };
  }
}

function standingFromPlain(plain: unknown): Standing {
  if (plain === null) return { item: undefined, count: 0 };
  const { item, count } = asRecord(plain, 'a place in the heap', ['item', 'count']);
  return { item: asBytes(item, 'item').toString(), count: asInteger(count, 'count', 0, MAX_COUNTER) };
}
