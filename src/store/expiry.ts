/**
 * Active expiry (Redis's `activeExpireCycle`): removing the expired keys and hash fields that nobody looks up.
 *
 * Lazy expiry, in `Database`, already keeps such keys from being seen. This gives their memory back and sends their
 * notifications on time. Deadlines are kept in a heap, so the work is simply to take from its top while the top is
 * due, a small batch at a time, so that a million keys that expire together do not hold up the clients.
 */
import { EARLIEST } from '../structures/deadline-heap.ts';
import type { Database } from './database.ts';
import { EXPIRED } from './events.ts';
import type { Store } from './store.ts';

const FIELDS_PER_STEP = 64;

/** Removes the key that expired first, or a batch of the hash fields that did. False if nothing is due. */
export function expireNext(store: Store, db: Database): boolean {
  if (store.expiry !== 'remove') return false;
  const { deadlines, fieldDeadlines } = db.keyspace;
  if (!store.isPast(Math.min(deadlines.earliest, fieldDeadlines.earliest))) return false;
  if (deadlines.earliest <= fieldDeadlines.earliest) db.drop(deadlines.entryAt(EARLIEST), EXPIRED);
  else db.dropExpiredFields(fieldDeadlines.entryAt(EARLIEST), FIELDS_PER_STEP);
  return true;
}
