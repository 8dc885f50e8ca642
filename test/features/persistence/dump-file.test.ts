import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Durability } from '../../../src/engine/ports/durability.ts';
import { Snapshots } from '../../../src/engine/snapshots.ts';
import { commonData, contentsOf, fill } from '../../support/datasets.ts';
import { breakDisk, filesIn, serverIn, startIn, testFolder } from '../../support/disk.ts';
import { observedServer } from '../../support/observed-server.ts';
import { rawClient, testServer } from '../../support/server.ts';

const SLOWLY = { 'rdb-key-save-delay': 10_000_000 };
const keys = (count) => Array.from({ length: count }, (_, i) => ['SET', `key ${i}`, `value ${i}`]);

test.each(['SAVE', 'BGSAVE'])('what %s wrote is there after a restart', async (command) => {
  const dir = testFolder();
  const first = await startIn(dir);
  await fill(first, commonData());
  await first.run(command);
  await first.idle();
  expect(first.info()).toMatchObject({ rdb_changes_since_last_save: 0, rdb_saves: 1, rdb_last_bgsave_status: 'ok' });
  expect(readdirSync(dir)).toEqual(['dump.rdb']);
  const second = await startIn(dir);
  expect(await contentsOf(second)).toEqual(await contentsOf(first));
  expect(second.lines.join('\n')).toMatch(/Loaded \d+ keys from .*dump\.rdb/);
});

test('BGSAVE leaves out the write that follows it in a pipeline, and counts it as unsaved', async () => {
  const dir = testFolder();
  const server = await startIn(dir);
  await fill(server, [['SET', 'k', 'before'], ['BGSAVE'], ['SET', 'k', 'after']]);
  await server.idle();
  expect(server.info().rdb_changes_since_last_save).toBe(1);
  expect(await (await startIn(dir)).run('GET k')).toBe('before');
});

test('a BGSAVE inside a transaction saves all of it', async () => {
  const dir = testFolder();
  const server = await startIn(dir);
  await fill(server, [['MULTI'], ['INCR', 'n'], ['BGSAVE'], ['INCR', 'n'], ['EXEC'], ['INCR', 'n']]);
  await server.idle();
  expect(await (await startIn(dir)).run('GET n')).toBe('2');
});

test('saves and rewrites take turns, and FLUSHALL ends a BGSAVE', async () => {
  const dir = testFolder();
  const server = await startIn(dir, SLOWLY);
  await fill(server, keys(10));
  expect(await server.run('BGSAVE')).toBe('Background saving started');
  await expect(server.run('SAVE')).rejects.toThrow('Background save already in progress');
  expect(await server.run('BGREWRITEAOF')).toBe('Background append only file rewriting scheduled');
  expect(server.info()).toMatchObject({ rdb_bgsave_in_progress: 1, aof_rewrite_scheduled: 1 });
  await server.run('FLUSHALL');
  await server.idle();
  expect(Object.keys(filesIn(dir))).toEqual([
    'appendonlydir/.gitignore',
    'appendonlydir/appendonly.aof.1.base.rdb',
    'appendonlydir/appendonly.aof.manifest',
  ]);
});

test('a save point needs both its time and its changes', async () => {
  const dir = testFolder();
  const { run, advance, engine } = await observedServer({ dir, save: '60 2' });
  await run('SET a 1');
  advance(61_000);
  engine.tick.emit();
  expect(engine.store.snapshot).toBeUndefined();
  await run('SET b 1');
  await expect.poll(() => existsSync(join(dir, 'dump.rdb'))).toBe(true);
  await expect.poll(() => run('LASTSAVE')).toBe(Math.floor(engine.clock.now() / 1000));
});

test('shutting down saves if there are save points, in place of a running BGSAVE', async () => {
  const dir = testFolder();
  const server = await startIn(dir, { save: '3600 1', ...SLOWLY });
  await fill(server, [...keys(3), ['BGSAVE'], ['SET', 'late', 1]]);
  server.engine.shutdown();
  await server.stop();
  expect(readdirSync(dir)).toEqual(['dump.rdb']);
  expect(await (await startIn(dir)).run('DBSIZE')).toBe(4);
});

test('a shutdown that cannot save does not happen, unless it is forced', async () => {
  const server = await startIn(testFolder(), { save: '3600 1' });
  breakDisk('writeSync');
  expect(() => server.engine.shutdown()).toThrow();
  expect(await server.run('PING')).toBe('PONG');
  server.engine.shutdown({ force: true });
  await expect.poll(() => server.engine.isStopped).toBe(true);
});

