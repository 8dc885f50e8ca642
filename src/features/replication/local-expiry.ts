/**
 * Expiry for the keys that a writable replica's own clients wrote. The primary does not know them, so no DEL will come.
 * A key that the primary writes afterwards is the primary's again.
 */

import type { Engine } from '../../engine/engine.ts';
import { Pause } from '../../engine/pause.ts';
import type { Database } from '../../store/database.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap } from '../../util/churn-map.ts';

const KEYS_PER_TICK = 1000;
/** What a key takes here beside two copies of its name. */
const KEY_BYTES = 370;

export class LocalExpiry {
  /** In the order in which they are to be looked at. */
  private readonly keys = new ChurnMap<string, readonly [Database, Slice]>();

  constructor(private readonly engine: Engine) {}

  /** Once on, it stays so for as long as the server is a replica, since keys may be left from when it was writable. */
  listen(how: 'on' | 'off'): void {
    const { store, tick } = this.engine;
    store.keyChanged[how](this.note);
    store.tableReplaced[how](this.forget);
    tick[how](this.sweep);
    if (how === 'off') for (const id of this.keys.keys()) this.remove(id);
  }

  private readonly note = (db: Database, key: Slice): void => {
    const isLocal = this.engine.dispatcher.current?.caller.origin !== 'primary';
    if (isLocal && db.inspect(key)?.deadline !== undefined) this.add(`${db.id}:${key}`, db, key);
    else if (this.keys.size > 0) this.remove(`${db.id}:${key}`);
  };

  private readonly forget = (replaced: Database): void => {
    for (const [id, [db]] of this.keys) if (db === replaced) this.remove(id);
  };

  /** Looking a key up in order to write it is what removes it, if it is due. */
  private readonly sweep = (): void => {
    const { keys, engine } = this;
    if (keys.size === 0 || engine.service(Pause).isActive) return;
    engine.dispatcher.asUnit(() => {
      let left = Math.min(keys.size, KEYS_PER_TICK);
      for (const [id, [db, key]] of keys) {
        if (left-- === 0) break;
        this.remove(id);
        if (engine.store.isPast(db.inspect(key)?.deadline)) db.lookup(key, 'write');
        else this.add(id, db, key);
      }
    });
  };

  private add(id: string, db: Database, key: Slice): void {
    if (this.keys.has(id)) return;
    this.keys.set(id, [db, key.copy()]);
    this.engine.store.arena.account(KEY_BYTES + 2 * id.length);
  }

  private remove(id: string): void {
    if (this.keys.delete(id)) this.engine.store.arena.account(-KEY_BYTES - 2 * id.length);
  }
}
