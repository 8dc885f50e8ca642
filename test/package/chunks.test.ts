// The library as it is built: a core, and chunks that are loaded on first use.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join, posix, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { compileFunction } from 'node:vm';
import { Redis } from 'ioredis';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { buildLibrary, keyOf } from '../../.tools/library.mjs';
import { throughCall } from '../../bench/drivers.ts';
import { Trial } from '../../bench/timing.ts';
import { loadWorkloads, titleOf } from '../../bench/workload.ts';
import { caseFiles, play, readCases } from '../conformance/cases.ts';
import { folderWith } from '../support/files.ts';
import { testServer } from '../support/server.ts';

const ENTRIES = {
  'index.cjs': 'src/index.ts',
  'extra.cjs': 'test/package/entries/required.ts',
  'imported.mjs': 'test/package/entries/imported.ts',
};

let folder = '';
/** The source files in each built file. */
let sources: Map<string, string[]>;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'resplica-'));
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  sources = await buildLibrary(folder, ENTRIES);
  return () => rmSync(folder, { recursive: true });
}, 60_000);

/**
 * A copy of the library that has loaded nothing yet, with the chunks that it has asked for. As after
 * jest.resetModules(), each `require` of one of its files runs that file anew.
 */
function freshLibrary() {
  const files = [];
  const run = (file) => {
    const module = { exports: undefined };
    const path = join(folder, file);
    compileFunction(readFileSync(path, 'utf8'), ['module', 'require'])(module, (id) => {
      if (!id.startsWith('.')) return createRequire(path)(id);
      files.push(posix.join(posix.dirname(file), id));
      return run(files.at(-1));
    });
    return module.exports;
  };
  const library = run('index.cjs');
  const start = async (options?, how = 'startServer') => {
    const started = await library[how](options);
    onTestFinished(() => started.close());
    return started;
  };
  const loadFile = (file) =>
    library[Symbol.for('resplica.loader')].load(keyOf(basename(file, '.cjs')), () => run(file));
  return { files, start, loadFile, loadedSources: () => files.flatMap((file) => sources.get(file)) };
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
  });

  it('keeps the core small, with no more of a module than its manifest', () => {
    expect(readFileSync(join(folder, 'index.cjs')).length).toBeLessThan(160_000);
    const ofModules = sources.get('index.cjs').filter((path) => path.startsWith('src/modules/'));
    expect(ofModules).toContain('src/modules/bloom/index.ts');
    expect(ofModules.filter((path) => !path.endsWith('/index.ts'))).toEqual([]);
  });

  it('serves a client that connects, sets and gets without Lua, RDB or the collections', async () => {
    const { start, loadedSources } = freshLibrary();
    const client = new Redis((await start()).url);
    await client.set('key', 'value');
    expect(await client.get('key')).toBe('value');
    await client.quit();
    for (const name of [
      'lua/lexer',
      'rdb/loader',
      'persistence/aof',
      'hashes/xxh3',
      'structures/skiplist',
      'structures/quicklist',
    ]) {
      const isIn = (paths) => paths.some((path) => path.endsWith(`${name}.ts`));
      expect(isIn([...sources.values()].flat()), name).toBe(true);
      expect(isIn([...sources.get('index.cjs'), ...loadedSources()]), name).toBe(false);
    }
  });

  it('deletes a key and runs a script without the collections or the RDB codec', async () => {
    const { start, loadedSources } = freshLibrary();
    await (await start()).call('EVAL', "return redis.call('DEL', 'key')", 0);
    expect(loadedSources()).toContain('src/commands/keys/basics.ts');
    expect(loadedSources().filter((path) => /store\/values\/|rdb\/(reader|writer)/.test(path))).toEqual([]);
  });

  it('loads no module and no Lua for INFO, HELLO, a misspelt command or a reset', async () => {
    const { start, loadedSources } = freshLibrary();
    const server = await start();
    await server.call('INFO', 'everything');
    await server.call('HELLO');
    for (const name of ['GETT', 'BF.ADDD']) await expect(server.call(name)).rejects.toThrow('unknown command');
    server.reset();
    const optional = () => loadedSources().filter((path) => /^src\/modules\/|\/lua\//.test(path));
    expect(optional()).toEqual([]);
    await server.call('BF.ADD', 'filter', 'a');
    expect(optional()).not.toEqual([]);
  });

  it('loads HTTP only to emulate Upstash', async () => {
    const { start, loadedSources } = freshLibrary();
    const ofHttp = () => [...sources.get('index.cjs'), ...loadedSources()].filter((path) => /\/http[/.]/.test(path));
    const plain = await start();
    await plain.call('INFO', 'everything');
    await plain.restart();
    expect(ofHttp().filter((path) => !path.startsWith('src/config/'))).toEqual(['src/features/http/index.ts']);
    const { httpUrl, httpToken } = await start({ emulate: 'upstash' });
    expect(await (await fetch(`${httpUrl}/ping?_token=${httpToken}`)).json()).toEqual({ result: 'PONG' });
    expect(ofHttp()).toContain('src/platform/http.ts');
  });

  it('loads the differences between versions only to emulate one', async () => {
    const { start, loadedSources } = freshLibrary();
    const loaded = () =>
      [...sources.get('index.cjs'), ...loadedSources()].filter((path) => path.includes('/emulation/'));
    await (await start()).call('INFO', 'everything');
    expect(loaded()).toEqual([]);
    const valkey = await start({ emulate: 'valkey-9' });
    expect(await valkey.call('EVAL', "return server.call('DELIFEQ', 'k', 'v')", 0)).toBe(0);
    expect(loaded()).not.toEqual([]);
  });

  it('joins further entry points to the one core, whether required or imported', async () => {
    const program = `
      import { startServer } from './index.mjs';
      import isServer from './extra.mjs';
      import { hasEmptyQueue, isServer as isServerToo } from './imported.mjs';
      const server = await startServer();
      console.log(isServer(server), isServerToo(server), hasEmptyQueue);
      await server.close();`;
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', program], { cwd: folder });
    expect(String(printed)).toBe('true true true\n');
    expect(sources.get('index.cjs').filter((path) => path.startsWith('test/'))).toEqual([]);
  });

  it('loads and keeps the real time although the timers are already fake', async () => {
    const before = Date.now();
    vi.useFakeTimers({ now: 0 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await freshLibrary().start()).clock.now()).toBeGreaterThanOrEqual(before);
  });

  it('can load any chunk first', () => {
    for (const file of readdirSync(join(folder, 'chunks'))) {
      const exported = freshLibrary().loadFile(`chunks/${file}`);
      expect(Object.values(exported), file).not.toContain(undefined);
    }
  });

  it('has every command of the source', async () => {
    const [source, built] = [await testServer(), await freshLibrary().start()];
    const described = ({ engine }) => engine.commands.all.map(({ name, spec }) => `${name}: ${spec.syntax}`).sort();
    expect(described(built)).toEqual(described(source));
  });

  it('runs every workload of the benchmark, and so every data command, without an error', async () => {
    const driver = throughCall(await freshLibrary().start());
    for (const { workloads } of await loadWorkloads()) {
      for (const workload of workloads.filter(({ size }) => size === 'small'))
        await expect(
          Trial.run(driver, workload, (trial) => trial.tryOnce()),
          titleOf(workload),
        ).resolves.toBeDefined();
    }
  }, 60_000);

  it.each([
    ['English stems', 'english', '', 'running', 'runs'],
    ['other stems', 'german', '', 'katzen', 'katze'],
    ['sounds', 'english', 'PHONETIC dm:en', 'john', 'jon'],
  ])('finds the package for %s', async (_, language, options, written, sought) => {
    const server = await freshLibrary().start();
    await server.call(...`FT.CREATE words LANGUAGE ${language} SCHEMA text TEXT ${options}`.trim().split(' '));
    await server.call('HSET', 'word', 'text', written);
    expect(await server.call('FT.SEARCH', 'words', sought, 'NOCONTENT', 'LANGUAGE', language)).toEqual([1, 'word']);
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
