import { Keyspace } from '../store/keyspace.ts';
import type { Store } from '../store/store.ts';
import { StoredKey } from '../store/stored-key.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { AuxRecord } from './aux-record.ts';

/** What an RDB file held, in tables of its own that no client sees. Its owner installs it, or disposes of it. */
export class Dataset {
  /** Redis's auxiliary fields, and the sources of the function libraries, as byte strings. */
  readonly properties = new Map<string, string>();
  readonly libraries: string[] = [];
  /** What modules had stored of their own, apart from any key. */
  readonly auxRecords: AuxRecord[] = [];
  keyCount = 0;
  /** The keys that were left out because their deadline had passed. */
  expiredCount = 0;
  private readonly tables = new Map<number, Keyspace>();

  constructor(private readonly store: Store) {}

  table(db: number): Keyspace {
    const table = this.tables.get(db) ?? new Keyspace(this.store);
    this.tables.set(db, table);
    return table;
  }

  /** Puts these keys in the place of all that the store has. */
  install(): void {
    const { store, tables } = this;
    for (const db of store.databases) if (db.size > 0 || tables.has(db.id)) store.install(db, this.table(db.id));
    tables.clear();
    store.flushed.emit(undefined);
  }

  /** Adds these keys to those that the store has, replacing any of the same name. */
  merge(): void {
    for (const [db, table] of this.tables) {
      table.dict.forEach((entry) => {
        const { key, value, deadline, stamp } = new StoredKey(table, entry);
        this.store.databases[db].put(key, value instanceof Slice ? value : value.clone(), [], { deadline, stamp });
      });
    }
    this.dispose();
  }

  dispose(): void {
    for (const table of this.tables.values()) table.dispose();
    this.tables.clear();
  }
}
