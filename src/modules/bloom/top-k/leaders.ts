/**
 * The k items with the highest estimates. They are the only items that a Top-K keeps whole, in a min-heap whose root
 * is the one that a newcomer has to match. The heap always has k places, and a vacant one counts zero.
 */

/** `item` is a byte string, or undefined in a vacant place. */
export interface Standing {
  readonly item: string | undefined;
  readonly count: number;
}

interface Leader {
  readonly item: string;
  count: number;
  position: number;
}

const PLACE_BYTES = 8;
/** A leader's object, its entry in the index, and its string's header. */
const LEADER_BYTES = 120;

export class Leaders {
  /** What all this takes on the JavaScript heap. */
  byteLength: number;
  private readonly heap: (Leader | undefined)[];
  private readonly byItem = new Map<string, Leader>();

  /** `standings` are the places of a heap, in order. */
  constructor(
    readonly k: number,
    standings: readonly Standing[] = [],
  ) {
    this.heap = new Array(k).fill(undefined);
    this.byteLength = k * PLACE_BYTES;
    standings.forEach(({ item, count }, position) => {
      if (item !== undefined) this.seat(item, count, position);
    });
  }

  /** The count at the root. */
  get threshold(): number {
    return this.countAt(0);
  }

  /** A copy of every place, in the heap's order. */
  get standings(): Standing[] {
    return this.heap.map((leader) => ({ item: leader?.item, count: leader?.count ?? 0 }));
  }

  /** Those that have occurred, the most frequent first. */
  ranking(): Standing[] {
    const present = this.heap.filter((leader): leader is Leader => leader !== undefined && leader.count > 0);
    return present.sort((a, b) => b.count - a.count);
  }

  has(item: string): boolean {
    return this.byItem.has(item);
  }

  /** Records a count that reaches the threshold, and returns the item that it expels. */
  admit(item: string, count: number): string | undefined {
    const known = this.byItem.get(item);
    if (known !== undefined) {
      known.count = count;
      this.sink(known);
      return undefined;
    }
    const expelled = this.heap[0]?.item;
    if (expelled !== undefined) {
      this.byItem.delete(expelled);
      this.byteLength -= LEADER_BYTES + expelled.length;
    }
    this.sink(this.seat(item, count, 0));
    return expelled;
  }

  private seat(item: string, count: number, position: number): Leader {
    const leader = { item, count, position };
    this.heap[position] = leader;
    this.byItem.set(item, leader);
    this.byteLength += LEADER_BYTES + item.length;
    return leader;
  }

  /** Ties decide who is expelled next. As in RedisBloom, a leader passes an equal on its first step down only. */
  private sink(leader: Leader): void {
    const { heap, k } = this;
    for (let passes = leader.count; ; passes = leader.count - 1) {
      const left = 2 * leader.position + 1;
      const child = left + 1 < k && this.countAt(left + 1) < this.countAt(left) ? left + 1 : left;
      if (child >= k || this.countAt(child) > passes) return;
      const risen = heap[child];
      if (risen !== undefined) risen.position = leader.position;
      heap[leader.position] = risen;
      heap[child] = leader;
      leader.position = child;
    }
  }

  private countAt(position: number): number {
    return this.heap[position]?.count ?? 0;
  }
}
