import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Network } from '../../src/features/net/index.ts';
import { valueDigest } from '../../src/store/digest.ts';
import { fromPlain, toPlain } from '../../src/store/value-types.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { commonData, contentsOf, fieldDeadlineData, fill, streamAdditions } from '../support/datasets.ts';
import { observedServer } from '../support/observed-server.ts';
import { liveBytes, testStore } from '../support/store.ts';

const BINARY = Buffer.from([0xff, 0, 0xfe]);

test('every type comes back from its plain form', async () => {
  const { engine, run } = await observedServer();
  const server = { engine, run, port: engine.service(Network).port };
  await fill(server, [...fieldDeadlineData(), ...streamAdditions(), ['BF.ADD', 'bloom', 'x'], ...commonData()]);
  const describe = () =>
    engine.store.databases.flatMap((db) => {
      const keys = [];
      db.forEach((stored) => {
        const { key, type, value } = stored;
        keys.push({ db: db.id, key: String(key), type, plain: toPlain(value), digest: String(valueDigest(stored)) });
      });
      return keys.sort((a, b) => (a.key < b.key ? -1 : 1));
    });
  const [keys, contents] = [describe(), await contentsOf(server)];
  for (const { db, key, type, plain } of keys) {
    engine.store.databases[db].put(Slice.from(key), fromPlain(engine.store, type, plain), [], { deadline: 'keep' });
  }
  expect(new Set(keys.map(({ type }) => type)).size).toBe(7);
  expect(describe()).toEqual(keys);
  expect(await contentsOf(server)).toEqual(contents);
});

test.each([
  ['string', 'pä', 'pä'],
  ['string', 12, '12'],
  ['list', ['a', 1, BINARY], ['a', '1', BINARY]],
  ['set', ['a', 'a'], new Set(['a'])],
  ['hash', { a: 1, b: { value: 'x', expiresAt: 5 } }, { a: '1', b: { value: 'x', expiresAt: 5 } }],
  ['hash', new Map([[BINARY, 'x']]), new Map([[BINARY, 'x']])],
  ['hash', new Map([['__proto__', 'x']]), JSON.parse('{"__proto__":"x"}')],
  ['zset', { a: -Infinity }, new Map([['a', -Infinity]])],
  ['stream', { entries: [{ id: '1-1', fields: { f: 'v' } }] }, { entries: [{ id: '1-1', fields: ['f', 'v'] }] }],
])('a %s is made from %o', (type, given, expected) => {
  expect(toPlain(fromPlain(testStore(), type, given))).toEqual(expected);
});

test('any bytes come back unchanged', () => {
  const store = testStore();
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => {
      const again = fromPlain(store, 'string', toPlain(Slice.of(Buffer.from(bytes))));
      expect(again.view()).toEqual(Buffer.from(bytes));
    }),
  );
});

test.each([
  ['list', ['a', null], "a list's element must be"],
  ['hash', { a: 'x', b: { value: 'x', ttl: 1 } }, 'no properties but value, expiresAt'],
  ['zset', { a: 1, b: NaN }, 'a score must be a number'],
  ['stream', { entries: [2, 1].map((id) => ({ id, fields: ['f', 'v'] })) }, "an entry's id must be above"],
  ['stream', { entries: [], groups: [{ name: 'g', pending: [{ id: 1, consumer: 'c' }] }] }, "one of the group's"],
  ['tree', [], "no value type 'tree'"],
])('a faulty %s is refused, and leaks nothing', (type, given, message) => {
  const store = testStore();
  expect(() => fromPlain(store, type, given)).toThrow(message);
  expect(liveBytes(store)).toBe(0);
});
