import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { testServer } from '../../support/server.ts';
import { testSentinel } from '../../support/topologies.ts';

const dirOf = async (server) => (await server.call('CONFIG', 'GET', 'dir'))[1];

function workIn(files) {
  const folder = folderWith(files);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
  return folder;
}

describe('a server with no files', () => {
  it.each([
    ['SAVE', 'OK', 'dump.rdb'],
    ['BGSAVE', 'Background saving started', 'dump.rdb'],
    ['BGREWRITEAOF', 'Background append only file rewriting started', 'appendonlydir/appendonly.aof.manifest'],
    ['CONFIG SET appendonly yes', 'OK', 'appendonlydir/appendonly.aof.manifest'],
  ])('answers %s in a folder that goes when it stops, also after a reset', async (line, reply, file) => {
    const cwd = workIn();
    const server = await testServer();
    let dir = '';
    for (let round = 0; round < 2; round++) {
      server.reset();
      expect(await server.call(...line.split(' '))).toBe(reply);
      dir = await dirOf(server);
      await expect.poll(() => existsSync(join(dir, file)), { timeout: 10_000 }).toBe(true);
    }
    await server.close();
    expect([existsSync(dir), readdirSync(cwd)]).toEqual([false, []]);
  });

  it('keeps save points that are set later out of the working folder', async () => {
    const cwd = workIn();
    const server = await testServer();
    await server.call('CONFIG', 'SET', 'save', '1 1');
    await server.call('FLUSHALL');
    await server.close();
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('restarts with what it saved, unless it was reset since', async () => {
    const server = await testServer();
    await server.call('SET', 'k', 'saved');
    await server.call('SAVE');
    await server.restart();
    expect(await server.call('GET', 'k')).toBe('saved');
    server.reset();
    await server.restart();
    expect(await server.call('GET', 'k')).toBeNull();
    const dir = await dirOf(server);
    await server.close();
    expect(existsSync(dir)).toBe(false);
  });

  it('still finds its other files from the working folder', async () => {
    workIn({ 'users.acl': 'user ada on nopass\n' });
    const server = await testServer({ config: { aclfile: 'users.acl' } });
    await server.call('SAVE');
    expect(await server.call('ACL', 'LOAD')).toBe('OK');
  });

  it('has a folder of its own in a topology', async () => {
    const group = await testSentinel({ replicas: 1, sentinels: 1 });
    const nodes = [group.primary, ...group.replicas];
    expect(await Promise.all(nodes.map((node) => node.call('SAVE')))).toEqual(['OK', 'OK']);
    const dirs = await Promise.all(nodes.map(dirOf));
    await group.close();
    expect([new Set(dirs).size, dirs.filter(existsSync)]).toEqual([2, []]);
  });
});

describe('a dir that is missing at the start', () => {
  it('is made, with its parents', async () => {
    const dir = join(folderWith(), 'data', 'redis');
    await (await testServer({ config: { dir } })).call('SAVE');
    expect(readdirSync(dir)).toContain('dump.rdb');
  });

  it('is refused with the cause if it cannot be made', async () => {
    const dir = join(folderWith({ file: '' }), 'file', 'redis');
    await expect(testServer({ config: { dir } })).rejects.toThrow('the folder cannot be made');
  });
});

describe('the temporary folder', () => {
  it('is what CONFIG GET dir names, before the first save too', async () => {
    const cwd = workIn();
    const server = await testServer();
    const dir = await dirOf(server);
    await server.call('SAVE');
    expect([readdirSync(dir), readdirSync(cwd)]).toEqual([expect.arrayContaining(['dump.rdb']), []]);
  });

  it('goes when the process exits without closing the server', async () => {
    const before = process.listeners('exit');
    const server = await testServer();
    const dir = await dirOf(server);
    await server.restart();
    for (const listener of process.listeners('exit')) if (!before.includes(listener)) listener(0);
    expect([existsSync(dir), process.listeners('exit')]).toEqual([false, before]);
  });

  it('is swept up by a later server if its process was killed a while ago', async () => {
    const temporary = folderWith();
    for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const live = await dirOf(await testServer());
    const { pid } = spawnSync(process.execPath, ['--version']);
    const [old, recent] = ['oldone', 'recent'].map((ending) => live.replace(/\d+-\w{6}$/, `${pid}-${ending}`));
    for (const path of [old, recent]) mkdirSync(path);
    for (const path of [old, live]) utimesSync(path, 0, 0);
    await dirOf(await testServer());
    expect([old, recent, live].map((path) => existsSync(path))).toEqual([false, true, true]);
  });
});
