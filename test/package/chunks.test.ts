// The library as it is built: a core, and chunks that are loaded on first use.
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { compileFunction } from 'node:vm';
import { Redis } from 'ioredis';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { buildLibrary } from '../../.tools/library.mjs';
import { caseFiles, play, readCases } from '../conformance/cases.ts';
import { folderWith } from '../support/files.ts';
import { testServer } from '../support/server.ts';

let folder = '';

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'resplica-'));
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  await buildLibrary(folder);
  return () => rmSync(folder, { recursive: true });
});

/** A copy of the library that has loaded nothing yet, with its loader and the files that it has asked for. */
function freshLibrary() {
  const index = join(folder, 'index.cjs');
  const require = createRequire(index);
  const module = { exports: undefined };
  const files = [];
  const run = compileFunction(`${readFileSync(index, 'utf8')}\nreturn chunks;`, ['module', 'require']);
  const chunks = run(module, (path) => {
    if (path.startsWith('.')) files.push(join(folder, path));
    return require(path);
  });
  const start = async (options?, how = 'startServer') => {
    const started = await module.exports[how](options);
    onTestFinished(() => started.close());
    return started;
  };
  return { chunks, files, start };
}

describe('the built library', () => {
  it('starts a plain server, answers PING, ticks and closes with the core alone', async () => {
    const { files, start } = freshLibrary();
    const server = await start();
    // Or on a busy machine, PING could be slow enough for the slow log.
    server.engine.dispatcher.slowMicroseconds = Infinity;
    const socket = connect(server.port, server.host).end('*1\r\n$4\r\nPING\r\n');
    expect(await text(socket)).toBe('+PONG\r\n');
    server.server.tick();
    await server.close();
    expect(files).toEqual([]);
    expect(readFileSync(join(folder, 'index.cjs')).length).toBeLessThan(125_000);
  });

  it('serves a client that connects, sets and gets without Lua, RDB or the collections', async () => {
    const { files, start } = freshLibrary();
    const client = new Redis((await start()).url);
    await client.set('key', 'value');
    expect(await client.get('key')).toBe('value');
    await client.quit();
    const loaded = [join(folder, 'index.cjs'), ...files].map((file) => readFileSync(file, 'utf8')).join('');
    const all = readdirSync(join(folder, 'chunks')).map((file) => readFileSync(join(folder, 'chunks', file), 'utf8'));
    for (const name of ['Lexer', 'RdbLoader', 'Skiplist', 'Quicklist']) {
      const declaration = new RegExp(`\\b${name} ?= ?class`, 'i');
      expect(declaration.test(all.join('')), name).toBe(true);
      expect(declaration.test(loaded), name).toBe(false);
    }
  });

  it('loads and keeps the real time although the timers are already fake', async () => {
    const before = Date.now();
    vi.useFakeTimers({ now: 0 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await freshLibrary().start()).clock.now()).toBeGreaterThanOrEqual(before);
  });

  it('can load any chunk first', () => {
    for (const file of readdirSync(join(folder, 'chunks'))) {
      const exported = freshLibrary().chunks.load(file.replace('.cjs', ''));
      expect(Object.values(exported), file).not.toContain(undefined);
    }
  });

  it('has every command of the source', async () => {
    const [source, built] = [await testServer(), await freshLibrary().start()];
    const described = ({ engine }) => engine.commands.all.map(({ name, spec }) => `${name}: ${spec.syntax}`).sort();
    expect(described(built)).toEqual(described(source));
  });

  it('reads back what it saved and logged', async () => {
    for (const appendonly of ['no', 'yes']) {
      const config = { dir: folderWith(), appendonly, save: '3600 1' };
      const writer = await freshLibrary().start({ config });
      await writer.call('ZADD', 'scores', 1.5, 'a');
      await writer.close();
      expect(await (await freshLibrary().start({ config })).call('ZSCORE', 'scores', 'a')).toBe('1.5');
    }
  });

  it.each(['startCluster', 'startSentinel'])('replicates in a topology from %s', async (how) => {
    const topology = await freshLibrary().start({ replicas: 1 }, how);
    const { primary } = topology.shards?.[0] ?? topology;
    expect(await primary.call('INFO', 'replication')).toContain('state=online');
  });

  it.each(caseFiles())('answers as Redis does in %s', async (name) => {
    const library = freshLibrary();
    for (const each of readCases(name)) {
      const server = await library.start();
      expect(await play(each, server.port), each.title).toEqual(each.lines);
      await server.close();
    }
  });
});
