/**
 * Finds the keys with the most weight in a stream, in bounded memory: the Space-Saving algorithm, with evictions made
 * in batches.
 *
 * Only so many keys are counted at once. When one more comes, the lighter half is forgotten. A key that arrives later
 * may be one of those, so it is ranked as if it had the weight of the heaviest key ever forgotten. That lets a key that
 * turns hot late displace the early ones. The weight reported is only what was really seen since the key came in.
 */
import type { Arena } from '../../structures/arena.ts';

const CAPACITY = 2048;
const COUNTER_BYTES = 100;

interface Counter {
  readonly key: string;
  readonly headStart: number;
  weight: number;
}

export class HeavyHitters {
  total = 0;
  private readonly counters = new Map<string, Counter>();
  private heaviestForgotten = 0;

  /** The counters are charged to the arena, so that `used_memory` shows them. */
  constructor(private readonly arena: Arena) {}

  add(key: string, weight: number): void {
    this.total += weight;
    const counter = this.counters.get(key);
    if (counter !== undefined) {
      counter.weight += weight;
      return;
    }
    if (this.counters.size === CAPACITY) this.keep(CAPACITY / 2);
    this.counters.set(key, { key, headStart: this.heaviestForgotten, weight });
    this.arena.account(key.length + COUNTER_BYTES);
  }

  /** The heaviest first. */
  top(count: number): readonly Readonly<Counter>[] {
    return [...this.counters.values()].sort((a, b) => b.weight - a.weight).slice(0, count);
  }

  /** Forgets all keys but the `count` that rank highest. */
  keep(count: number): void {
    const ranked = [...this.counters.values()].sort((a, b) => b.headStart + b.weight - (a.headStart + a.weight));
    for (const { key, headStart, weight } of ranked.slice(count)) {
      this.heaviestForgotten = Math.max(this.heaviestForgotten, headStart + weight);
      this.counters.delete(key);
      this.arena.account(-key.length - COUNTER_BYTES);
    }
  }
}
