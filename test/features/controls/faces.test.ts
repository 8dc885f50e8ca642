// Each control, through each way to it: the library, a worker thread, and the RESPLICA command.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { useBuiltLibrary } from '../../support/built-library.ts';
import { folderWith } from '../../support/files.ts';
import { RawClient } from '../../support/raw-client.ts';
import { rawClient, testServer } from '../../support/server.ts';

const NEW_YEAR = +new Date('2030-01-01');
const PATIENCE = { timeout: 20_000, interval: 5 };
const built = useBuiltLibrary();
const inThread = (options?) => built.start({ ...options, thread: true });

const untilBlocked = (redis) =>
  expect.poll(() => redis.call('INFO', 'clients'), PATIENCE).toContain('blocked_clients:1');
const ping = async (redis) => (await rawClient(redis)).call('PING');

/** The library's controls, each sent as a command. */
async function overTheWire(redis) {
  const client = await rawClient(redis);
  const send = async (...words) => {
    const reply = await client.call('RESPLICA', ...words);
    if (reply.startsWith('-')) throw new Error(reply);
    return Number(reply.slice(1));
  };
  const wordsOf = (options) => Object.entries(options).flatMap(([name, all]) => [all].flat().flatMap((v) => [name, v]));
  const under = (container, names, words) =>
    Object.fromEntries(names.map((name) => [name, (...args) => send(container, name, ...args.flatMap(words))]));
  return {
    clock: under('CLOCK', ['advance', 'set', 'freeze', 'resume', 'now'], (value) => value),
    faults: under('FAULT', ['fail', 'delay', 'dropReply', 'disconnect', 'clear'], wordsOf),
    reset: () => send('RESET'),
    checkpoint: () => send('CHECKPOINT'),
    snapshot: () => send('SNAPSHOT', 'saved').then(() => 'saved'),
    restore: (name) => send('RESTORE', name),
    restart: () => send('RESTART').then(() => expect.poll(() => ping(redis), PATIENCE).toBe('+PONG\r\n')),
    goOffline: () => send('OFFLINE', 3_600_000),
  };
}

