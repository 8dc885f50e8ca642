/**
 * Keeps the indexes in step with database 0, the only one that has them.
 *
 * The mutation gate signals every change, whoever makes it: a command, a script, expiry, eviction, a primary. The signal
 * comes in the middle of an edit, so the key is only noted. It is indexed when the command ends, or sooner if a query in
 * the same transaction or script wants to look.
 *
 * The keys that were there before an index are *backfilled*: a SCAN that indexes a slice of them in each turn of the
 * event loop. A SCAN misses no key that stays, and the signals bring the rest.
 */
import type { Engine } from '../../../engine/engine.ts';
import type { Database } from '../../../store/database.ts';
import { expireNext } from '../../../store/expiry.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { setImmediate, stopwatch } from '../../../util/clock.ts';
import type { SearchIndex } from './search-index.ts';

/** A database of up to this many keys is indexed at once. */
const SMALL_DATABASE = 10_000;
const SLICE_MS = 2;
const RETIMING = /^(p?expire(at)?|persist)$/;

interface Backfill {
  cursor: number;
  scanned: number;
  /** The index was whole before a load, so a query finishes the backfill and does not answer from a part. */
  readonly isReload: boolean;
}

export class Indexer {
  private readonly db: Database;
  private readonly backfills = new Map<SearchIndex, Backfill>();
  private indexes: readonly SearchIndex[] = [];
  private changed: string[] = [];
  private expiredFields = 0;
  private isScheduled = false;

  constructor(private readonly engine: Engine) {
    this.db = engine.store.databases[0];
  }

  /** It listens only while there are indexes. */
  follow(indexes: readonly SearchIndex[]): void {
    const { store, unitEnded } = this.engine;
    const how = indexes.length > 0 ? 'on' : 'off';
    this.indexes = indexes;
    for (const index of this.backfills.keys()) if (!indexes.includes(index)) this.backfills.delete(index);
    store.keyChanged[how](this.noteKey);
    store.tableReplaced[how](this.startOver);
    unitEnded[how](this.indexChanged);
    if (indexes.length === 0) this.changed = [];
  }

  backfill(index: SearchIndex, isReload = false): void {
    const backfill = { cursor: 0, scanned: 0, isReload: isReload || this.backfills.get(index)?.isReload === true };
    this.indexChanged();
    this.backfills.set(index, backfill);
    if (this.db.size <= SMALL_DATABASE) this.scan(index, backfill, Infinity);
    else this.schedule();
  }

  /** The share of the keys that the backfill has reached. Undefined if none is running. */
  progress(index: SearchIndex): number | undefined {
    const backfill = this.backfills.get(index);
    return backfill && Math.min(backfill.scanned / Math.max(this.db.size, 1), 0.99);
  }

  /** Before a query. What has expired is removed now, since no query looks its keys up. */
  catchUp(index: SearchIndex): void {
    while (expireNext(this.engine.store, this.db));
    this.indexChanged();
    if (this.backfills.get(index)?.isReload) this.finish(index);
  }

  finish(index: SearchIndex): void {
    const backfill = this.backfills.get(index);
    if (backfill !== undefined) this.scan(index, backfill, Infinity);
  }

  private readonly noteKey = (db: Database, key: Slice): void => {
    if (db !== this.db || this.isOnlyRetimed(key)) return;
    const name = key.toString();
    if (this.changed.at(-1) !== name) this.changed.push(name);
  };

  /** A new deadline changes no content, unless looking the key up also dropped expired fields. */
  private isOnlyRetimed(key: Slice): boolean {
    const { dispatcher, store } = this.engine;
    const hasDroppedFields = this.expiredFields !== store.stats.expiredFields;
    this.expiredFields = store.stats.expiredFields;
    const command = dispatcher.current?.command;
    if (command?.group !== 'generic' || hasDroppedFields) return false;
    return RETIMING.test(command.name) && this.db.inspect(key) !== undefined;
  }

  private readonly indexChanged = (): void => {
    const { changed, indexes } = this;
    if (changed.length === 0) return;
    this.changed = [];
    for (const key of changed.length > 1 ? new Set(changed) : changed) {
      for (const index of indexes) if (index.schema.covers(key)) index.update(key);
    }
  };

  private readonly startOver = (db: Database): void => {
    if (db !== this.db) return;
    this.changed = [];
    for (const index of this.indexes) {
      index.clear();
      this.backfill(index, true);
    }
  };

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      if (this.engine.isStopped) return;
      const stopAt = stopwatch() + SLICE_MS;
      for (const [index, backfill] of this.backfills) this.scan(index, backfill, stopAt);
      if (this.backfills.size > 0) this.schedule();
    });
  }

  private scan(index: SearchIndex, backfill: Backfill, stopAt: number): void {
    do {
      backfill.cursor = this.db.scan(backfill.cursor, ({ key }) => {
        const name = key.toString();
        backfill.scanned++;
        if (index.schema.covers(name)) index.update(name);
      });
    } while (backfill.cursor !== 0 && (stopAt === Infinity || stopwatch() < stopAt));
    if (backfill.cursor === 0) this.backfills.delete(index);
  }
}
