/**
 * Optimistic locking. A client watches keys; any change to one of them, by whomever, marks the client dirty (Redis's
 * `CLIENT_DIRTY_CAS`), and its next EXEC then runs nothing.
 */

import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { requireHeap } from '../../engine/heap-room.ts';
import type { Database } from '../../store/database.ts';
import type { Keyspace } from '../../store/keyspace.ts';
import { NONE } from '../../structures/arena.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap, ChurnSet } from '../../util/churn-map.ts';

interface WatchedKey {
  readonly id: string;
  readonly db: Database;
  readonly key: Slice;
  readonly clients: ChurnSet<Client>;
  /** The table holds it, but it had expired before the watchers could see it. Its removal is then no change. */
  isStale: boolean;
}

/** What a watched key takes beside two copies of its name, and what each client that watches it adds. */
const KEY_BYTES = 660;
const WATCHER_BYTES = 110;

export class Watches {
  private readonly byKey = new ChurnMap<string, WatchedKey>();
  private readonly byClient = new ChurnMap<Client, Set<WatchedKey>>();
  private readonly dirty = new ChurnSet<Client>();

  constructor(private readonly engine: Engine) {
    engine.transactionEnded.on((client) => this.clear(client));
    engine.clientClosed.on((client) => this.clear(client));
    engine.store.tableReplaced.on((db, old) => this.onTableReplaced(db, old));
    engine.describingClient.on((client, details) => {
      details.watchedKeys = this.byClient.get(client)?.size ?? 0;
      if (this.dirty.has(client)) details.flags += 'd';
    });
  }

  get clientCount(): number {
    return this.byClient.size;
  }

  get keyCount(): number {
    return this.byKey.size;
  }

  add(client: Client, db: Database, keys: readonly Slice[]): void {
    requireHeap(
      this.engine,
      keys.reduce((sum, key) => sum + keyBytes(key) + WATCHER_BYTES, 0),
    );
    for (const key of keys) this.watch(client, db, key);
  }

  isDirty(client: Client): boolean {
    // Expiry counts as a change, and a lookup is what expires a key lazily.
    for (const { db, key } of this.byClient.get(client) ?? []) db.lookup(key, 'silent');
    return this.dirty.has(client);
  }

  clear(client: Client): void {
    this.dirty.delete(client);
    const keys = this.byClient.get(client);
    if (keys === undefined) return;
    this.byClient.delete(client);
    for (const { id, key, clients } of keys) {
      clients.delete(client);
      if (clients.size === 0) this.byKey.delete(id);
      this.engine.store.arena.account(-WATCHER_BYTES - (clients.size === 0 ? keyBytes(key) : 0));
    }
    if (this.byKey.size === 0) this.engine.store.keyChanged.off(this.onKeyChanged);
  }

  private watch(client: Client, db: Database, key: Slice): void {
    // A key that has expired already goes now, so that its removal is not taken for a change.
    const isStale = db.lookup(key, 'silent') === undefined && db.inspect(key) !== undefined;
    if (this.dirty.has(client)) return;
    const id = `${db.id}:${key}`;
    const watched = this.byKey.get(id) ?? { id, db, key: key.copy(), clients: new ChurnSet<Client>(), isStale };
    if (watched.clients.has(client)) return;
    this.engine.store.arena.account(WATCHER_BYTES + (watched.clients.size === 0 ? keyBytes(key) : 0));
    watched.clients.add(client);
    this.byKey.set(id, watched);
    this.byClient.set(client, (this.byClient.get(client) ?? new Set<WatchedKey>()).add(watched));
    this.engine.store.keyChanged.on(this.onKeyChanged);
  }

  private readonly onKeyChanged = (db: Database, key: Slice): void => {
    const watched = this.byKey.get(`${db.id}:${key}`);
    if (watched === undefined) return;
    if (watched.isStale && db.inspect(key) === undefined) watched.isStale = false;
    else this.markDirty(watched);
  };

  /** A key that is missing both before and after a flush or a swap has not changed. */
  private onTableReplaced(db: Database, old: Keyspace): void {
    for (const watched of this.byKey.values()) {
      if (watched.db !== db) continue;
      const wasThere = old.dict.find(watched.key) !== NONE && !watched.isStale;
      const stored = db.inspect(watched.key);
      watched.isStale = stored !== undefined && this.engine.store.isPast(stored.deadline);
      if (wasThere || (stored !== undefined && !watched.isStale)) this.markDirty(watched);
    }
  }

  /** A dirty client has nothing left to watch for. */
  private markDirty({ clients }: WatchedKey): void {
    for (const client of clients) {
      this.clear(client);
      this.dirty.add(client);
    }
  }
}

function keyBytes(key: Slice): number {
  return KEY_BYTES + 2 * key.length;
}
