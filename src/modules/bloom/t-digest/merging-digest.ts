/**
 * A t-digest that takes observations. They wait in a buffer, and are merged into the centroids when it is full, which
 * spreads the cost of sorting.
 *
 * A question needs them merged too. RedisBloom does that in place, so a read changes which observations are pooled
 * later, and a replica that saw no reads drifts from its primary. Here a read merges into a *preview*, and leaves the
 * digest as it was. The next write may `commit` the preview. It is a write, so it can tell the replicas to do likewise.
 */
import { Centroids, type Points } from './centroids.ts';

/** The centroids and the buffer live on the JavaScript heap. */
export const MAX_COMPRESSION = 1_000_000;

/** A mean, a weight and a rank, in arrays that grow by half. */
const CENTROID_BYTES = 36;
const BUFFERED_BYTES = 24;

/** How far merging has got, as TDIGEST.INFO shows it. */
export interface Progress {
  readonly merged: Centroids;
  readonly bufferedPoints: number;
  readonly bufferedWeight: number;
  readonly merges: number;
}

export class MergingDigest {
  private means: number[] = [];
  private weights: number[] = [];
  private bufferedWeight = 0;
  private preview: Centroids | undefined = undefined;
  /** Both are NaN while the digest is empty. */
  min: number;
  max: number;

  constructor(
    readonly compression: number,
    private merged: Centroids = new Centroids(),
    private merges = 0,
  ) {
    this.min = merged.means[0] ?? NaN;
    this.max = merged.means.at(-1) ?? NaN;
  }

  /** The number of centroids and buffered points for which RedisBloom has room. */
  get capacity(): number {
    return 6 * this.compression + 10;
  }

  get total(): number {
    return this.merged.total + this.bufferedWeight;
  }

  get byteLength(): number {
    return (this.merged.length + (this.preview?.length ?? 0)) * CENTROID_BYTES + this.means.length * BUFFERED_BYTES;
  }

  get hasPreview(): boolean {
    return this.preview !== undefined;
  }

  /** A preview counts as a merge, as it does in RedisBloom. */
  get progress(): Progress {
    const { merged, preview, bufferedWeight, merges } = this;
    if (preview === undefined) return { merged, bufferedPoints: this.means.length, bufferedWeight, merges };
    return { merged: preview, bufferedPoints: 0, bufferedWeight: 0, merges: merges + 1 };
  }

  /** The centroids with everything merged in, which are kept as the preview. */
  summarize(): Centroids {
    const centroids = this.peek();
    // A lone observation has nothing to be merged with, and stays in the buffer.
    if (this.means.length > 0 && this.total > 1) this.preview = centroids;
    return centroids;
  }

  /** As `summarize`, leaving no trace. */
  peek(): Centroids {
    if (this.means.length === 0) return this.merged;
    return this.preview ?? this.merged.mergedWith(this.sortedBuffer(), this.bufferedWeight, this.compression);
  }

  /** Merges the buffer for good. */
  commit(): void {
    this.summarize();
    if (this.preview === undefined) return;
    this.merged = this.preview;
    this.preview = undefined;
    this.means = [];
    this.weights = [];
    this.bufferedWeight = 0;
    this.merges++;
  }

  add(mean: number, weight: number): void {
    if (this.merged.length + this.means.length >= this.capacity - 1) this.commit();
    this.preview = undefined;
    if (!(mean >= this.min)) this.min = mean;
    if (!(mean <= this.max)) this.max = mean;
    this.means.push(mean);
    this.weights.push(weight);
    this.bufferedWeight += weight;
  }

  absorb({ means, weights }: Centroids): void {
    this.commit();
    for (let i = 0; i < means.length; i++) this.add(means[i], weights[i]);
  }

  clone(): MergingDigest {
    const copy = new MergingDigest(this.compression, this.merged, this.merges);
    for (let i = 0; i < this.means.length; i++) copy.add(this.means[i], this.weights[i]);
    return copy;
  }

  private sortedBuffer(): Points {
    const { means, weights } = this;
    // Unless digests were merged, every weight is one, and the means can take the native sort by themselves.
    if (this.bufferedWeight === means.length) return { means: new Float64Array(means).sort(), weights };
    const order = [...means.keys()].sort((a, b) => means[a] - means[b]);
    return { means: order.map((i) => means[i]), weights: order.map((i) => weights[i]) };
  }
}

/** Whether centroids from outside are finite, in order, and of whole weights that can be added exactly. */
export function isSound(compression: number, { means, weights, total }: Centroids): boolean {
  return (
    Number.isInteger(compression) &&
    compression >= 1 &&
    compression <= MAX_COMPRESSION &&
    means.every((mean, i) => Number.isFinite(mean) && (i === 0 || mean >= means[i - 1])) &&
    weights.every((weight) => Number.isInteger(weight) && weight > 0) &&
    Number.isSafeInteger(total)
  );
}
