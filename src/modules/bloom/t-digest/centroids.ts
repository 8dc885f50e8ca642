/**
 * A t-digest: the distribution of any number of observations in a few hundred numbers, and most exact at the extremes,
 * where the 99.9th percentile is (Dunning and Ertl, "Computing Extremely Accurate Quantiles Using t-Digests").
 *
 * Neighbouring observations are pooled into a *centroid*, which keeps only their mean and their number, its *weight*.
 * A centroid at quantile q may weigh in proportion to q(1 - q): thousands of observations near the median, a handful in
 * the tails, and exactly one at each end. The *compression* scales that bound, and so the number of centroids.
 *
 * To answer, picture the observations in order on an axis of ranks. A centroid of one covers its own unit of the axis.
 * A heavier one is only known to pass through its mean at its middle. Between these anchors, the curve from ranks to
 * values is taken to be straight. A quantile reads the curve one way, and the CDF the other.
 *
 *     value            ___ one                   weights 1, 4, 1:
 *                    /                           flat from rank 0 to 1, through the mean of four at rank 3,
 *                 o  four                        and flat from 5 to 6
 *       one ___ /
 *           0  1   3   5  6   rank
 */

/** Points in the order of their means. */
export interface Points {
  readonly means: ArrayLike<number>;
  readonly weights: ArrayLike<number>;
}

/** Never changed once it is built, so it can be shared. */
export class Centroids {
  /** The weight before each centroid, and lastly the total. */
  private readonly ranks: number[] = [0];

  constructor(
    readonly means: readonly number[] = [],
    readonly weights: readonly number[] = [],
  ) {
    for (let i = 0; i < weights.length; i++) this.ranks.push(this.ranks[i] + weights[i]);
  }

  get length(): number {
    return this.means.length;
  }

  get total(): number {
    return this.ranks[this.length];
  }

  /** Takes these and the new points in order, and pools each with the centroid before it while the bound allows. */
  mergedWith(points: Points, addedWeight: number, compression: number): Centroids {
    const total = this.total + addedWeight;
    const scale = compression / (2 * Math.PI * total * Math.log(total));
    const bound = (rank: number): number => (rank / total) * (1 - rank / total);
    const means: number[] = [];
    const weights: number[] = [];
    let before = 0;
    for (let old = 0, fresh = 0, last = -1; old < this.length || fresh < points.means.length; ) {
      const isOld = fresh === points.means.length || (old < this.length && this.means[old] <= points.means[fresh]);
      const mean = isOld ? this.means[old] : points.means[fresh];
      const weight = isOld ? this.weights[old++] : points.weights[fresh++];
      const pooled = last < 0 ? Infinity : weights[last] + weight;
      if (last >= 0 && pooled * scale <= Math.min(bound(before), bound(before + pooled))) {
        means[last] = towards(means[last], mean, weight, pooled);
        weights[last] = pooled;
      } else {
        if (last >= 0) before += weights[last];
        means.push(mean);
        last = weights.push(weight) - 1;
      }
    }
    return new Centroids(means, weights);
  }

  /** The value below which this share of the observations lies. NaN if there are none. */
  quantile(share: number): number {
    const { means, length } = this;
    if (length === 0) return NaN;
    const rank = share * this.total;
    const next = firstWhere(length, (i) => this.anchorStart(i) > rank);
    if (next === 0) return means[0];
    if (next === length) return means[length - 1];
    const pastLeft = rank - this.anchorEnd(next - 1);
    if (pastLeft < 0) return means[next - 1];
    const toRight = this.anchorStart(next) - rank;
    const value = (means[next - 1] * toRight + means[next] * pastLeft) / (toRight + pastLeft);
    if (!Number.isFinite(value)) return towards(means[next - 1], means[next], pastLeft, toRight + pastLeft);
    return Math.max(means[next - 1], Math.min(value, means[next]));
  }

  /** The share of the observations that lie below the value, with half of those equal to it. NaN if there are none. */
  cdf(value: number): number {
    const { means, ranks, length, total } = this;
    if (length === 0) return NaN;
    const first = firstWhere(length, (i) => means[i] >= value);
    if (first === length) return 1;
    if (means[first] === value) {
      // The other formula gives the same but for the last bit, which would then differ from RedisBloom's.
      if (first === length - 1) return 1 - this.weights[first] / 2 / total;
      return (ranks[first] + ranks[firstWhere(length, (i) => means[i] > value)]) / 2 / total;
    }
    if (first === 0) return 0;
    const from = this.anchorEnd(first - 1);
    const span = this.anchorStart(first) - from;
    // Scaling by a power of two changes no digit, and keeps the largest doubles from overflowing.
    const unit = Math.max(-means[first - 1], means[first]) > 2 ** 900 ? 2 ** 64 : 1;
    const left = means[first - 1] / unit;
    return (from + (span * (value / unit - left)) / (means[first] / unit - left)) / total;
  }

  /** The mean of the observations between two quantiles, widened to whole ranks. NaN if there are none. */
  trimmedMean(low: number, high: number): number {
    const { means, ranks } = this;
    const from = Math.floor(this.total * low);
    const to = Math.ceil(this.total * high);
    let sum = 0;
    for (let i = 0; i < this.length && ranks[i] < to; i++) {
      sum += means[i] * Math.max(Math.min(ranks[i + 1], to) - Math.max(ranks[i], from), 0);
    }
    return sum / (to - from);
  }

  private anchorStart(index: number): number {
    return this.ranks[index] + (this.weights[index] === 1 ? 0 : this.weights[index] / 2);
  }

  private anchorEnd(index: number): number {
    return this.anchorStart(index) + (this.weights[index] === 1 ? 1 : 0);
  }
}

/** `part` in `whole` of the way up from one value to another, also where their distance is too large for a double. */
function towards(from: number, to: number, part: number, whole: number): number {
  const step = ((to - from) * part) / whole;
  const value = Number.isFinite(step) ? from + step : from * (1 - part / whole) + to * (part / whole);
  return Math.max(from, Math.min(value, to));
}

/** A binary search for where `holds` turns true. */
function firstWhere(length: number, holds: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
