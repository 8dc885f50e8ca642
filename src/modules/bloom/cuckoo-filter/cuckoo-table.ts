/** One table of a cuckoo filter: a power of two of buckets, each a few bytes, and each byte a fingerprint or free. */

const FREE = 0;
const NOWHERE = -1;
/** Spreads a fingerprint's eight bits over a whole bucket number. */
const SPREAD = 0x5bd1e995;

/** A `home` is any number whose low bits name one of a fingerprint's two buckets. */
export class CuckooTable {
  private readonly mask: number;

  constructor(
    readonly slots: Buffer,
    private readonly bucketSize: number,
  ) {
    this.mask = slots.length / bucketSize - 1;
  }

  has(fingerprint: number, home: number): boolean {
    return this.find(fingerprint, fingerprint, home) !== NOWHERE;
  }

  /** As in RedisBloom, a bucket that is both of the fingerprint's two is counted twice. */
  count(fingerprint: number, home: number): number {
    const { slots, bucketSize } = this;
    const first = this.startOf(home);
    const second = this.startOf(otherHome(fingerprint, home));
    let count = 0;
    for (let i = 0; i < bucketSize; i++) {
      if (slots[first + i] === fingerprint) count++;
      if (slots[second + i] === fingerprint) count++;
    }
    return count;
  }

  /** Takes a free slot in either bucket, if there is one. */
  place(fingerprint: number, home: number): boolean {
    return this.fill(this.find(FREE, fingerprint, home), fingerprint);
  }

  remove(fingerprint: number, home: number): boolean {
    return this.fill(this.find(fingerprint, fingerprint, home), FREE);
  }

  /**
   * Takes an occupied slot, sends its fingerprint to its other bucket, and so on until one finds room. The victims
   * are each slot of a bucket in turn, so no chance is involved. If the kicks run out, all are undone.
   */
  displace(fingerprint: number, home: number, maxKicks: number): boolean {
    const kicked: number[] = [];
    let homeless = fingerprint;
    for (let bucket = home; kicked.length < maxKicks; ) {
      const slot = this.startOf(bucket) + (kicked.length % this.bucketSize);
      kicked.push(slot);
      homeless = this.exchange(slot, homeless);
      bucket = otherHome(homeless, bucket);
      if (this.fill(this.findInBucket(FREE, bucket), homeless)) return true;
    }
    for (const slot of kicked.reverse()) homeless = this.exchange(slot, homeless);
    return false;
  }

  /** Moves what fits into tables that are no larger than this one, and says whether that was everything. */
  drainInto(tables: readonly CuckooTable[]): boolean {
    const { slots, bucketSize } = this;
    let isDrained = true;
    for (let slot = 0; slot < slots.length; slot++) {
      if (slots[slot] === FREE) continue;
      if (tables.some((table) => table.place(slots[slot], Math.floor(slot / bucketSize)))) slots[slot] = FREE;
      else isDrained = false;
    }
    return isDrained;
  }

  /** The first slot that holds `content`, in the two buckets of a fingerprint. */
  private find(content: number, fingerprint: number, home: number): number {
    const slot = this.findInBucket(content, home);
    return slot === NOWHERE ? this.findInBucket(content, otherHome(fingerprint, home)) : slot;
  }

  private findInBucket(content: number, home: number): number {
    const start = this.startOf(home);
    for (let slot = start; slot < start + this.bucketSize; slot++) if (this.slots[slot] === content) return slot;
    return NOWHERE;
  }

  private startOf(home: number): number {
    return (home & this.mask) * this.bucketSize;
  }

  private fill(slot: number, content: number): boolean {
    if (slot !== NOWHERE) this.slots[slot] = content;
    return slot !== NOWHERE;
  }

  private exchange(slot: number, fingerprint: number): number {
    const old = this.slots[slot];
    this.slots[slot] = fingerprint;
    return old;
  }
}

/** Its own inverse: it leads from either bucket to the other. */
function otherHome(fingerprint: number, home: number): number {
  return home ^ Math.imul(fingerprint, SPREAD);
}
