import type { Call } from '../../engine/call.ts';
import type { Slice } from '../../util/bytes/slice.ts';

/** For a write whose deadline has already passed. It counts as an expiry even if there was no key to delete. */
export function deleteAsExpired(call: Call, key: Slice): void {
  call.engine.store.stats.expiredKeys++;
  if (call.db.delete(key)) call.propagateAs(call.engine.store.removal('expire'), key);
}