describe.each([
  ['in the library', testServer, (redis) => redis],
  ['in a thread', inThread, (redis) => redis],
  ['over the wire', testServer, overTheWire],
])('%s', (_title, start, controlsOf) => {
  async function setUp(options?) {
    const redis = await start(options);
    return { redis, controls: await controlsOf(redis), client: await rawClient(redis) };
  }

  it('freezes, sets, advances and resumes the clock', async () => {
    const { redis, controls, client } = await setUp();
    await controls.clock.freeze();
    await controls.clock.set(NEW_YEAR);
    await client.call('SET', 'k', 'v', 'EX', 60);
    const popped = client.call('BLPOP', 'q', 60);
    await untilBlocked(redis);
    await controls.clock.advance(60_000);
    expect([await controls.clock.now(), await redis.call('DBSIZE')]).toEqual([NEW_YEAR + 60_000, 0]);
    expect(await popped).toBe('*-1\r\n');
    await controls.clock.resume();
    await expect.poll(() => controls.clock.now()).toBeGreaterThan(NEW_YEAR + 60_000);
  });

  it('fails the commands of a list or a category, after some have passed', async () => {
    const { controls, client } = await setUp();
    await controls.faults.fail({ command: ['@write', 'TTL'], key: 'a*', after: 1, times: 2, error: 'OOM full' });
    const replies = [];
    for (const line of ['SET a 1', 'GET a', 'SET b 1', 'INCR a', 'TTL a', 'INCR a'])
      replies.push(await client.call(...line.split(' ')));
    expect(replies).toEqual(['+OK\r\n', '$1\r\n1\r\n', '+OK\r\n', '-OOM full\r\n', '-OOM full\r\n', ':2\r\n']);
  });

  it('delays every command until the faults are cleared, and counts each once', async () => {
    const { redis, controls, client } = await setUp();
    await controls.faults.fail({ command: 'INCR', after: 1, error: 'ERR second' });
    await controls.faults.delay({ ms: 1, times: 1 });
    expect([await client.call('INCR', 'n'), await client.call('INCR', 'n')]).toEqual([':1\r\n', '-ERR second\r\n']);
    await controls.faults.delay({ ms: 3_600_000 });
    const held = client.call('DEL', 'n');
    await expect.poll(() => redis.call('CLIENT', 'LIST')).toContain('cmd=del');
    expect(await redis.call('EXISTS', 'n')).toBe(1);
    await controls.faults.clear();
    expect(await held).toBe(':1\r\n');
  });

  it.each([
    ['dropReply', '1'],
    ['disconnect', null],
  ])('closes the connection for %s', async (kind, stored) => {
    const { redis, controls, client } = await setUp();
    await controls.faults[kind]({ command: 'INCR' });
    await expect(client.call('INCR', 'n')).rejects.toThrow('closed');
    expect(await redis.call('GET', 'n')).toBe(stored);
  });

  it('names an unknown command or category', async () => {
    const { controls } = await setUp();
    await expect(async () => controls.faults.disconnect({ command: 'GTE' })).rejects.toThrow("no command 'GTE'");
    await expect(async () => controls.faults.disconnect({ command: '@rite' })).rejects.toThrow("no category '@rite'");
  });

  it('restores a snapshot', async () => {
    const { redis, controls } = await setUp({ data: { k: 'first' } });
    const saved = await controls.snapshot();
    await redis.call('MSET', 'k', 'second', 'other', 'v');
    await controls.restore(saved);
    expect(redis.getData()).toEqual({ k: 'first' });
  });

  it('resets to the starting data, with the time that each key had left', async () => {
    const { redis, controls, client } = await setUp({ now: NEW_YEAR, data: { k: { $value: 'v', $ttl: 3600 } } });
    await controls.clock.advance(7_200_000);
    await controls.faults.disconnect({ command: 'TTL' });
    await redis.call('SET', 'other', 'v');
    await controls.reset();
    expect(await client.call('TTL', 'k')).toMatch(/^:3[56]\d\d/);
    expect(Object.keys(redis.getData())).toEqual(['k']);
  });

  it("resets to a checkpoint's data, scripts, settings, users and clock, also after a restart", async () => {
    const { redis, controls, client } = await setUp();
    await controls.clock.freeze();
    await controls.clock.set(NEW_YEAR);
    await redis.call('XGROUP', 'CREATE', 'jobs', 'workers', '$', 'MKSTREAM');
    await redis.call('CONFIG', 'SET', 'maxmemory', '64mb');
    await redis.call('ACL', 'SETUSER', 'app', 'on', '>pw', '~*', '+@all');
    const kept = await redis.call('SCRIPT', 'LOAD', 'return 1');
    await client.call('AUTH', 'app', 'pw');
    await controls.checkpoint();
    const later = await redis.call('SCRIPT', 'LOAD', 'return 2');
    const expectCheckpoint = async () => {
      expect(await redis.call('SCRIPT', 'EXISTS', kept, later)).toEqual([1, 0]);
      expect(await redis.call('EVALSHA', kept, 0)).toBe(1);
      expect(await redis.call('CONFIG', 'GET', 'maxmemory')).toEqual(['maxmemory', '67108864']);
      expect(await redis.call('ACL', 'USERS')).toEqual(['app', 'default']);
      expect(await redis.call('XINFO', 'GROUPS', 'jobs')).toHaveLength(1);
      expect(redis.clock.now()).toBe(NEW_YEAR);
    };
    for (const line of ['FLUSHALL', 'CONFIG SET maxmemory 0', 'ACL SETUSER other'])
      await redis.call(...line.split(' '));
    await controls.clock.resume();
    await controls.reset();
    await expectCheckpoint();
    expect(await client.call('ACL', 'WHOAMI')).toContain('app');

    await controls.restart();
    expect(await redis.call('DBSIZE')).toBe(0);
    await (await controlsOf(redis)).reset();
    await expectCheckpoint();
  });

  it('goes offline, and keeps the data', async () => {
    const { redis, controls, client } = await setUp({ data: { k: 'v' } });
    await controls.goOffline();
    await client.closed;
    await expect(RawClient.connect(redis.port)).rejects.toThrow('ECONNREFUSED');
    await redis.goOnline();
    expect(await (await rawClient(redis)).call('GET', 'k')).toBe('$1\r\nv\r\n');
  });
});

