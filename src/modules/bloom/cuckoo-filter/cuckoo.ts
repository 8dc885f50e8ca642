/**
 * A cuckoo filter: like a Bloom filter it may wrongly say yes but never wrongly says no, and it can also forget an item
 * (Fan, Andersen, Kaminsky and Mitzenmacher, "Cuckoo Filter: Practically Better Than Bloom").
 *
 * Of each item it keeps a *fingerprint*, one byte of its hash, in one of two buckets. A lookup reads those two, and is
 * fooled when another item has left the same byte there. Deleting clears the byte, so deleting what was never added
 * may take another item's.
 *
 * When both buckets are full, the newcomer pushes a fingerprint out of the nest, as a cuckoo chick does, and that one
 * goes to its own other bucket. Its item is long gone, so the other bucket has to follow from what is at hand: it is
 * this bucket XOR a hash of the fingerprint. That is *partial-key cuckoo hashing*.
 *
 * For the same reason a table cannot be rehashed into a larger one. When the kicks find no room, a new table is put on
 * top, and a lookup asks them all. The other direction works, since a smaller table only needs fewer of a bucket
 * number's bits. So after enough deletions, *compaction* moves fingerprints down, and frees the tables that it empties.
 *
 * Hashes, sizes and the order of kicks are RedisBloom's, so that a filter can move between the two.
 */
import type { Slice } from '../../../util/bytes/slice.ts';
import { type Halves, murmur64, remainder } from '../../../util/hashes/murmur64.ts';
import { restOfArray } from '../chunks.ts';
import { MAX_BUCKET_SIZE, MAX_BYTES, MAX_EXPANSION, MAX_KICKS } from '../limits.ts';
import { CuckooTable } from './cuckoo-table.ts';

export const MAX_TABLES = 65535;
const HASH_SEED: Halves = { high: 0, low: 0 };
/** Compaction starts when the deletions since the last one pass this share of the items. */
const DELETED_SHARE = 0.1;

export interface CuckooShape {
  /** In the first table. */
  readonly buckets: number;
  readonly bucketSize: number;
  readonly maxKicks: number;
  /** How many times the buckets of the last table a new one gets. With zero, there is no new one. */
  readonly expansion: number;
}

/** All of a filter but its fingerprints. */
export interface CuckooHeader {
  readonly shape: CuckooShape;
  readonly tableCount: number;
  readonly itemCount: number;
  /** Since the last compaction. */
  readonly deletions: number;
}

export type InsertOutcome = 'added' | 'full' | 'too large';

export interface CuckooView extends CuckooHeader {
  readonly byteLength: number;
  has(item: Slice): boolean;
  count(item: Slice): number;
  restOfTable(offset: number): Slice;
}

export class Cuckoo implements CuckooView {
  byteLength = 0;
  /** The oldest first. There is always one. */
  private readonly tables: CuckooTable[] = [];

  private constructor(
    readonly shape: CuckooShape,
    public itemCount: number,
    public deletions: number,
  ) {}

  /** Undefined if it would be too large. */
  static create(capacity: number, bucketSize: number, maxKicks: number, expansion: number): Cuckoo | undefined {
    const buckets = roundUpToPowerOfTwo(Math.floor(capacity / bucketSize));
    const shape = { buckets, bucketSize, maxKicks, expansion: roundUpToPowerOfTwo(expansion) };
    return Cuckoo.restore({ shape, tableCount: 1, itemCount: 0, deletions: 0 });
  }

  /** Without `contents`, all slots are free. Undefined, before anything is allocated, if it is unsound or too large. */
  static restore(header: CuckooHeader, contents: readonly Slice[] = []): Cuckoo | undefined {
    if (!isSound(header)) return undefined;
    const { shape, tableCount, itemCount, deletions } = header;
    if (contents.some(({ length }, i) => length !== tableBytes(shape, i))) return undefined;
    const cuckoo = new Cuckoo(shape, itemCount, deletions);
    for (let i = 0; i < tableCount; i++) {
      const { slots } = cuckoo.addTable();
      contents[i]?.view().copy(slots);
    }
    return cuckoo;
  }

  get tableCount(): number {
    return this.tables.length;
  }

  get arrays(): Buffer[] {
    return this.tables.map(({ slots }) => slots);
  }

