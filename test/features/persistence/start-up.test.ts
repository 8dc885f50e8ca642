import fs, { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { filesIn, testFolder } from '../../support/disk.ts';
import { copyOf, LAUNCHES, launch, pathsIn, session, touch } from './launches.ts';

const DEV = { dbfilename: 'dev.rdb' };
const TEST = { dbfilename: 'test.rdb' };
const FORK = /dump\.rdb and the AOF in .*appendonlydir hold different data.*--appendonly yes/s;
const REDIS_DUMP = 'test/fixtures/redis-8.8/dump.rdb';

describe('a history with no fork', () => {
  test.each(Object.keys(LAUNCHES))('a start with %s has what a killed bare server wrote to its AOF', async (how) => {
    const dir = testFolder();
    await session(dir, 'bare', ['SET a 1'], 'kill');
    expect(await session(dir, how, ['GET a', 'SET b 2'])).toEqual(['1', 'OK']);
    expect(await session(dir, 'bare', ['MGET a b'])).toEqual([['1', '2']]);
  });

  test('a dump that is ahead of the AOF is loaded, whatever the times of the files', async () => {
    const dir = testFolder();
    await session(dir, 'bare', ['SET old 1']);
    await session(dir, '--save 60 1', ['SET new 1']);
    for (const path of pathsIn(dir)) touch(path, path.endsWith('dump.rdb') ? 1000 : 4e9);
    expect(await session(dir, 'bare', ['EXISTS old new'], 'kill')).toEqual([2]);
    expect(Object.keys(filesIn(dir)).join()).not.toContain('set-aside');
  });

  test.each([
    ['--save 60 1', 'shutDown'],
    ['bare', 'kill'],
  ])('a file is still known to be stale after many starts with %s', async (how, end) => {
    const dir = testFolder();
    await session(dir, 'bare', []);
    for (let i = 0; i < 30; i++) await session(dir, how, ['INCR n'], end);
    expect(await session(dir, 'bare', ['GET n'])).toEqual(['30']);
    const manifest = filesIn(dir)['appendonlydir/appendonly.aof.manifest'];
    expect(Math.max(...manifest.split('\n').map((line) => line.length))).toBeLessThan(1024);
  });

  test("an AOF that was begun from Redis's dump follows from it", async () => {
    const dir = testFolder();
    cpSync(REDIS_DUMP, join(dir, 'dump.rdb'));
    const [size] = await session(dir, 'bare', ['DBSIZE', 'SET mine 1'], 'kill');
    touch(join(dir, 'dump.rdb'), 4e9);
    expect(await session(dir, 'bare', ['DBSIZE'], 'kill')).toEqual([size + 1]);
    expect(await session(dir, 'redis.conf', ['DBSIZE'])).toEqual([size + 1]);
  });

  test("resplica 0.1's AOF is loaded by a start that keeps none, which does not change it", async () => {
    const dir = copyOf('test/fixtures/resplica-0.1/aof');
    appendFileSync(join(dir, 'appendonlydir/appendonly.aof.2.incr.aof'), '*3\r\n$3');
    const before = filesIn(join(dir, 'appendonlydir'));
    const [size] = await session(dir, '--save 60 1', ['DBSIZE', 'SET mine 1']);
    expect(size).toBeGreaterThan(0);
    expect(filesIn(join(dir, 'appendonlydir'))).toEqual(before);
    expect(await session(dir, 'bare', ['DBSIZE'])).toEqual([size + 1]);
  });

  test('a kill before any rename of a start, a rewrite or a save loses nothing', async () => {
    const dir = testFolder();
    await session(dir, 'bare', ['INCR n']);
    await session(dir, '--save 60 1', ['INCR n']);
    const { renameSync } = fs;
    const kills = [];
    let acknowledged = 2;
    const repair = () => {
      fs.renameSync = renameSync;
      syncBuiltinESMExports();
    };
    onTestFinished(repair);
    fs.renameSync = (...paths) => {
      kills.push([copyOf(dir), acknowledged]);
      renameSync(...paths);
    };
    syncBuiltinESMExports();
    const server = await launch(dir);
    for (const command of ['BGREWRITEAOF', 'BGSAVE']) {
      await server.run(command);
      acknowledged = await server.run('INCR n');
      await server.idle();
    }
    repair();
    expect(kills.length).toBeGreaterThan(5);
    for (const [files, least] of kills) {
      for (const how of ['bare', '--save 60 1']) {
        expect(Number(await session(copyOf(files), how, ['GET n'], 'kill'))).toBeGreaterThanOrEqual(least);
      }
    }
  });

  test('a damaged manifest does not stop a start that keeps no AOF', async () => {
    const dir = testFolder();
    await session(dir, 'bare', ['SET a 1']);
    writeFileSync(join(dir, 'appendonlydir/appendonly.aof.manifest'), 'nonsense\n');
    expect(await session(dir, '--appendonly no', ['GET a'])).toEqual(['1']);
  });
});

describe('two dbfilenames in one folder', () => {
  test('keep their data apart', async () => {
    const dir = testFolder();
    await session(dir, 'bare', ['SET dev 1'], 'kill', DEV);
    expect(await session(dir, 'bare', ['DBSIZE', 'FLUSHALL', 'SET test 1'], 'kill', TEST)).toEqual([0, 'OK', 'OK']);
    expect(await session(dir, 'bare', ['KEYS *'], 'kill', DEV)).toEqual([['dev']]);
    expect(await session(dir, 'redis.conf', ['KEYS *'], 'kill', TEST)).toEqual([['test']]);
  });

  test('run at once, while a second server of either is refused', async () => {
    const dir = testFolder();
    const servers = await Promise.all([DEV, TEST].map((name) => launch(dir, 'bare', name)));
    for (const [i, server] of servers.entries()) await server.run(`SET who ${i}`);
    for (const name of [DEV, TEST])
      await expect(launch(dir, '--appendonly yes', { ...name, save: '' })).rejects.toThrow('in use by another');
    for (const server of servers) await server.kill();
    expect(await session(dir, 'bare', ['GET who'], 'kill', TEST)).toEqual(['1']);
    expect(await session(dir, 'bare', ['GET who'], 'kill', DEV)).toEqual(['0']);
  });

  test.each([DEV, TEST])('after CONFIG SET dbfilename, a start with %j has every write', async (name) => {
    const dir = testFolder();
    const commands = ['INCR n', 'CONFIG SET dbfilename test.rdb', 'INCR n'];
    await session(dir, 'bare', commands, 'kill', { ...DEV, 'enable-protected-configs': 'yes' });
    expect(await session(dir, 'bare', ['GET n'], 'kill', name)).toEqual(['2']);
  });
});

describe('files that disagree', () => {
  async function forked() {
    const dir = testFolder();
    await session(dir, 'bare', ['SET side neither']);
    const other = copyOf(dir);
    await session(other, 'bare', ['SET side dump']);
    await session(dir, 'bare', ['SET side log', 'SET further 1']);
    cpSync(join(other, 'dump.rdb'), join(dir, 'dump.rdb'));
    return dir;
  }

  test('stop a bare start, whichever was written last', async () => {
    const dir = await forked();
    await expect(launch(dir)).rejects.toThrow(FORK);
    cpSync(REDIS_DUMP, join(dir, 'dump.rdb'));
    for (const path of pathsIn(join(dir, 'appendonlydir'))) touch(path, 4e9);
    await expect(launch(dir)).rejects.toThrow(FORK);
  });

  test('--appendonly yes loads the AOF, and sets the dump aside', async () => {
    const dir = await forked();
    const server = await launch(dir, '--appendonly yes');
    expect(server.lines.join('\n')).toContain(`set aside as ${join(dir, 'set-aside-1-dump.rdb')}`);
    await server.shutDown();
    expect(await session(dir, 'bare', ['GET side'])).toEqual(['log']);
    expect(await session(dir, 'bare', ['GET side'], 'kill', { dbfilename: 'set-aside-1-dump.rdb' })).toEqual(['dump']);
  });

  test('--appendonly no loads the dump, and switching the AOF on sets the old one aside', async () => {
    const dir = await forked();
    const server = await launch(dir, '--appendonly no');
    expect(server.lines.join('\n')).toContain('is not loaded, since appendonly is off');
    await server.run('CONFIG SET appendonly yes');
    await server.idle();
    await server.kill();
    expect(await session(dir, 'bare', ['GET side'])).toEqual(['dump']);
    rmSync(join(dir, 'dump.rdb'));
    expect(await session(dir, 'bare', ['GET side'], 'kill', { appenddirname: 'set-aside-1-appendonlydir' })).toEqual([
      'log',
    ]);
  });

  test.each(['SAVE', 'BGSAVE'])('%s sets aside a dump that arrived after the start', async (command) => {
    const dir = testFolder();
    const server = await launch(dir, '--save 60 1');
    cpSync(REDIS_DUMP, join(dir, 'dump.rdb'));
    await server.run(command);
    await server.idle();
    expect(readFileSync(join(dir, 'set-aside-1-dump.rdb')).equals(readFileSync(REDIS_DUMP))).toBe(true);
  });
});

test("the AOF's folder ignores itself in git", async () => {
  const dir = testFolder();
  await session(dir, 'bare', []);
  expect(filesIn(dir)['appendonlydir/.gitignore']).toBe('*\n');
});
