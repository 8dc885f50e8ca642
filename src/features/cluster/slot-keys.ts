/** The keys that a node holds in a slot. */
import type { Engine } from '../../engine/engine.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { slotOfKey } from '../../util/hashes/hash-slot.ts';

export function keysInSlot(engine: Engine, slot: number): Slice[] {
  return keysInSlots(engine, new Set([slot]));
}

/** Keys are not indexed by slot, so this looks at them all. */
export function keysInSlots({ store }: Engine, slots: ReadonlySet<number>): Slice[] {
  const keys: Slice[] = [];
  store.databases[0].forEach(({ key }) => {
    if (slots.has(slotOfKey(key))) keys.push(key.copy());
  });
  return keys;
}

/** Deletes keys on the cluster's behalf, and tells the replicas. */
export function dropKeys({ store, dispatcher }: Engine, keys: readonly Slice[]): void {
  const [db] = store.databases;
  dispatcher.asUnit(() => {
    for (const key of keys) if (db.delete(key)) store.implicitWrite.emit(db, ['DEL', key]);
  });
}
