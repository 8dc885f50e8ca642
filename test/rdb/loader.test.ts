import { describe, expect, test } from 'vitest';
import { Durability } from '../../src/engine/ports/durability.ts';
import { Network } from '../../src/features/net/index.ts';
import { RdbLoader } from '../../src/rdb/loader.ts';
import { commonData, contentsOf, fieldDeadlineData, fill, streamAdditions } from '../support/datasets.ts';
import { observedServer } from '../support/observed-server.ts';
import { liveBytes, testStore } from '../support/store.ts';

async function serverWith(commands) {
  const { engine, run } = await observedServer();
  const server = { engine, run, port: engine.service(Network).port, durability: engine.service(Durability) };
  await fill(server, commands);
  return server;
}

const encoded = ({ durability }) => Buffer.concat(durability.encodeNow());

/** A file of these records, with no checksum. */
function load(records, signature = 'REDIS0014', store = testStore()) {
  const loader = new RdbLoader(store, { totalBytes: 100, expiredBefore: store.now });
  loader.feed(Buffer.from(signature));
  loader.feed(Buffer.from(`${records}ff${'00'.repeat(8)}`.replaceAll(' ', ''), 'hex'));
  return loader.end();
}

test.each([1, 7, 1000, Infinity])('every type comes back with its encoding from chunks of %d bytes', async (size) => {
  const source = await serverWith([
    ...fieldDeadlineData(),
    ...streamAdditions(),
    ['BF.ADD', 'bloom', 'x'],
    ...commonData(),
  ]);
  const target = await serverWith([['SET', 'replaced', 1]]);
  const bytes = encoded(source);
  const loader = new RdbLoader(target.engine.store);
  for (let at = 0; at < bytes.length; at += size) loader.feed(bytes.subarray(at, at + size));
  target.durability.install(loader.end());
  const expected = await contentsOf(source, { encodings: true });
  // A file does not record that a string was edited in place.
  expected['0 hyperloglog'] = expect.stringContaining('HYLL');
  expect(await contentsOf(target, { encodings: true })).toEqual(expected);
});

test.each([
  ['REDIS0011', commonData()],
  ['REDIS0011', [...fieldDeadlineData().slice(0, 2), ['HPERSIST', 'timed:small', 'FIELDS', 1, 'a']]],
  ['REDIS0012', fieldDeadlineData()],
  ['REDIS0014', streamAdditions()],
])('the version is no later than the data needs: %s', async (signature, commands) => {
  expect(encoded(await serverWith(commands)).toString('latin1', 0, 9)).toBe(signature);
});

test('what follows the file is left for the caller', async () => {
  const loader = new RdbLoader(testStore());
  loader.feed(Buffer.concat([encoded(await serverWith([['SET', 'k', 'v']])), Buffer.from('*1\r\n')]));
  expect([loader.isDone, loader.pending.bytes().toString()]).toEqual([true, '*1\r\n']);
});

test('one changed byte in a value fails the checksum', async () => {
  const bytes = encoded(await serverWith([['SET', 'k', 'value']]));
  bytes[bytes.indexOf('value')] ^= 1;
  expect(() => new RdbLoader(testStore()).feed(bytes)).toThrow('the checksum is wrong');
});

test('expired keys and empty collections are left out', () => {
  const dataset = load('fc 0100000000000000 00 0161 0161  02 0162 00  00 0163 0163');
  expect([dataset.keyCount, dataset.expiredCount]).toEqual([1, 1]);
});

test('a damaged key is not named under hide-user-data-from-log', () => {
  const store = testStore({ 'hide-user-data-from-log': 'yes' });
  expect(() => load('00 016b 0161 00 016b 0162', undefined, store)).toThrow(/a key is there twice$/);
});

test("a module's own record is passed over, by name", () => {
  expect(load('f7 81 0000000000000401 0202 05 0161 04 0000000000000000 00').auxRecords).toMatchObject([
    { name: 'AAAAAAAAB', version: 1, position: 'after keys' },
  ]);
});

test('the same type number is read as Valkey means it in a file of Valkey', () => {
  const store = testStore();
  load('16 0168 01 0161 0162 00409452a3030000', 'VALKEY080', store).install();
  expect(store.databases[0].keyspace.fieldDeadlines.earliest).toBe(4_000_000_000_000);
});

test('a table is not sized by what the file merely announces', () => {
  const store = testStore();
  load('fb 80 7fffffff 00', 'REDIS0011', store);
  expect(liveBytes(store)).toBeLessThan(10_000);
});

describe('damage is named, with its offset, and leaves nothing behind', () => {
  test.each([
    ['a key is there twice (key "k")', '00 016b 0162'],
    ['a set has the same member twice', '02 0173 02 0161 0161'],
    ['a set has the same member twice', '14 0173 0c 0c000000 0200 0501 813502 ff'],
    ['an intset is malformed', '0b 0173 0c 02000000 02000000 0200 0100'],
    ['a hash has the same field twice', '04 0168 02 0161 0161 0161 0162'],
    ['a packed value ends in the middle', '10 0168 09 09000000 0100 0501 ff'],
    ['a hash field has an impossible deadline', '18 0168 ffffffffffffff7f 01 01 0161 0161'],
    ['a score that is not a number', '05 017a 01 0161 000000000000f87f'],
    ['repeated or out of order', '11 017a 0f 0f000000 0400 0101 0201 0201 0101 ff'],
    ['a list has a node of an unknown kind', '12 016c 01 03 0161'],
    ['RDB type 99, which resplica does not have', '63 0178'],
    ['module type AAAAAAAAB', '07 0178 81 0000000000000401'],
    ['database 16', 'fe 10'],
    ['the data ends too soon', '01 016c 80 7fffffff 0161 3f'],
  ])('%s', (cause, record) => {
    const store = testStore();
    const error = expect.objectContaining({ message: expect.stringContaining(cause), offset: 14 });
    expect(() => load(`00 016b 0161 ${record}`, 'REDIS0014', store)).toThrow(error);
    expect(liveBytes(store)).toBe(0);
  });
});

test.each([
  ['REDIS0015', 'RDB version 15'],
  ['VALKEY081', 'RDB version 81'],
  ['PK\x03\x04other', 'not an RDB file'],
])('a file that starts with %j is refused', (signature, cause) => {
  expect(() => load('', signature)).toThrow(cause);
});
