/**
 * A map and a set that stay O(1) under *churn*: the same keys being deleted and added again, over and over.
 *
 * V8's `Map` leaves a deleted entry in its bucket's chain until the whole table is full. So one key that comes and goes
 * beside 300,000 others grows a chain that long, and each lookup walks it. Here a deleted key stays in the `Map` as a
 * *tombstone*, which the key takes over when it returns. Tombstones are swept out together once there are many, so no
 * key is really deleted more than a few dozen times in the life of a table.
 *
 * The order of insertion is kept in a doubly linked list. That also makes the oldest key quick to find, where a `Map`
 * steps over all that were deleted before it. As with a `Map`, keys may be added and deleted during an iteration.
 */

/** A `Map` this small is rehashed often enough to need no tombstones. */
const SMALL_SIZE = 32;
const KEYS_PER_TOMBSTONE = 8;
/** A tombstone keeps its key alive, so a long string counts as several. */
const CHARACTERS_PER_TOMBSTONE = 256;

interface Link<K, V> {
  readonly key: K;
  value: V;
  previous: Link<K, V> | undefined;
  next: Link<K, V> | undefined;
  isDeleted: boolean;
}

export type ReadonlyChurnMap<K, V> = Readonly<
  Pick<ChurnMap<K, V>, 'size' | 'has' | 'get' | 'keys' | 'values' | 'forEach' | typeof Symbol.iterator>
>;

export class ChurnMap<K, V> {
  size = 0;
  /** Made for the first key, since an empty `Map` takes 200 bytes. */
  private links: Map<K, Link<K, V> | undefined> | undefined = undefined;
  private first: Link<K, V> | undefined = undefined;
  private last: Link<K, V> | undefined = undefined;
  private tombstones = 0;

  get oldestKey(): K | undefined {
    return this.first?.key;
  }

  has(key: K): boolean {
    return this.linkOf(key) !== undefined;
  }

  get(key: K): V | undefined {
    return this.linkOf(key)?.value;
  }

  set(key: K, value: V): this {
    this.links ??= new Map();
    const known = this.links.get(key);
    if (known !== undefined) {
      known.value = value;
      return this;
    }
    if (this.tombstones > 0 && this.links.has(key)) this.tombstones -= weightOf(key);
    const link: Link<K, V> = { key, value, previous: this.last, next: undefined, isDeleted: false };
    this.links.set(key, link);
    if (this.last === undefined) this.first = link;
    else this.last.next = link;
    this.last = link;
    this.size++;
    return this;
  }

  delete(key: K): boolean {
    const { links } = this;
    const link = links?.get(key);
    if (links === undefined || link === undefined) return false;
    this.unlink(link);
    if (this.size < SMALL_SIZE) {
      links.delete(key);
    } else {
      links.set(key, undefined);
      this.tombstones += weightOf(key);
    }
    if (this.tombstones * KEYS_PER_TOMBSTONE > this.size) {
      links.forEach((held, each) => {
        if (held === undefined) links.delete(each);
      });
      this.tombstones = 0;
    }
    return true;
  }

  clear(): void {
    while (this.last !== undefined) this.unlink(this.last);
    this.links = undefined;
    this.tombstones = 0;
  }

  forEach(visit: (value: V, key: K) => void): void {
    for (let link = this.first; link !== undefined; link = this.after(link)) visit(link.value, link.key);
  }

  *keys(): Generator<K, void> {
    for (let link = this.first; link !== undefined; link = this.after(link)) yield link.key;
  }

  *values(): Generator<V, void> {
    for (let link = this.first; link !== undefined; link = this.after(link)) yield link.value;
  }

  *[Symbol.iterator](): Generator<[K, V], void> {
    for (let link = this.first; link !== undefined; link = this.after(link)) yield [link.key, link.value];
  }

  /** Many maps hold one key, such as a stream's one group, and comparing it is quicker than hashing. */
  private linkOf(key: K): Link<K, V> | undefined {
    return this.size === 1 && this.first?.key === key ? this.first : this.links?.get(key);
  }

  /** A deleted link still points back, so an iterator whose current link was deleted can rejoin the list. */
  private after(link: Link<K, V>): Link<K, V> | undefined {
    let live: Link<K, V> | undefined = link;
    while (live?.isDeleted) live = live.previous;
    return live === undefined ? this.first : live.next;
  }

  private unlink(link: Link<K, V>): void {
    const { previous, next } = link;
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
    link.isDeleted = true;
    link.next = undefined;
    this.size--;
  }
}

function weightOf(key: unknown): number {
  return typeof key === 'string' ? 1 + Math.floor(key.length / CHARACTERS_PER_TOMBSTONE) : 1;
}

export type ReadonlyChurnSet<T> = Readonly<Pick<ChurnSet<T>, 'size' | 'has' | 'forEach' | typeof Symbol.iterator>>;

export class ChurnSet<T> {
  private readonly members = new ChurnMap<T, T>();

  get size(): number {
    return this.members.size;
  }

  has(member: T): boolean {
    return this.members.has(member);
  }

  add(member: T): this {
    this.members.set(member, member);
    return this;
  }

  delete(member: T): boolean {
    return this.members.delete(member);
  }

  forEach(visit: (member: T) => void): void {
    this.members.forEach(visit);
  }

  [Symbol.iterator](): Generator<T, void> {
    return this.members.keys();
  }
}
