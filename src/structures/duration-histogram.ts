/**
 * A log-linear histogram, like the HdrHistogram that Redis uses. Buckets widen as the durations grow, so a small,
 * fixed array gives every percentile to within 3%.
 *
 * A duration in nanoseconds is read like a floating-point number: the position of its highest bit
 * picks a row, and the five bits after that pick a bucket in the row. Recording is a few integer operations.
 */
const FINE_BITS = 5;
const ROW = 1 << FINE_BITS;
/** Anything shorter or longer counts as this. */
const SHORTEST_NS = 1000;
const LONGEST_NS = 1_000_000_000;

function bucketOf(nanoseconds: number): number {
  const shift = 31 - FINE_BITS - Math.clz32(nanoseconds);
  return shift * ROW + (nanoseconds >> shift);
}

/** The longest duration that falls in the bucket. */
function topOf(bucket: number): number {
  return ((bucket % ROW) + ROW + 1) * 2 ** (Math.floor(bucket / ROW) - 1) - 1;
}

export class DurationHistogram {
  private readonly counts = new Float64Array(bucketOf(LONGEST_NS) + 1);

  record(nanoseconds: number): void {
    const clamped = nanoseconds < SHORTEST_NS ? SHORTEST_NS : nanoseconds > LONGEST_NS ? LONGEST_NS : nanoseconds | 0;
    this.counts[bucketOf(clamped)]++;
  }

  /** How many durations were shorter than `nanoseconds`, which is exact for a power of two. */
  countBelow(nanoseconds: number): number {
    const end = nanoseconds > LONGEST_NS ? this.counts.length : bucketOf(nanoseconds);
    return this.counts.subarray(0, end).reduce((sum, count) => sum + count, 0);
  }

  /** The duration that `percent` of those recorded do not exceed. */
  percentile(percent: number): number {
    let left = Math.max(1, Math.round((percent / 100) * this.countBelow(Infinity)));
    for (const [bucket, count] of this.counts.entries()) {
      left -= count;
      if (left <= 0) return topOf(bucket);
    }
    return 0;
  }
}