describe.each([
  ['in the library', testServer],
  ['in a thread', inThread],
])('%s', (_title, start) => {
  function fakeDate() {
    vi.useFakeTimers({ toFake: ['Date'], now: NEW_YEAR });
    onTestFinished(() => void vi.useRealTimers());
    return (milliseconds) => vi.setSystemTime(Date.now() + milliseconds);
  }

  it('sets and gets data of every shape', async () => {
    const redis = await start();
    const data = { b: Buffer.from([255]), l: ['a'], s: new Set(['a']), h: { f: 'v' }, z: new Map([['m', 1]]) };
    redis.setData(data, { db: 1 });
    expect([redis.getData(), redis.getData({ db: 1 })]).toStrictEqual([{}, data]);
    expect(() => redis.setData({ k: null })).toThrow(TypeError);
  });

  it('calls commands, with bytes and errors', async () => {
    const redis = await start();
    await redis.call('SET', 'k', Buffer.from([255]));
    expect(await redis.callBuffer('MGET', 'k')).toStrictEqual([Buffer.from([255])]);
    await expect(redis.call('INCR', 'k')).rejects.toMatchObject({ name: 'ReplyError' });
    await expect(redis.call('SET', 'k', () => 1)).rejects.toThrow(TypeError);
  });

  it('loads a dump, by path or URL', async () => {
    const dir = folderWith();
    await (await testServer({ config: { dir }, data: { k: 'v' } })).call('SAVE');
    const redis = await start();
    await redis.load(pathToFileURL(join(dir, 'dump.rdb')));
    expect(redis.getData()).toEqual({ k: 'v' });
    await expect(redis.load(join(dir, 'missing'))).rejects.toMatchObject({ code: 'ENOENT' });
  });

  it("follows the test's Date, and is up to date for the very next command", async () => {
    const redis = await start();
    const client = await rawClient(redis);
    const advance = fakeDate();
    redis.clock.follow();
    for (let round = 0; round < 20; round++) {
      await client.call('SET', 'k', 'v', 'PX', 1000);
      advance(999);
      expect(await client.call('PTTL', 'k')).toBe(':1\r\n');
      advance(1);
      expect(await client.call('DBSIZE')).toBe(':0\r\n');
    }
    expect(redis.clock.now()).toBe(Date.now());
  });

  it('times a blocked client out when the followed clock moves, with no command to prompt it', async () => {
    const redis = await start();
    const advance = fakeDate();
    redis.clock.follow();
    const popped = (await rawClient(redis)).call('BLPOP', 'q', 3600);
    await untilBlocked(redis);
    advance(3_600_000);
    expect(await popped).toBe('*-1\r\n');
  });

  it('follows through a reset only after a checkpoint', async () => {
    const redis = await start();
    redis.clock.follow(() => 5000);
    redis.reset();
    expect(redis.clock.now()).toBeGreaterThan(5000);
    redis.clock.follow(() => 5000);
    redis.checkpoint();
    redis.clock.advance(1);
    expect(redis.clock.now()).toBe(5001);
    redis.reset();
    expect(redis.clock.now()).toBe(5000);
  });

  it('reports a reply with its client and its bytes', async () => {
    const redis = await start();
    const client = await rawClient(redis);
    await client.call('CLIENT', 'SETNAME', 'app');
    const next = redis.waitFor('reply', 'rpush');
    await client.call('PING');
    await client.call('RPUSH', 'k', '\xff');
    expect(await next).toStrictEqual({
      ...{ name: 'RPUSH', args: ['k', '\ufffd'], argsBuffer: [Buffer.from('k'), Buffer.from([255])], db: 0 },
      client: { id: 1, name: 'app', user: 'default', address: `127.0.0.1:${client.socket.localPort}` },
      ...{ origin: 'network', ran: true, reply: 1 },
    });
  });

  it('reports how each command ended: failed, refused, faulted, timed out, or inside another', async () => {
    const redis = await start({ data: { k: 'text' } });
    const client = await rawClient(redis);
    const seen = [];
    const note = ({ name, ran, reply, error, fault }) => seen.push([name, ran, error?.split(' ')[0] ?? reply, fault]);
    redis.on('reply', note);
    redis.faults.fail({ command: 'GET', error: 'LOADING now' });
    redis.faults.delay({ command: 'STRLEN', ms: 1 });
    redis.faults.disconnect({ command: 'DEL' });
    const lines = ['INCR k', 'NOPE', 'GET k', 'STRLEN k', 'BLPOP q 0.001', 'MULTI', 'ECHO a', 'EXEC'];
    for (const line of [...lines, "EVAL return(redis.call('DBSIZE')) 0"]) await client.call(...line.split(' '));
    await expect(client.call('DEL', 'k')).rejects.toThrow('closed');
    redis.off('reply', note);
    await redis.call('PING');
    expect(seen).toEqual([
      ['INCR', true, 'ERR', undefined],
      ['NOPE', false, 'ERR', undefined],
      ['GET', false, 'LOADING', 'fail'],
      ['STRLEN', true, 4, 'delay'],
      ['BLPOP', true, null, undefined],
      ['MULTI', true, 'OK', undefined],
      ['ECHO', true, 'a', undefined],
      ['EXEC', true, ['a'], undefined],
      ['DBSIZE', true, 1, undefined],
      ['EVAL', true, 1, undefined],
      ['DEL', false, undefined, 'disconnect'],
    ]);
  });

  it('calls a `once` listener once, also after a restart', async () => {
    const redis = await start();
    const listener = vi.fn();
    redis.once('command', listener);
    await redis.restart();
    await Promise.all([redis.call('PING'), redis.call('TIME')]);
    expect(listener.mock.calls).toEqual([[{ name: 'PING', args: [], db: 0, origin: 'embedded' }]]);
  });

  it('gives up waiting after the timeout, or when the server closes', async () => {
    const redis = await start();
    await expect(redis.waitFor('command', 'GET', { timeout: 1 })).rejects.toThrow("No 'command' event for GET");
    expect(() => redis.waitFor('replied')).toThrow("no event 'replied'");
    const waiting = expect(redis.waitFor('reply', () => false, { timeout: 60_000 })).rejects.toThrow('closed');
    await redis.close();
    await waiting;
  });

  it("counts a fault's hits, and still knows them and its URL once it is closed", async () => {
    const redis = await start({ config: { requirepass: 'pw' } });
    const fault = redis.faults.fail({ error: 'ERR no' });
    await ping(redis);
    fault.remove();
    expect([await ping(redis), fault.hits]).toEqual([expect.stringMatching(/^-NOAUTH/), 1]);
    await redis.close();
    expect([fault.hits, redis.url]).toEqual([1, `redis://default:pw@127.0.0.1:${redis.port}`]);
    await expect(redis.call('PING')).rejects.toThrow('closed');
    expect(() => redis.reset()).toThrow('closed');
  });

  it('rejects a bad directive', async () => {
    await expect(start({ config: { maxmemroy: 1 } })).rejects.toMatchObject({ name: 'ConfigError' });
  });
});

