import { expect, it } from 'vitest';
import { Eviction } from '../../src/store/eviction.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { testStore } from '../support/store.ts';

const KEYS = Array.from({ length: 2000 }, (_, i) => Slice.from(`key${i}`));
const HOT = KEYS.slice(0, 200);
const VALUE = Slice.from('value');

function filled(policy, deadlineOf = () => 2 ** 50) {
  const store = testStore({ 'maxmemory-policy': policy });
  const [db] = store.databases;
  for (const [i, key] of KEYS.entries()) db.put(key, VALUE, [], { deadline: deadlineOf(i) });
  store.advance(1000);
  const eviction = new Eviction(store);
  const evict = (count) => Array.from({ length: count }, () => eviction.evictOne()).filter(Boolean).length;
  const present = (keys) => keys.filter((key) => db.lookup(key, 'silent')).length;
  return { db, evict, present };
}

it.each(['allkeys-lru', 'volatile-lru', 'allkeys-lfu', 'volatile-lfu'])('%s keeps the keys that are read', (policy) => {
  const { db, evict, present } = filled(policy);
  for (const key of HOT) db.readString(key);
  expect(evict(1000)).toBe(1000);
  expect(present(HOT)).toBeGreaterThanOrEqual(195);
});

it.each(['allkeys-lrm', 'volatile-lrm'])('%s keeps the keys that are written, not those only read', (policy) => {
  const { db, evict, present } = filled(policy);
  const read = KEYS.slice(-200);
  for (const key of HOT) db.put(key, VALUE, [], { deadline: 'keep' });
  for (const key of read) db.readString(key);
  evict(1000);
  expect(present(HOT)).toBeGreaterThanOrEqual(195);
  expect(present(read)).toBeLessThan(130);
});

it('volatile-ttl takes the keys that would expire first', () => {
  const { evict, present } = filled('volatile-ttl', (i) => 2 ** 50 - i);
  evict(1800);
  expect(present(HOT)).toBe(200);
});

it.each(['lru', 'lfu', 'lrm', 'random', 'ttl'])('volatile-%s never takes a key without a deadline', (measure) => {
  const { db, evict, present } = filled(`volatile-${measure}`);
  // The pool now holds candidates, and some are about to lose their deadline.
  evict(1);
  const lasting = KEYS.slice(0, 1000).filter((key) => db.setDeadline(key, undefined));
  evict(2000);
  expect([db.size, present(lasting)]).toEqual([lasting.length, lasting.length]);
});

it('allkeys-random can take every key, and noeviction takes none', () => {
  expect([filled('allkeys-random').evict(3000), filled('noeviction').evict(1)]).toEqual([2000, 0]);
});
