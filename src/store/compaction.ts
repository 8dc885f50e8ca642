/**
 * Frees the pages that a few scattered records keep alive, as Redis's active defragmentation does.
 *
 * The arena cannot move a record by itself, since it does not know who points at it. So it closes its sparse pages,
 * and a walk over the keys moves whatever lives in them. No key's content changes, so the gate is not involved.
 * A pass costs a visit to every key, and starts only when the bytes stranded since the last one make that worthwhile.
 */
import type { Handle } from '../structures/arena.ts';
import type { Store } from './store.ts';

const MIN_STRANDED_BYTES = 8 * 1024 * 1024;
const SLOTS_PER_STEP = 64;

export class Compaction {
  private pass: Generator<void> | undefined = undefined;
  /** What the latest pass could not free. */
  private unfreedBytes = 0;

  constructor(private readonly store: Store) {}

  get isRunning(): boolean {
    return this.pass !== undefined;
  }

  /** Starts a pass, whether or not one is due. */
  start(): void {
    this.pass ??= this.walk();
  }

  /** Does a little of the work, if there is any. */
  step(): boolean {
    const { strandedBytes, usedBytes } = this.store.arena;
    this.unfreedBytes = Math.min(this.unfreedBytes, strandedBytes);
    if (strandedBytes - this.unfreedBytes > Math.max(MIN_STRANDED_BYTES, usedBytes / 3)) this.start();
    if (this.pass?.next().done) this.pass = undefined;
    return this.isRunning;
  }

  private *walk(): Generator<void> {
    const { arena, databases } = this.store;
    arena.beginEvacuation();
    for (const db of databases) {
      // The table is looked up afresh each time, since a flush or a swap may come between two steps.
      const visit = (entry: Handle): void => db.keyspace.evacuate(entry);
      let cursor = 0;
      let slots = 0;
      do {
        if (++slots % SLOTS_PER_STEP === 0) yield;
        cursor = db.keyspace.dict.scan(cursor, visit);
      } while (cursor !== 0);
    }
    arena.endEvacuation();
    this.unfreedBytes = arena.strandedBytes;
  }
}
