import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { breakDisk, testFolder } from '../../support/disk.ts';
import { copyOf, empty, launch, pathsIn, replaceByCopy, session, touch } from './launches.ts';

const SOON = { timeout: 30_000, interval: 20 };
const inLog = (dir, suffix) => join(dir, 'appendonlydir', `appendonly.aof.${suffix}`);
const hasNoticed = (server) => server.lines.some((line) => line.includes('was deleted or replaced'));

/** Each is given the folder, and an earlier copy of it. */
const MISHAPS = {
  'the files are deleted': empty,
  'the folder is deleted': (dir) => {
    empty(dir);
    rmSync(dir, { recursive: true });
  },
  'the base is deleted': (dir) => rmSync(inLog(dir, '1.base.rdb')),
  'the manifest is deleted': (dir) => rmSync(inLog(dir, 'manifest')),
  'the files are replaced by copies': (dir) => pathsIn(dir).forEach(replaceByCopy),
  'an older increment is written over its own': (dir, older) =>
    writeFileSync(inLog(dir, '1.incr.aof'), readFileSync(inLog(older, '1.incr.aof'))),
  'an older folder takes its place': (dir, older) => {
    empty(dir);
    cpSync(older, dir, { recursive: true });
  },
};

async function afterMishap(name) {
  const dir = testFolder();
  const server = await launch(dir);
  await server.run('INCR n');
  const older = copyOf(dir);
  await server.run('INCR n');
  MISHAPS[name](dir, older);
  await server.run('INCR n');
  return { dir, server };
}

test.each(Object.keys(MISHAPS))('when %s, they are written again, and locked', async (name) => {
  const { dir, server } = await afterMishap(name);
  await expect.poll(() => hasNoticed(server), SOON).toBe(true);
  await server.run('INCR n');
  await expect(launch(dir)).rejects.toThrow('in use by another server');
  await server.kill();
  expect(await session(dir, 'bare', ['GET n'])).toEqual(['4']);
});

test.each(Object.keys(MISHAPS))('a clean stop just after %s loses nothing', async (name) => {
  const { dir, server } = await afterMishap(name);
  await server.shutDown();
  expect(await session(dir, 'bare', ['GET n'])).toEqual(['3']);
});

test.each([
  ['BGSAVE', 'temp-dump.rdb'],
  ['BGREWRITEAOF', 'appendonlydir/temp-appendonly.aof.base'],
])('files that are deleted during a %s are written again', async (command, temporary) => {
  const dir = testFolder();
  const server = await launch(dir, 'bare', { 'rdb-key-save-delay': 10_000_000 });
  for (const line of ['MSET a 1 b 1', command]) await server.run(line);
  await expect.poll(() => existsSync(join(dir, temporary)), SOON).toBe(true);
  empty(dir);
  await server.run('CONFIG SET rdb-key-save-delay 0');
  await expect.poll(() => hasNoticed(server), SOON).toBe(true);
  await server.idle();
  await server.run('INCR a');
  await server.kill();
  expect(await session(dir, 'bare', ['MGET a b'])).toEqual([['2', '1']]);
});

test.each([
  ['', 'PING'],
  [', even if the save points go meanwhile', 'CONFIG SET save '],
])('a BGSAVE that fails because its files were deleted is made again%s', async (_, meanwhile) => {
  const dir = testFolder();
  const server = await launch(dir, 'bare', { 'rdb-key-save-delay': 20_000 });
  for (const line of ['MSET a 1 b 1', 'BGSAVE']) await server.run(line);
  await expect.poll(() => existsSync(join(dir, 'temp-dump.rdb')), { ...SOON, interval: 1 }).toBe(true);
  empty(dir);
  await sleep(200);
  await server.run(meanwhile);
  await server.idle();
  expect(await server.run('INFO persistence')).toContain('rdb_last_bgsave_status:ok');
  expect(existsSync(join(dir, 'dump.rdb'))).toBe(true);
});

test('a base that is replaced by a copy while it is being written does not become the AOF', async () => {
  const dir = testFolder();
  const temporary = join(dir, 'appendonlydir/temp-appendonly.aof.base');
  const server = await launch(dir, 'bare', { 'rdb-key-save-delay': 200_000 });
  for (const line of ['MSET a 1 b 1', 'BGREWRITEAOF']) await server.run(line);
  await expect.poll(() => existsSync(temporary), { ...SOON, interval: 1 }).toBe(true);
  replaceByCopy(temporary);
  await server.idle();
  await server.kill();
  expect(await session(dir, 'bare', ['MGET a b'])).toEqual([['1', '1']]);
});

test('a server with only save points writes its dump again', async () => {
  const dir = testFolder();
  const server = await launch(dir, '--save 60 1');
  for (const line of ['SET a 1', 'SAVE']) await server.run(line);
  empty(dir);
  await expect.poll(() => existsSync(join(dir, 'dump.rdb')), SOON).toBe(true);
  await server.kill();
  expect(await session(dir, 'bare', ['GET a'])).toEqual(['1']);
});

test("another server's files that take their place are set aside", async () => {
  const [dir, other] = [testFolder(), testFolder()];
  await session(other, 'bare', ['SET whose theirs']);
  const server = await launch(dir);
  await server.run('SET whose ours');
  cpSync(other, dir, { recursive: true });
  await server.shutDown();
  expect(await session(dir, 'bare', ['GET whose'])).toEqual(['ours']);
  expect(existsSync(join(dir, 'set-aside-1-dump.rdb'))).toBe(true);
  rmSync(join(dir, 'dump.rdb'));
  const aside = { appenddirname: 'set-aside-1-appendonlydir' };
  expect(await session(dir, 'bare', ['GET whose'], 'kill', aside)).toEqual(['theirs']);
});

test('writes are refused while the files cannot be written again', async () => {
  const dir = testFolder();
  const server = await launch(dir);
  await server.run('SET a 1');
  const repair = breakDisk('fsyncSync');
  empty(dir);
  await expect.poll(() => server.run('SET b 1').catch(String), SOON).toMatch('MISCONF');
  repair();
  await expect.poll(() => server.run('SET c 1').catch(String), SOON).toBe('OK');
  await server.kill();
  expect(await session(dir, 'bare', ['EXISTS a c'])).toEqual([2]);
});

test('files that are only touched are left as they are', async () => {
  const dir = testFolder();
  const server = await launch(dir);
  for (const line of ['SET a 1', 'SAVE', 'SET b 1']) await server.run(line);
  for (const path of pathsIn(dir)) touch(path, 4e9);
  await server.shutDown();
  expect(hasNoticed(server)).toBe(false);
});
