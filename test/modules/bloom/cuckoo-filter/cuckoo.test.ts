import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cuckoo } from '../../../../src/modules/bloom/cuckoo-filter/cuckoo.ts';
import { Slice } from '../../../../src/util/bytes/slice.ts';
import { commandLine, numbered } from '../support.ts';

test('no item is lost to kicks, growth, a full table, deletions or compaction', () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(300)), { maxLength: 300, size: 'max' });
  // Tables of one size, since in tables of two sizes a deletion can take the fingerprint of another item.
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 4 }), fc.nat(1), steps, (bucketSize, expansion, script) => {
      const cuckoo = Cuckoo.create(16, bucketSize, 10, expansion);
      const held = [];
      for (const [isDeletion, n] of script) {
        if (isDeletion && n < held.length) expect(cuckoo.delete(held.splice(n, 1)[0])).toBe(true);
        else if (cuckoo.insert(Slice.from(n)) === 'added') held.push(Slice.from(n));
      }
      cuckoo.compact('every table');
      expect(held.filter((item) => !cuckoo.has(item))).toEqual([]);
      expect(cuckoo.itemCount).toBe(held.length);
    }),
    { numRuns: 50 },
  );
});

test('deleting frees the tables that growth added', () => {
  const cuckoo = Cuckoo.create(64, 2, 20, 1);
  const items = numbered(300).map(Slice.from);
  for (const item of items) cuckoo.insert(item);
  expect(cuckoo.tableCount).toBeGreaterThan(4);
  for (const item of items.slice(5)) cuckoo.delete(item);
  expect([cuckoo.tableCount, cuckoo.byteLength]).toEqual([1, 64]);
});

test('copies are counted and deleted one by one', async () => {
  const { run } = await commandLine();
  expect(await run('CF.INSERT f ITEMS a a')).toEqual([1, 1]);
  expect(await run('CF.INSERTNX f ITEMS a b')).toEqual([0, 1]);
  expect([await run('CF.COUNT f a'), await run('CF.DEL f a'), await run('CF.COUNT f a')]).toEqual([2, 1, 1]);
  await expect(run('CF.DEL missing a')).rejects.toThrow('Not found');
});

test('a filter that may not grow says that it is full', async () => {
  const { run } = await commandLine({ config: { 'cf-max-expansions': 2 } });
  await run('CF.RESERVE fixed 4 EXPANSION 0');
  expect((await run('CF.INSERT fixed ITEMS', ...numbered(20))).at(-1)).toBe(-1);
  await expect(run('CF.ADD fixed a')).rejects.toThrow('Filter is full');
  await run('CF.INSERT growing CAPACITY 4 ITEMS', ...numbered(5));
  await expect(run('CF.ADD growing a')).rejects.toThrow('Maximum expansions reached');
});

test('a filter of several tables is copied chunk by chunk', async () => {
  const { server, run } = await commandLine();
  await run('CF.INSERT from CAPACITY 64 ITEMS', ...numbered(200));
  for (let iterator = 0, chunk; ; ) {
    [iterator, chunk] = await server.callBuffer('CF.SCANDUMP', 'from', iterator);
    if (iterator === 0) break;
    await run('CF.LOADCHUNK to', iterator, chunk);
  }
  expect(await server.callBuffer('DUMP', 'to')).toEqual(await server.callBuffer('DUMP', 'from'));
  await expect(run('CF.LOADCHUNK to 66', 'x'.repeat(65))).rejects.toThrow("Couldn't load chunk!");
});