test.each([
  ["redis.call('INCR', 'n')", '1', 'Could not save in the middle of a script'],
  ['', '2', undefined],
])('closing beside a script that began with "%s" saves all of its writes or nothing', async (start, saved, failure) => {
  const dir = testFolder();
  const server = await testServer({ config: { dir, save: '3600 1', 'busy-reply-threshold': 1 } });
  for (const words of [['INCR', 'n'], ['SAVE'], ['INCR', 'n']]) await server.call(...words);
  (await rawClient(server)).send('EVAL', `${start} while true do end`, 0);
  await expect.poll(() => server.call('PING').catch(String), { timeout: 30_000 }).toMatch('BUSY');
  expect(await server.close().catch((error) => error.message)).toBe(failure);
  expect(await (await startIn(dir)).run('GET n')).toBe(saved);
});

test('a failed BGSAVE keeps the last dump and refuses writes, until the disk is back', async () => {
  const dir = testFolder();
  const { run, advance } = await observedServer({ dir, save: '3600 1' });
  await run('SET k old');
  await run('SAVE');
  const before = filesIn(dir);
  const repair = breakDisk('write');
  await run('BGSAVE');
  await expect.poll(() => run('SET k new').catch(String)).toMatch('MISCONF Redis is configured to save');
  await expect(run('PING')).rejects.toThrow('MISCONF');
  expect(await run('EXISTS k')).toBe(1);
  expect(filesIn(dir)).toEqual(before);
  repair();
  advance(6000);
  await expect.poll(() => run('SET k new').catch(String)).toBe('OK');
});

test('a damaged dump stops the start, says where, and is not touched', async () => {
  const dir = testFolder();
  writeFileSync(join(dir, 'dump.rdb'), 'REDIS0011\x00\x01k\x01v\x63\x01x', 'latin1');
  const before = filesIn(dir);
  await expect(startIn(dir, { save: '1 1' })).rejects.toThrow(/dump\.rdb at offset 14: a value is of RDB type 99/);
  expect(filesIn(dir)).toEqual(before);
});

test('clients are told -LOADING, and a shutdown meanwhile saves nothing', async () => {
  const dir = testFolder();
  const first = await startIn(dir);
  await fill(first, [...keys(1000), ['SAVE']]);
  const before = filesIn(dir);
  const server = serverIn(dir, { save: '1 1', 'key-load-delay': 5000 });
  const started = server.start();
  await expect.poll(() => server.info().loading_loaded_bytes).toBeGreaterThan(0);
  expect(await (await rawClient(server)).call('GET', 'k')).toBe('-LOADING Redis is loading the dataset in memory\r\n');
  server.engine.shutdown();
  await server.stop();
  await started;
  expect(filesIn(dir)).toEqual(before);
});

test('usage is saved for the eviction policy that keeps it', async () => {
  const server = await startIn(testFolder(), { 'maxmemory-policy': 'allkeys-lfu' });
  await fill(server, [['RESTORE', 'k', 0, await payloadOfOne(server), 'FREQ', 99]]);
  server.engine.service(Durability).disk.reload();
  expect(await server.run('OBJECT FREQ k')).toBe(99);
});

async function payloadOfOne(server) {
  const client = await rawClient(server);
  await client.call('SET', 'one', 1);
  client.send('DUMP', 'one');
  return (await client.frame()).text;
}

test('an embedded server with no place for files reloads in memory', async () => {
  const { run, engine } = await observedServer();
  await run('RPUSH l a b');
  engine.service(Durability).disk.reload();
  expect(await run('LRANGE l 0 -1')).toEqual(['a', 'b']);
  expect(existsSync('dump.rdb')).toBe(false);
});

test('a reload that fails leaves the data, and one that does not flush merges', async () => {
  const dir = testFolder();
  const server = await startIn(dir);
  const { disk } = server.engine.service(Durability);
  await fill(server, [['SADD', 'saved', 'x'], ['SAVE'], ['FLUSHDB'], ['SET', 'fresh', 1]]);
  disk.reload({ noSave: true, noFlush: true });
  writeFileSync(join(dir, 'dump.rdb'), 'REDIS0011');
  expect(() => disk.reload({ noSave: true })).toThrow('ends too soon');
  expect((await server.run('KEYS *')).sort()).toEqual(['fresh', 'saved']);
});

test('rdb-key-save-delay holds a save after its last key too, wherever in the table that lies', async () => {
  const { engine, run } = await observedServer({ ...SLOWLY, dir: testFolder() });
  const snapshots = engine.service(Snapshots);
  for (let i = 0; i < 40; i++) {
    for (const line of [`SET key${i} 1`, 'BGSAVE']) await run(line);
    await expect.poll(() => snapshots.keysDone, { interval: 1 }).toBe(1);
    expect(snapshots.isBusy).toBe(true);
    await run('FLUSHALL');
    await expect.poll(() => run('INFO persistence'), { interval: 1 }).toContain('rdb_bgsave_in_progress:0');
  }
});
