import { expect, it } from 'vitest';
import { Compaction } from '../../src/store/compaction.ts';
import { expireNext } from '../../src/store/expiry.ts';
import { Hash } from '../../src/store/values/hash.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../support/store.ts';

it('gives back sparse pages, and leaves values and deadlines as they were', () => {
  const store = testStore();
  const [db] = store.databases;
  const key = (i) => Slice.from(`key${i}`);
  const text = (i) => String(i).padEnd(i % 2 ? 600 : 60, '.');
  const deadline = (i) => (i % 3 ? store.now + i + 1 : 2n ** 62n + BigInt(i));
  const count = 40_000;
  for (let i = 0; i < count; i++) {
    if (i % 2) db.put(key(i), Slice.from(text(i)), []);
    else db.upsert(key(i), Hash, [], (hash) => hash.set(key(0), Slice.from(text(i))));
    db.setDeadline(key(i), deadline(i));
  }
  for (let i = 0; i < count; i++) if (i % 25 !== 0) db.delete(key(i));
  const before = store.arena.pageBytes;

  const compaction = new Compaction(store);
  while (compaction.step());

  expect(store.arena.pageBytes).toBeLessThan(before / 10);
  for (let i = 0; i < count; i += 25) {
    const stored = db.lookup(key(i));
    expect([String(i % 2 ? stored.value : stored.value.get(key(0))), stored.deadline]).toEqual([text(i), deadline(i)]);
  }
  store.advance(count + 2);
  while (expireNext(store, db));
  expect(db.size).toBe(Math.ceil(count / 75));
  store.flush();
  expect(liveBytes(store)).toBe(0);
});
