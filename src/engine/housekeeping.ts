/**
 * Background work: active expiry, lazy freeing of large values, incremental rehashing of idle tables, and active
 * defragmentation of the arena. It is done in short time slices, with a turn of the event loop for the clients between
 * them.
 */
import { Compaction } from '../store/compaction.ts';
import { expireNext } from '../store/expiry.ts';
import { setImmediate, stopwatch } from '../util/clock.ts';
import type { Engine } from './engine.ts';
import { LatencyEvents } from './ports/latency-events.ts';

const SLICE_MS = 1;

export class Housekeeping {
  /** DEBUG SET-ACTIVE-EXPIRE turns this off, to leave lazy expiry by itself. */
  expiresActively = true;
  readonly compaction: Compaction;
  private isContinuing = false;

  constructor(private readonly engine: Engine) {
    this.compaction = new Compaction(engine.store);
  }

  /** Works for one slice, and goes on in later turns until nothing is left. */
  start(): void {
    if (this.isContinuing || this.work(SLICE_MS)) return;
    this.isContinuing = true;
    setImmediate(() => {
      this.isContinuing = false;
      this.start();
    });
  }

  /** True if the work was all done within the time given, or cannot be done now. */
  work(milliseconds: number): boolean {
    const { store, stats, dispatcher, isStopped } = this.engine;
    if (isStopped || dispatcher.isMidCommand) return true;
    const startedAt = stopwatch();
    const stopAt = startedAt + milliseconds;
    const repeat = (step: () => boolean): boolean => {
      while (step()) if (stopwatch() > stopAt) return false;
      return true;
    };
    const { expiredKeys, expiredFields } = store.stats;
    const isExpiryDone = store.databases.every(
      (db) => !this.expiresActively || db.size === 0 || repeat(() => dispatcher.asUnit(() => expireNext(store, db))),
    );
    const expiryMs = stopwatch() - startedAt;
    this.engine.service(LatencyEvents).report('expire-cycle', expiryMs);
    stats.activelyExpiredKeys += store.stats.expiredKeys - expiredKeys;
    stats.activelyExpiredFields += store.stats.expiredFields - expiredFields;
    stats.activeExpiryMs += expiryMs;
    stats.unfinishedExpiryCycles += Number(!isExpiryDone);
    // Even with no time left, each task takes one step, so that none can starve the others.
    const isFreeingDone = repeat(() => store.arena.reclaim());
    const isRehashingDone = store.databases.every((db) => !db.wasUsed || repeat(() => db.keyspace.dict.rehashStep()));
    const isCompactionDone = isFreeingDone && repeat(() => this.compaction.step());
    return isExpiryDone && isRehashingDone && isCompactionDone;
  }
}
