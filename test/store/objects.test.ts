import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { collectGarbage } from '../../src/platform/heap.ts';
import { Compaction } from '../../src/store/compaction.ts';
import { expireNext } from '../../src/store/expiry.ts';
import { Hash } from '../../src/store/values/hash.ts';
import { List } from '../../src/store/values/list.ts';
import { SetValue } from '../../src/store/values/set.ts';
import { SortedSet } from '../../src/store/values/sorted-set.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { rawClient, testServer } from '../support/server.ts';
import { liveBytes, testStore } from '../support/store.ts';

const LONG = 'x'.repeat(100);
const TEXTS = ['a', 'b', '1', '70000', '9000000000', 'c'.repeat(40), LONG, 'y'.repeat(600), 'z'.repeat(9000)];
const text = fc.constantFrom(...TEXTS.map((each) => Slice.from(each)));
const FAR = Date.UTC(2040, 0, 1);

const EDITS = [
  [Hash, (hash, a, b) => hash.set(a, b), (hash, a, b) => hash.set(a, b, FAR + b.length), (hash, a) => hash.delete(a)],
  [SetValue, (set, a) => set.add(a), (set, _, b) => set.add(b), (set, a) => set.delete(a)],
  [SortedSet, (zset, a, b) => zset.set(a, b.length / 4), (zset, a) => zset.set(a, -0), (zset, a) => zset.delete(a)],
  [
    List,
    (list, a) => list.push('LEFT', [a]),
    (list, a, b) => list.push('RIGHT', [a, b]),
    (list, a) => list.drop(a.length % 2 ? 'LEFT' : 'RIGHT', Math.min(list.size, 2)),
  ],
];

it.each(EDITS)('a key holds what a value of its own would, inline or not: %#', (type, ...edits) => {
  const step = fc.tuple(fc.constantFrom(...edits, 'rename', 'compact'), text, text);
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const store = testStore();
      const [db] = store.databases;
      let key = Slice.from('key');
      let model = new type(store);
      for (const [edit, a, b] of steps) {
        if (edit === 'compact') {
          const compaction = new Compaction(store);
          compaction.start();
          while (compaction.step());
        } else if (edit !== 'rename') {
          db.upsert(key, type, [], (value) => edit(value, a, b));
          edit(model, a, b);
        } else if (!model.isEmpty && !a.equals(key)) {
          db.move(key, db, a, 'rename');
          key = a;
        }
        if (model.isEmpty) {
          expect(db.size).toBe(0);
          model.dispose();
          model = new type(store);
          continue;
        }
        db.setDeadline(key, FAR);
        const stored = db.read(key, type);
        expect([stored.encoding, stored.toPlain()]).toEqual([model.encoding, model.toPlain()]);
        expect(db.keyspace.fieldDeadlines.earliest).toBe(model.nextFieldDeadline);
        expect(db.keyspace.deadlines.entryAt(1)).toBe(db.keyspace.dict.find(key));
      }
      model.dispose();
      store.flush();
      expect(liveBytes(store)).toBe(0);
    }),
    { numRuns: 40 },
  );
});

it.each(EDITS)('a small collection takes nothing on the heap, even with a long string: %#', (type, edit) => {
  const store = testStore();
  const [db] = store.databases;
  db.put(Slice.from('first'), Slice.from('makes the table'), []);
  const before = store.arena.accountedBytes;
  for (const each of ['a', LONG])
    db.upsert(Slice.from('key'), type, [], (v) => edit(v, Slice.from(each), Slice.from(each)));
  expect(store.arena.accountedBytes).toBe(before);
});

it('expires the fields of inline hashes in order, while their entries grow, shrink and move', () => {
  const store = testStore();
  const [db] = store.databases;
  const keys = Array.from({ length: 200 }, (_, i) => Slice.from(`key${i}`));
  for (let field = 0; field < 4; field++) {
    for (const [i, key] of keys.entries()) {
      db.upsert(key, Hash, [], (hash) => hash.set(field, Slice.from(LONG), store.now + field * 200 + i));
    }
  }
  for (let gone = 50; gone <= 800; gone += 50) {
    store.advance(50);
    while (expireNext(store, db));
    expect(keys.reduce((sum, key) => sum + (db.inspect(key)?.value.size ?? 0), 0)).toBe(800 - gone);
  }
  expect(db.size).toBe(0);
});

it.each([
  [['HSET', 'key', 'field', LONG], 'hashtable', 4],
  [['SADD', 'key', LONG], 'hashtable', 2],
  [['ZADD', 'key', 1, LONG], 'skiplist', 5],
])('a long string gives the encoding and the RDB type that it does in Redis: %#', async (words, encoding, rdbType) => {
  const server = await testServer();
  await server.call(...words);
  await server.call('COPY', 'key', 'copy');
  expect(await server.call('OBJECT', 'ENCODING', 'copy')).toBe(encoding);
  const payload = await (await rawClient(server)).call('DUMP', 'copy');
  expect(payload.charCodeAt(payload.indexOf('\n') + 1)).toBe(rdbType);
});

it('lets go of flushed values, even while something still holds their table', async () => {
  const store = testStore();
  const [db] = store.databases;
  const key = Slice.from('k');
  db.upsert(key, Hash, [], (hash) => hash.set(key, Slice.from('v'.repeat(10_000))));
  const value = new WeakRef(db.read(key, Hash));
  const table = db.keyspace;
  store.flush();
  // A WeakRef keeps its target until the turn ends.
  await setImmediate();
  collectGarbage();
  expect([value.deref() === undefined, table.dict.size]).toEqual([true, 0]);
});