describe('a server in a thread', () => {
  const node = (script, ...flags) => String(execFileSync(process.execPath, [...flags, '-e', script], PATIENCE));

  it.each([false, true])("serves a child that blocks the test's thread, with follow %s", async (follows) => {
    const redis = await inThread();
    if (follows) redis.clock.follow();
    const printed = node(
      `net.connect(${redis.port}, '127.0.0.1').end('SET a 1\\r\\nINCR a\\r\\n').pipe(process.stdout)`,
    );
    expect([printed, redis.getData()]).toEqual(['+OK\r\n:2\r\n', { a: '2' }]);
  });

  it('trades snapshots with a server in this thread', async () => {
    const [there, here] = [await inThread({ data: { k: 'v' } }), await built.start()];
    here.restore(there.snapshot());
    expect(here.getData()).toEqual({ k: 'v' });
  });

  it.each(['close()', "call('SHUTDOWN').catch(() => {})"])('lets the process end after %s', (ending) => {
    const start = `require(${JSON.stringify(built.path)}).startServer({ thread: true })`;
    expect(node(`${start}.then((s) => (s.clock.follow(), s.${ending})).then(() => console.log('ended'))`)).toBe(
      'ended\n',
    );
  });

  it('does not run what the process was told to preload', () => {
    const preload = join(folderWith({ 'preload.cjs': "require('fs').writeSync(1, 'once')" }), 'preload.cjs');
    const script = `require(${JSON.stringify(built.path)}).startServer({ thread: true }).then((s) => s.close())`;
    expect(node(script, '--require', preload)).toBe('once');
  });
});

it.each([
  ['in the library', testServer],
  ['in a thread', inThread],
])('reads a reply 1,024 arrays deep and refuses a deeper one, %s', async (_title, start) => {
  const server = await start();
  const errors = [];
  server.on('reply', ({ name, error }) => name === 'EVAL' && errors.push(error));
  const nested = (depth) => server.call('EVAL', 'local l = 7 for _ = 1, ARGV[1] + 0 do l = {l} end return l', 0, depth);
  const refusal = 'The reply cannot be made a JavaScript value: its arrays are nested more than 1024 deep';

  expect(JSON.stringify(await nested(1024))).toBe(`${'['.repeat(1024)}7${']'.repeat(1024)}`);
  for (const depth of [1025, 9000]) await expect(nested(depth)).rejects.toThrow(refusal);
  expect(await server.call('PING')).toBe('PONG');
  expect(errors).toEqual([undefined, refusal, refusal]);
});
