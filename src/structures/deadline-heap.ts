/**
 * Entries ordered by deadline: a binary min-heap in two typed arrays.
 *
 * Redis keeps its deadlines in a hash table and samples it, hoping to hit expired keys. A heap always knows what is
 * due next, so active expiry wastes no work and can be made complete, which a test that moves the clock relies on.
 * Being an array, it also gives the random samples that eviction needs.
 *
 * Invariant: no deadline is earlier than its parent's. Positions start at 1, so that 0 can mean "not in the heap",
 * and the owner is told each time an entry's position changes.
 */
import { assert } from '../util/assert.ts';
import type { Arena, Handle } from './arena.ts';

export const NOT_QUEUED = 0;
export const EARLIEST = 1;

const MIN_CAPACITY = 8;
const BYTES_PER_POSITION = 12;
/** What two typed arrays take beside their elements. */
const ARRAY_BYTES = 400;
const NO_DEADLINES = new Float64Array(0);
const NO_ENTRIES = new Int32Array(0);

export class DeadlineHeap {
  size = 0;
  private deadlines: Float64Array = NO_DEADLINES;
  private entries: Int32Array = NO_ENTRIES;

  constructor(
    private readonly arena: Arena,
    private readonly onMove: (entry: Handle, position: number) => void,
  ) {}

  get memoryUsage(): number {
    return this.entries.length === 0 ? 0 : ARRAY_BYTES + this.entries.length * BYTES_PER_POSITION;
  }

  /** Infinity when the heap is empty. */
  get earliest(): number {
    return this.size === 0 ? Infinity : this.deadlines[EARLIEST];
  }

  deadlineAt(position: number): number {
    return this.deadlines[position];
  }

  entryAt(position: number): Handle {
    return this.entries[position];
  }

  /** Gives the entry at `position` a deadline, adding it if it is NOT_QUEUED. */
  set(position: number, entry: Handle, deadline: number): void {
    if (position === NOT_QUEUED && ++this.size >= this.entries.length) {
      this.setCapacity(Math.max(MIN_CAPACITY, this.entries.length * 2));
    }
    this.sift(position === NOT_QUEUED ? this.size : position, entry, deadline);
  }

  remove(position: number): void {
    if (globalThis.RESPLICA_DEBUG)
      assert(position >= EARLIEST && position <= this.size, 'only a queued entry is removed');
    this.onMove(this.entries[position], NOT_QUEUED);
    const last = this.size--;
    if (position !== last) this.sift(position, this.entries[last], this.deadlines[last]);
    const capacity = this.entries.length;
    if (capacity > MIN_CAPACITY && this.size < capacity / 4) this.setCapacity(capacity / 2);
  }

  dispose(): void {
    this.size = 0;
    this.setCapacity(0);
  }

  /** Sifts up or down from `start` until the heap property holds, and puts the entry there. */
  private sift(start: number, entry: Handle, deadline: number): void {
    const { deadlines, entries, size } = this;
    let hole = start;
    while (hole > EARLIEST && deadlines[hole >> 1] > deadline) {
      this.put(hole, entries[hole >> 1], deadlines[hole >> 1]);
      hole >>= 1;
    }
    for (let child = hole * 2; child <= size; child = hole * 2) {
      if (child < size && deadlines[child + 1] < deadlines[child]) child++;
      if (deadlines[child] >= deadline) break;
      this.put(hole, entries[child], deadlines[child]);
      hole = child;
    }
    this.put(hole, entry, deadline);
    if (globalThis.RESPLICA_DEBUG) {
      for (const child of [start, hole, hole * 2, hole * 2 + 1].filter((at) => at > EARLIEST && at <= size)) {
        assert(deadlines[child] >= deadlines[child >> 1], "no deadline is earlier than its parent's");
      }
    }
  }

  private put(position: number, entry: Handle, deadline: number): void {
    this.entries[position] = entry;
    this.deadlines[position] = deadline;
    this.onMove(entry, position);
  }

  private setCapacity(capacity: number): void {
    const { deadlines, entries, memoryUsage } = this;
    if (capacity === entries.length) return;
    this.deadlines = new Float64Array(capacity);
    this.entries = new Int32Array(capacity);
    this.deadlines.set(deadlines.subarray(0, capacity));
    this.entries.set(entries.subarray(0, capacity));
    this.arena.account(this.memoryUsage - memoryUsage);
  }
}
