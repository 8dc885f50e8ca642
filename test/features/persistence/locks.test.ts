import { cpSync, readdirSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Locks } from '../../../src/features/persistence/locks.ts';
import { startIn, testFolder } from '../../support/disk.ts';

test.each([{ appendonly: 'yes' }, { save: '3600 1' }])(
  'a second server with %j refuses to start',
  async (directives) => {
    const dir = testFolder();
    const first = await startIn(dir, directives);
    await expect(startIn(dir, directives)).rejects.toThrow(`in use by another server (process ${process.pid})`);
    await first.stop();
    expect(await (await startIn(dir, directives)).run('PING')).toBe('PONG');
  },
);

test("a server that saves nothing by itself may share the folder, but not write the other's files", async () => {
  const dir = testFolder();
  await startIn(dir, { appendonly: 'yes', save: '3600 1' });
  const guest = await startIn(dir);
  await expect(guest.run('SAVE')).rejects.toThrow('ERR');
  await expect(guest.run('CONFIG SET appendonly yes')).rejects.toThrow('in use by another server');
  expect(await guest.run('CONFIG GET appendonly')).toEqual(['appendonly', 'no']);
  expect(await (await startIn(dir, { dbfilename: 'other.rdb', save: '3600 1' })).run('SAVE')).toBe('OK');
});

test('a claim from another machine counts only while it is fresh', () => {
  const dir = testFolder();
  const claim = join(dir, `.dump.rdb.lock-${statSync(dir, { bigint: true }).ino}-elsewhere-1-1`);
  writeFileSync(claim, '');
  utimesSync(claim, new Date(), new Date(Date.now() + 60_000));
  expect(() => new Locks().acquire(join(dir, 'dump.rdb'))).toThrow('another machine or container');
  utimesSync(claim, 0, 0);
  new Locks().acquire(join(dir, 'dump.rdb'))();
  expect(readdirSync(dir)).toEqual([]);
});

test('where start times are unknown, the claim of a running pid counts only while it has a heartbeat', () => {
  const dir = testFolder();
  const path = join(dir, 'dump.rdb');
  const release = new Locks().acquire(path);
  const [own] = readdirSync(dir);
  const claim = join(dir, own.replace(/\d+-\d+$/, `${process.ppid}-0`));
  renameSync(join(dir, own), claim);
  release();
  const silentFor = (seconds) => utimesSync(claim, new Date(), new Date(Date.now() - seconds * 1000));
  silentFor(10);
  expect(() => new Locks().acquire(path)).toThrow(`(process ${process.ppid})`);
  silentFor(31);
  new Locks().acquire(path)();
  expect(readdirSync(dir)).toEqual([]);
});

test("a copy of a running server's folder is free", async () => {
  const [dir, copy] = [testFolder(), testFolder()];
  const directives = { appendonly: 'yes', save: '3600 1' };
  await (await startIn(dir, directives)).run('SET k v');
  cpSync(dir, copy, { recursive: true });
  expect(await (await startIn(copy, directives)).run('GET k')).toBe('v');
});
