/**
 * The data as it was at one instant, read out in short slices while commands go on changing it.
 *
 * Redis forks, and lets the kernel copy each page that is written to. Node cannot, so the same is done per key.
 * Starting a snapshot unmarks every entry. A walk then hands out the unmarked entries and marks them. If a command
 * is about to change or delete an entry that the walk has not reached, the gate has it handed out first. New entries
 * are born marked.
 *
 * Invariant: each key that existed at the start goes out exactly once, with the value, deadline and database number
 * that it had then. That is why the tables are captured with their numbers (SWAPDB may exchange them), and why a
 * flush replaces a table and leaves the old one to the snapshot.
 */
import type { Handle } from '../structures/arena.ts';
import type { Keyspace } from './keyspace.ts';
import type { Store } from './store.ts';
import { StoredKey } from './stored-key.ts';

/** Receives the keys, with the databases interleaved. It must be done with each before it returns, and not throw. */
export type SnapshotSink = (db: number, stored: StoredKey) => void;

export class Snapshot {
  /** The tables that the walk has yet to finish, the current one first, with their numbers. */
  private readonly remaining = new Map<Keyspace, number>();
  private readonly flushed = new Set<Keyspace>();
  private cursor = 0;

  /** Only one can run at a time, it must start between commands, and it must be walked to its end. */
  constructor(
    private readonly store: Store,
    private readonly sink: SnapshotSink,
  ) {
    if (store.snapshot !== undefined) throw new Error('a snapshot is already running');
    store.snapshot = this;
    for (const { keyspace, id, size } of store.databases) {
      if (size === 0) continue;
      keyspace.unmarkAll();
      this.remaining.set(keyspace, id);
    }
  }

  /** Walks on by up to `steps` slots. True once every key has gone out and the snapshot is over. */
  advance(steps: number): boolean {
    let left = steps;
    for (const keyspace of this.remaining.keys()) {
      const visit = (entry: Handle): void => this.preserve(keyspace, entry);
      do {
        if (left-- <= 0) return false;
        this.cursor = keyspace.dict.scan(this.cursor, visit);
      } while (this.cursor !== 0);
      this.remaining.delete(keyspace);
      if (this.flushed.delete(keyspace)) keyspace.dispose();
    }
    if (this.store.snapshot === this) this.store.snapshot = undefined;
    return true;
  }

  /** Hands the entry out now, unless it has been already. */
  preserve(keyspace: Keyspace, entry: Handle): void {
    if (keyspace.claim(entry)) this.sink(this.remaining.get(keyspace) as number, new StoredKey(keyspace, entry));
  }

  /** Takes over a flushed table, if the walk still needs it. */
  adopt(keyspace: Keyspace): boolean {
    if (this.remaining.has(keyspace)) this.flushed.add(keyspace);
    return this.flushed.has(keyspace);
  }
}