  restOfTable(offset: number): Slice {
    return restOfArray(this.arrays, offset);
  }

  has(item: Slice): boolean {
    const hash = murmur64(item, HASH_SEED);
    const fingerprint = fingerprintOf(hash);
    for (const table of this.tables) if (table.has(fingerprint, hash.low)) return true;
    return false;
  }

  count(item: Slice): number {
    const hash = murmur64(item, HASH_SEED);
    const fingerprint = fingerprintOf(hash);
    return this.tables.reduce((sum, table) => sum + table.count(fingerprint, hash.low), 0);
  }

  /** An item that is there already is added once more. */
  insert(item: Slice): InsertOutcome {
    const { tables, shape } = this;
    const hash = murmur64(item, HASH_SEED);
    const fingerprint = fingerprintOf(hash);
    let index = tables.length - 1;
    while (index >= 0 && !tables[index].place(fingerprint, hash.low)) index--;
    if (index < 0 && !tables[tables.length - 1].displace(fingerprint, hash.low, shape.maxKicks)) {
      if (shape.expansion === 0) return 'full';
      const grownBytes = this.byteLength + tableBytes(shape, tables.length);
      if (tables.length === MAX_TABLES || grownBytes > MAX_BYTES) return 'too large';
      this.addTable().place(fingerprint, hash.low);
    }
    this.itemCount++;
    return 'added';
  }

  /** Removes one copy, from the newest table that has one. */
  delete(item: Slice): boolean {
    const { tables } = this;
    const hash = murmur64(item, HASH_SEED);
    const fingerprint = fingerprintOf(hash);
    let index = tables.length - 1;
    while (index >= 0 && !tables[index].remove(fingerprint, hash.low)) index--;
    if (index < 0) return false;
    // A filter that was loaded from outside may hold more than it has counted.
    this.itemCount = Math.max(this.itemCount - 1, 0);
    this.deletions++;
    if (tables.length > 1 && this.deletions > this.itemCount * DELETED_SHARE) this.compact('while tables are freed');
    return true;
  }

  /** Only the top table can be freed, since a table's size follows from its position. */
  compact(extent: 'every table' | 'while tables are freed'): void {
    const { tables } = this;
    for (let index = tables.length - 1; index > 0; index--) {
      const table = tables[index];
      if (table.drainInto(tables.slice(0, index)) && index === tables.length - 1) {
        this.byteLength -= table.slots.length;
        tables.pop();
      } else if (extent !== 'every table') {
        break;
      }
    }
    this.deletions = 0;
  }

  private addTable(): CuckooTable {
    const table = new CuckooTable(Buffer.alloc(tableBytes(this.shape, this.tables.length)), this.shape.bucketSize);
    this.tables.push(table);
    this.byteLength += table.slots.length;
    return table;
  }
}

/** From 1 to 255, since zero marks a free slot. */
function fingerprintOf(hash: Halves): number {
  return (remainder(hash, 255) + 1) | 0;
}

function tableBytes({ buckets, bucketSize, expansion }: CuckooShape, index: number): number {
  return buckets * bucketSize * expansion ** index;
}

/** Zero stays zero. */
function roundUpToPowerOfTwo(value: number): number {
  return value <= 1 ? value : 2 ** (32 - Math.clz32(value - 1));
}

function isSound({ shape, tableCount, itemCount, deletions }: CuckooHeader): boolean {
  const { buckets, bucketSize, maxKicks, expansion } = shape;
  const isUpTo = (value: number, max: number): boolean => value >= 1 && value <= max;
  const isInRange =
    isUpTo(buckets, MAX_BYTES) &&
    isUpTo(bucketSize, MAX_BUCKET_SIZE) &&
    isUpTo(maxKicks, MAX_KICKS) &&
    isUpTo(tableCount, expansion === 0 ? 1 : MAX_TABLES) &&
    expansion <= MAX_EXPANSION &&
    [buckets, expansion].every((value) => value === roundUpToPowerOfTwo(value)) &&
    Number.isSafeInteger(itemCount + deletions + MAX_BYTES);
  let bytes = 0;
  for (let i = 0; isInRange && i < tableCount; i++) bytes += tableBytes(shape, i);
  return isInRange && bytes <= MAX_BYTES;
}
