/**
 * The data as it was at one instant, read out in short slices while commands go on changing it.
 *
 * Redis forks, and lets the kernel copy each page that is written to. Node cannot, so copy-on-write is done per key.
 * Starting a snapshot unmarks every entry. A walk then hands out the unmarked entries and marks them. If a command
 * is about to change or delete an entry that the walk has not reached, the gate has it handed out first. New entries
 * start out marked.
 *
 * Invariant: each key that existed at the start goes out exactly once, with the value, deadline and database number
 * that it had then. That is why the tables are captured with their numbers (SWAPDB may exchange them), and why a
 * flush replaces a table and leaves the old one to the snapshot.
 *
 * A large value is only begun when it is handed out. The sink freezes it, which is cheap, and leaves a *remainder* that
 * the walk works off in steps before it goes on. Commands may edit the value meanwhile. If they delete it, the snapshot
 * keeps it alive until its remainder is done.
 */
import Denque from 'denque';
import type { Handle } from '../structures/arena.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { Keyspace } from './keyspace.ts';
import type { Store } from './store.ts';
import { StoredKey } from './stored-key.ts';
import type { Value } from './value.ts';

/** What is left to do for a large value. Neither method may throw. */
export interface Remainder {
  /** Does a little of it. True once all is done. */
  step(): boolean;
  /** The value is about to be edited in place. If it is a string, only the bytes between these offsets are. */
  beforeEdit(from: number, to: number): void;
}

interface Unfinished {
  readonly remainder: Remainder;
  /** The value, once no key holds it any more. */
  orphan?: Value;
}

/** Identifies a large value even after RENAME or MOVE. A long string has a buffer to itself. */
type Identity = Value | Buffer;

/** A step of a remainder takes about as long as walking this many slots. */
const SLOTS_PER_REMAINDER_STEP = 16;

/**
 * Receives the keys, with the databases interleaved. But for a remainder, it must be done with each before it returns,
 * and not throw.
 */
export type SnapshotSink = (db: number, stored: StoredKey) => Remainder | undefined;

export class Snapshot {
  /** The tables that the walk has yet to finish, the current one first, with their numbers. */
  private readonly remaining = new Map<Keyspace, number>();
  private readonly flushed = new Set<Keyspace>();
  private readonly unfinished = new Map<Identity, Unfinished>();
  /** The keys of `unfinished`, oldest first. */
  private readonly queue = new Denque<Identity>();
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
    while (this.queue.length > 0 || this.remaining.size > 0) {
      if (left <= 0) return false;
      left -= this.queue.length > 0 ? this.continueValue() : this.walk(left);
      if (this.flushed.size > 0) this.freeFlushed();
    }
    if (this.store.snapshot === this) this.store.snapshot = undefined;
    return true;
  }

  /** Hands the entry out now, unless it has been already. */
  preserve(keyspace: Keyspace, entry: Handle): void {
    if (!keyspace.claim(entry)) return;
    const remainder = this.sink(this.remaining.get(keyspace) as number, new StoredKey(keyspace, entry));
    if (remainder === undefined) return;
    const identity = identityOf(keyspace, entry);
    this.unfinished.set(identity, { remainder });
    this.queue.push(identity);
  }

  /** As `preserve`, for an entry whose value is about to be edited in place. */
  beforeEdit(keyspace: Keyspace, entry: Handle, from = 0, to = Infinity): void {
    this.preserve(keyspace, entry);
    if (this.queue.length > 0) this.unfinished.get(identityOf(keyspace, entry))?.remainder.beforeEdit(from, to);
  }

  /** As `preserve`, for an entry that is about to be removed or refilled. An unfinished object is taken out of it. */
  beforeDiscard(keyspace: Keyspace, entry: Handle): void {
    this.preserve(keyspace, entry);
    if (this.queue.length === 0 || !keyspace.isObject(entry)) return;
    const unfinished = this.unfinished.get(keyspace.object(entry));
    if (unfinished !== undefined) unfinished.orphan = keyspace.takeObject(entry);
  }

  /** Takes over a flushed table, if the snapshot may still need it. */
  adopt(keyspace: Keyspace): boolean {
    if (this.mayNeed(keyspace)) this.flushed.add(keyspace);
    return this.flushed.has(keyspace);
  }

  /** An unfinished value may have been moved to any table. */
  private mayNeed(keyspace: Keyspace): boolean {
    return this.queue.length > 0 || this.remaining.has(keyspace);
  }

  private freeFlushed(): void {
    if (this.queue.length > 0) return;
    for (const keyspace of this.flushed) {
      if (this.mayNeed(keyspace)) continue;
      this.flushed.delete(keyspace);
      keyspace.dispose();
    }
  }

  /** Walks the current table until it ends or a large value comes up. Returns the number of slots walked. */
  private walk(limit: number): number {
    const [keyspace] = this.remaining.keys();
    const visit = (entry: Handle): void => this.preserve(keyspace, entry);
    let slots = 0;
    do this.cursor = keyspace.dict.scan(this.cursor, visit);
    while (++slots < limit && this.cursor !== 0 && this.queue.length === 0);
    if (this.cursor === 0) this.remaining.delete(keyspace);
    return slots;
  }

  private continueValue(): number {
    const identity = this.queue.peekFront() as Identity;
    const { remainder, orphan } = this.unfinished.get(identity) as Unfinished;
    if (remainder.step()) {
      this.queue.shift();
      this.unfinished.delete(identity);
      orphan?.dispose();
    }
    return SLOTS_PER_REMAINDER_STEP;
  }
}

function identityOf(keyspace: Keyspace, entry: Handle): Identity {
  const value = keyspace.value(entry);
  return value instanceof Slice ? value.buffer : value;
}
