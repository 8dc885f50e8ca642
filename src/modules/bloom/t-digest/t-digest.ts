/** The value type: a t-digest at a key. */
import { ModuleValue, type TaggedForm } from '../../../rdb/module-value.ts';
import type { Digest } from '../../../store/digest.ts';
import { asInteger, asItems, asNumber, asRecord, checkPlain, type Plain } from '../../../store/plain.ts';
import type { Resources, ValueView } from '../../../store/value.ts';
import { Centroids } from './centroids.ts';
import { isSound, MergingDigest } from './merging-digest.ts';
import { loadDigest, saveDigest } from './rdb.ts';

const OBJECT_BYTES = 900;

type Facts = Pick<MergingDigest, 'compression' | 'capacity' | 'total' | 'min' | 'max' | 'progress' | 'hasPreview'>;

export interface TDigestView extends ValueView {
  readonly facts: Readonly<Facts>;
  summarize(): Centroids;
}

export class TDigest extends ModuleValue {
  static readonly typeName = 'TDIS-TYPE';
  static readonly refusesCopy = true;
  static readonly rdb: TaggedForm<TDigest> = {
    version: 0,
    save(writer, value) {
      // What is saved is the preview, so the next write commits it, and stays in step with whoever loads this.
      value.summarize();
      saveDigest(writer, value.structure);
    },
    load: (reader, resources) => new TDigest(resources, loadDigest(reader)),
  };

  declare readonly view: TDigestView;

  constructor(
    resources: Resources,
    private structure: MergingDigest,
  ) {
    super(resources);
    this.account(this.memoryUsage);
  }

  /** The `compression`, and the `centroids` as `{ mean, weight }` in rising order. */
  static fromPlain(resources: Resources, plain: unknown): TDigest {
    const record = asRecord(plain, 'a t-digest', ['compression', 'centroids']);
    const compression = asInteger(record.compression, 'compression');
    const points = asItems(record.centroids, 'centroids').map((each) =>
      asRecord(each, 'a centroid', ['mean', 'weight']),
    );
    const centroids = new Centroids(
      points.map(({ mean }) => asNumber(mean, 'mean')),
      points.map(({ weight }) => asInteger(weight, 'weight')),
    );
    const structure = new MergingDigest(compression, centroids);
    const isUsable = isSound(compression, centroids) && centroids.length <= structure.capacity;
    checkPlain(isUsable, 'a t-digest', 'in rising order, and within the limits');
    return new TDigest(resources, structure);
  }

  get facts(): Readonly<Facts> {
    return this.structure;
  }

  get memoryUsage(): number {
    return OBJECT_BYTES + this.structure.byteLength;
  }

  override get heapBytes(): number {
    return this.structure.byteLength;
  }

  /** No change to the content, though the preview takes memory. */
  summarize(): Centroids {
    const centroids = this.structure.summarize();
    this.account(this.memoryUsage);
    return centroids;
  }

  commit(): void {
    this.structure.commit();
    this.noteChange();
  }

  add(values: readonly number[]): void {
    for (const value of values) this.structure.add(value, 1);
    this.noteChange();
  }

  reset(): void {
    this.structure = new MergingDigest(this.structure.compression);
    this.noteChange();
  }

  clone(): TDigest {
    return new TDigest(this.resources, this.structure.clone());
  }

  digest(digest: Digest): void {
    const { means, weights } = this.structure.peek();
    digest.append(this.structure.compression).append(means.join()).append(weights.join());
  }

  toPlain(): Plain {
    const { means, weights } = this.structure.peek();
    return { compression: this.facts.compression, centroids: means.map((mean, i) => ({ mean, weight: weights[i] })) };
  }

  private noteChange(): void {
    this.changes++;
    this.account(this.memoryUsage);
  }
}
