/**
 * Sorts by a numeric key, and only as much as is needed to know one window of the result. In plain form:
 *
 *     [...keys.keys()].sort((a, b) => keys[a] - keys[b] || breakTie(a, b) || a - b).slice(from, to)
 *
 * It is a quicksort that leaves out each partition that lies outside the window, so the first ten of many take linear
 * time. Even a whole sort is quicker than `Array.sort`, which calls a function for every comparison.
 */
export type TieBreaker = (a: number, b: number) => number;

/** Up to this many, insertion beats partitioning. */
const SHORT_RUN = 12;

/** The indexes of the keys that sort into the half-open window. */
export function sortedWindow(keys: readonly number[], from: number, to: number, breakTie?: TieBreaker): number[] {
  const order: number[] = new Array(keys.length);
  for (let i = 0; i < keys.length; i++) order[i] = i;
  new PartialSort(keys, order, from, to, breakTie).sort(0, keys.length, 2 * (32 - Math.clz32(keys.length)));
  return from === 0 && to >= keys.length ? order : order.slice(from, to);
}

class PartialSort {
  constructor(
    private readonly keys: readonly number[],
    private readonly order: number[],
    private readonly from: number,
    private readonly to: number,
    private readonly breakTie: TieBreaker | undefined,
  ) {}

  /** Unlucky pivots use up `depth`. The rest then goes to `Array.sort`, so no input takes quadratic time. */
  sort(start: number, end: number, depth: number): void {
    const { order } = this;
    if (end <= this.from || start >= this.to) return;
    if (end - start <= SHORT_RUN) {
      this.insertEach(start, end);
    } else if (depth === 0) {
      const sorted = order.slice(start, end).sort((a, b) => (this.precedes(a, b) ? -1 : 1));
      for (let i = start; i < end; i++) order[i] = sorted[i - start];
    } else {
      const split = this.partition(start, end);
      this.sort(start, split, depth - 1);
      this.sort(split, end, depth - 1);
    }
  }

  /** Hoare's scheme, around the middle element. Returns where the second part starts. */
  private partition(start: number, end: number): number {
    const { order } = this;
    const pivot = order[(start + end - 1) >>> 1];
    for (let left = start, right = end - 1; ; left++, right--) {
      while (this.precedes(order[left], pivot)) left++;
      while (this.precedes(pivot, order[right])) right--;
      if (left >= right) return right + 1;
      const moved = order[left];
      order[left] = order[right];
      order[right] = moved;
    }
  }

  private insertEach(start: number, end: number): void {
    const { order } = this;
    for (let i = start + 1; i < end; i++) {
      const index = order[i];
      let at = i;
      for (; at > start && this.precedes(index, order[at - 1]); at--) order[at] = order[at - 1];
      order[at] = index;
    }
  }

  private precedes(a: number, b: number): boolean {
    const { keys } = this;
    return keys[a] === keys[b] ? (this.breakTie?.(a, b) || a - b) < 0 : keys[a] < keys[b];
  }
}
