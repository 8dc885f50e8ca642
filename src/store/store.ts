/**
 * All of one server's data: its databases, the arena under them, and the signals by which the rest of the server
 * hears of changes. The store knows nothing of who listens.
 */
import type { Config, Settings } from '../config/config.ts';
import type { Slice, Word } from '../util/bytes/slice.ts';
import type { Clock } from '../util/clock.ts';
import { Hasher } from '../util/hashes/siphash.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import type { Random } from '../util/random.ts';
import { Signal } from '../util/signal.ts';
import { Arena, Keyspace } from './common.lazy.ts';
import { Database } from './database.ts';
import type { KeyEvent } from './events.ts';
import type { Snapshot } from './snapshot.ts';
import { Usage } from './usage.ts';
import type { Resources, ValueType } from './value.ts';

/**
 * What becomes of a key past its deadline. A primary removes it. A replica, or a server whose writes are paused,
 * only hides it. The AOF has a DEL for each expiry, so deadlines are ignored while it is replayed.
 */
export type ExpiryMode = 'remove' | 'hide' | 'ignore';

export class KeyspaceStats {
  hits = 0;
  misses = 0;
  expiredKeys = 0;
  expiredFields = 0;
  evictedKeys = 0;
}

export class Store implements Resources {
  readonly hasher: Hasher;
  readonly settings: Settings;
  readonly usage: Usage;
  readonly databases: readonly Database[];
  stats = new KeyspaceStats();
  /** Changes made by commands, ever. A command is propagated if this grew while it ran. */
  dirty = 0;
  expiry: ExpiryMode = 'remove';
  /**
   * In Redis a key lives through the millisecond that its deadline names. A test that moves the clock by a key's
   * exact lifetime expects it gone, so moving the clock takes that last millisecond away.
   */
  graceMs: 0 | 1 = 1;
  /** False while a CLIENT NO-TOUCH connection runs a command. */
  recordsUse = true;
  snapshot: Snapshot | undefined = undefined;

  /** A key was written, re-timed or removed. In all these signals the key is borrowed. */
  readonly keyChanged = new Signal<Database, Slice>();
  /** The database got another table, by a flush or a swap. The old one can still be read during the signal. */
  readonly tableReplaced = new Signal<Database, Keyspace>();
  /** One database, or all of them, was emptied. */
  readonly flushed = new Signal<Database | undefined>();
  readonly keyspaceEvent = new Signal<Database, Slice, KeyEvent>();
  /** The store expired or evicted something, and this is the command to propagate for it. */
  readonly implicitWrite = new Signal<Database, readonly Word[]>();
  /** What the server keeps outside the arena's pages has grown by a step. This comes in the middle of an edit. */
  readonly heapGrew = new Signal();

  private madeArena: Arena | undefined = undefined;
  private instant: number | undefined = undefined;

  constructor(
    config: Config,
    private readonly clock: Clock,
    readonly random: Random,
    /** The value types that modules add, by their TYPE names. Calling for one loads its module's code. */
    readonly moduleTypes: ReadonlyMap<string, () => ValueType> = new Map(),
  ) {
    this.settings = config.values;
    this.hasher = new Hasher(random);
    this.usage = new Usage(config.values, random);
    this.usage.setTime(clock.now());
    config.follow(['maxmemory-policy'], () => this.usage.followPolicy());
    this.databases = Array.from({ length: config.values.databases }, (_, id) => new Database(id, this));
  }

  get arena(): Arena {
    this.madeArena ??= new Arena(() => this.heapGrew.emit());
    return this.madeArena;
  }

  /** False until something asks for the arena, as any key would. Until then there is nothing to count or expire. */
  get wasUsed(): boolean {
    return this.madeArena !== undefined;
  }

  /** The time is cached for a whole command, transaction or script, so no key expires in the middle of one. */
  get now(): number {
    this.instant ??= this.clock.now();
    return this.instant;
  }

  /** Lets `now` move on. The clock is read only if someone asks, which most commands do not. */
  releaseTime(): void {
    this.instant = undefined;
  }

  /** Deadlines before this time have run out. */
  get cutoff(): number {
    return this.now + 1 - this.graceMs;
  }

  isPast(deadline: Int64 | undefined): boolean {
    return deadline !== undefined && this.expiry !== 'ignore' && deadline < this.cutoff;
  }

  /** Whether a command that sets this deadline should delete instead. */
  hasPassed(deadline: Int64): boolean {
    return this.expiry === 'remove' && deadline <= this.now;
  }

  /** The command that is propagated for a key which the server removed by itself. */
  removal(cause: 'expire' | 'eviction' | 'server-del'): 'DEL' | 'UNLINK' {
    return this.settings[`lazyfree-lazy-${cause}`] ? 'UNLINK' : 'DEL';
  }

  /** Empties one database, or all. */
  flush(only?: Database): void {
    for (const db of only === undefined ? this.databases : [only]) {
      this.dirty += db.size;
      if (db.wasUsed && db.keyspace.dict.tableBytes > 0) this.install(db, new Keyspace(this));
    }
    this.dirty++;
    this.flushed.emit(only);
  }

  /** Gives the database a new table, and frees the old one as soon as no snapshot needs it. */
  install(db: Database, keyspace: Keyspace): void {
    const old = db.keyspace;
    db.keyspace = keyspace;
    this.tableReplaced.emit(db, old);
    if (!this.snapshot?.adopt(old)) old.dispose();
  }

  swap(a: Database, b: Database): void {
    this.dirty++;
    if (a === b) return;
    [a.keyspace, b.keyspace] = [b.keyspace, a.keyspace];
    this.tableReplaced.emit(a, b.keyspace);
    this.tableReplaced.emit(b, a.keyspace);
  }
}
