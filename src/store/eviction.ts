/**
 * Chooses the key to evict when memory is over `maxmemory`: approximated LRU and LFU.
 *
 * Keeping every key in order of use would cost two pointers a key and a write on each read. Instead a few keys are
 * sampled at random, and the best victims seen so far wait in a small *eviction pool*, which carries the knowledge of
 * earlier samples over to later evictions. With five samples a time, that comes close to the exact order.
 *
 * A policy is two choices: among which keys (`allkeys`, or `volatile` for those with a deadline), and by what measure
 * (see usage.ts). `ttl` needs no sampling, since the heap of deadlines knows its earliest.
 */
import { type Handle, NONE } from '../structures/arena.ts';
import { EARLIEST } from '../structures/deadline-heap.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Database } from './database.ts';
import { EVICTED } from './events.ts';
import type { Store } from './store.ts';

const POOL_SIZE = 16;

interface Candidate {
  readonly db: Database;
  readonly key: Slice;
  /** The higher, the better a candidate for eviction. */
  readonly score: number;
}

export class Eviction {
  /** In rising order of score. */
  private readonly pool: Candidate[] = [];

  constructor(private readonly store: Store) {}

  /** False if the policy leaves nothing to evict. */
  evictOne(): boolean {
    const { settings, databases, random } = this.store;
    const policy = settings['maxmemory-policy'];
    const isVolatile = policy.startsWith('volatile');
    const sources = databases.filter(({ keyspace }) => (isVolatile ? keyspace.deadlines : keyspace.dict).size > 0);
    if (policy === 'noeviction' || sources.length === 0) return false;
    if (policy.endsWith('random')) {
      const db = sources[random.below(sources.length)];
      db.drop(this.sample(db, isVolatile), EVICTED);
    } else if (policy.endsWith('ttl')) {
      const db = sources.reduce((a, b) => (a.keyspace.deadlines.earliest <= b.keyspace.deadlines.earliest ? a : b));
      db.drop(db.keyspace.deadlines.entryAt(EARLIEST), EVICTED);
    } else {
      do for (const db of sources) this.refill(db, isVolatile);
      while (!this.evictFromPool(isVolatile));
    }
    return true;
  }

  private sample({ keyspace: { dict, deadlines } }: Database, isVolatile: boolean): Handle {
    const { random } = this.store;
    return isVolatile ? deadlines.entryAt(EARLIEST + random.below(deadlines.size)) : dict.randomEntry(random);
  }

  private score(db: Database, entry: Handle): number {
    const { usage } = this.store;
    const stamp = db.keyspace.stamp(entry);
    return usage.countsFrequency ? -usage.frequency(stamp) : usage.idleMs(stamp);
  }

  private refill(db: Database, isVolatile: boolean): void {
    const { pool } = this;
    for (let i = 0; i < this.store.settings['maxmemory-samples']; i++) {
      const entry = this.sample(db, isVolatile);
      const score = this.score(db, entry);
      if (pool.length === POOL_SIZE && score <= pool[0].score) continue;
      if (pool.length === POOL_SIZE) pool.shift();
      const place = pool.findLastIndex((other) => other.score < score) + 1;
      pool.splice(place, 0, { db, key: db.keyspace.dict.key(entry).copy(), score });
    }
  }

  /** Since it was sampled, a candidate may have been deleted, used again or made permanent. */
  private evictFromPool(isVolatile: boolean): boolean {
    for (let best = this.pool.pop(); best !== undefined; best = this.pool.pop()) {
      const { db, key, score } = best;
      const entry = db.keyspace.dict.find(key);
      if (entry === NONE || this.score(db, entry) < score || (isVolatile && !db.keyspace.hasDeadline(entry))) continue;
      db.drop(entry, EVICTED);
      return true;
    }
    return false;
  }
}
