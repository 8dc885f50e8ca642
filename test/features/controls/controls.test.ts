import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLIENTS } from '../../support/client-libraries.ts';
import { folderWith } from '../../support/files.ts';
import { RawClient } from '../../support/raw-client.ts';
import { rawClient, testServer } from '../../support/server.ts';

const NEW_YEAR = new Date('2030-01-01');

const untilBlocked = (redis) => expect.poll(() => redis.call('INFO', 'clients')).toContain('blocked_clients:1');

describe.each(Object.keys(CLIENTS))('through %s', (name) => {
  async function setUp(options) {
    const redis = await testServer(options);
    return { redis, send: await CLIENTS[name](redis) };
  }

  it('expires keys and fields the moment the clock reaches their deadline', async () => {
    const { redis, send } = await setUp();
    redis.clock.freeze();
    await send('SET', 'k', 'v', 'EX', 60);
    await send('HSETEX', 'h', 'EX', 60, 'FIELDS', 1, 'f', 'v');
    redis.clock.advance(59_999);
    expect([await send('PTTL', 'k'), await send('DBSIZE')]).toEqual([1, 2]);
    redis.clock.advance(1);
    expect(await send('DBSIZE')).toBe(0);
  });

  it('times a blocked command out when the clock passes its timeout', async () => {
    const { redis, send } = await setUp();
    const popped = send('BLPOP', 'q', 3600);
    await untilBlocked(redis);
    redis.clock.advance(3_600_000);
    expect(await popped).toBeNull();
  });

  it('shows one clock to TIME, stream ids, idle times and scripts', async () => {
    const { redis, send } = await setUp();
    redis.clock.freeze();
    redis.clock.set(NEW_YEAR);
    expect(await send('XADD', 's', '*', 'f', 'v')).toBe(`${+NEW_YEAR}-0`);
    redis.clock.advance(32_000);
    const seconds = String(NEW_YEAR / 1000 + 32);
    expect(await send('TIME')).toEqual([seconds, '0']);
    expect(await send('EVAL', "return redis.call('TIME')[1]", 0)).toBe(seconds);
    expect(await send('OBJECT', 'IDLETIME', 's')).toBe(32);
    redis.clock.resume();
    await expect.poll(() => redis.clock.now()).toBeGreaterThan(+NEW_YEAR + 32_000);
  });

  it('gives a seed the picks and the ids that tests may have written down', async () => {
    const redis = await testServer({ seed: 7 });
    const members = Array.from({ length: 200 }, (_, i) => `m${i}`);
    await redis.call('SADD', 's', ...members);
    await redis.call('MSET', ...members);
    await redis.call('ZADD', 'z', ...members.flatMap((member, i) => [i, member]));
    expect(await redis.call('SPOP', 's', 3)).toEqual(['m153', 'm169', 'm107']);
    expect((await redis.call('SMEMBERS', 's')).slice(0, 3)).toEqual(['m165', 'm182', 'm125']);
    expect(await redis.call('RANDOMKEY')).toBe('m18');
    expect(await redis.call('INFO', 'server')).toContain('run_id:b9a5e90a420996b124ba9285c7508c59cde6a1d9');
  });

  it('repeats random choices and table orders under one seed, also after a reset', async () => {
    const outcome = async ({ send }) => {
      await send('SADD', 's', ...Array.from({ length: 300 }, (_, i) => `m${i}`));
      return [[...(await send('SMEMBERS', 's'))], await send('SPOP', 's'), await send('SRANDMEMBER', 's', 5)];
    };
    const servers = await Promise.all([{ seed: 7 }, { seed: 7 }, { seed: 8 }, {}, {}].map(setUp));
    const [first, same, other, unseeded, unseededToo] = await Promise.all(servers.map(outcome));
    servers[0].redis.reset();
    expect([same, await outcome(servers[0])]).toEqual([first, first]);
    expect(other).not.toEqual(first);
    expect(unseeded).not.toEqual(unseededToo);
  });

  it('restores every database with the time its keys had left, any number of times', async () => {
    const { redis, send } = await setUp();
    redis.clock.freeze();
    await send('SELECT', 3);
    await send('SET', 'k', 'saved', 'EX', 60);
    await send('HSETEX', 'h', 'EX', 30, 'FIELDS', 1, 'f', 'v');
    const saved = redis.snapshot();
    for (let i = 0; i < 2; i++) {
      await send('MSET', 'k', 'changed', 'extra', 1);
      redis.clock.advance(3_600_000);
      redis.restore(saved);
      const state = [['GET', 'k'], ['TTL', 'k'], ['HTTL', 'h', 'FIELDS', 1, 'f'], ['DBSIZE']].map((words) =>
        send(...words),
      );
      expect(await Promise.all(state)).toEqual(['saved', 60, [30], 2]);
    }
  });

  it('loads a dump without touching it, and keeps its data if the dump is damaged', async () => {
    const dir = folderWith();
    const source = await testServer({ config: { dir, save: '3600 1' } });
    await source.call('SET', 'k', 'from the dump');
    await source.close();
    const [dump, damaged] = [join(dir, 'dump.rdb'), join(dir, 'damaged.rdb')];
    const bytes = readFileSync(dump);
    writeFileSync(damaged, bytes.subarray(0, -12));
    const { redis, send } = await setUp();
    await redis.load(dump);
    await expect(redis.load(damaged)).rejects.toThrow(/damaged\.rdb, at byte \d+: the data ends too soon/);
    expect([await send('GET', 'k'), readFileSync(dump)]).toEqual(['from the dump', bytes]);
  });

  it('resets data, scripts, settings, faults and time, and keeps the connection', async () => {
    const { redis, send } = await setUp({ now: NEW_YEAR, config: { 'maxmemory-policy': 'allkeys-lru' } });
    const id = await send('CLIENT', 'ID');
    await send('SET', 'k', 'v');
    const sha = await send('SCRIPT', 'LOAD', 'return 1');
    await send('CONFIG', 'SET', 'maxmemory-policy', 'noeviction', 'requirepass', 'secret');
    redis.faults.fail({ error: 'ERR no' });
    redis.clock.advance(86_400_000);
    redis.reset();
    expect([await send('CLIENT', 'ID'), await send('DBSIZE'), await send('SCRIPT', 'EXISTS', sha)]).toEqual([
      id,
      0,
      [0],
    ]);
    expect(await redis.call('CONFIG', 'GET', 'maxmemory-policy')).toEqual(['maxmemory-policy', 'allkeys-lru']);
    expect(await (await rawClient(redis)).call('PING')).toBe('+PONG\r\n');
    expect(redis.clock.now() - NEW_YEAR).toBeLessThan(3_600_000);
  });

  it('comes back online when it is reset', async () => {
    const { redis, send } = await setUp();
    await redis.goOffline();
    redis.reset();
    expect(await withRetry(send, 'PING')).toBe('PONG');
  });

  it('times out a wait that a reset would leave far in the future', async () => {
    const { redis, send } = await setUp();
    redis.clock.set(new Date('2100-01-01'));
    const popped = send('BLPOP', 'q', 3600);
    await untilBlocked(redis);
    redis.reset();
    expect([await popped, await send('CLIENT', 'INFO')]).toEqual([null, expect.stringContaining(' age=0 ')]);
  });

  it('discards a transaction that meets a fault', async () => {
    const { redis, send } = await setUp();
    redis.faults.fail({ command: 'INCR', error: 'OOM no room' });
    await send('MULTI');
    await send('SET', 'k', 'v');
    await expect(send('INCR', 'n')).rejects.toThrow('OOM no room');
    await expect(send('EXEC')).rejects.toThrow('EXECABORT');
    expect(await send('DBSIZE')).toBe(0);
  });

  it('fails only the commands and keys that match, as often as asked', async () => {
    const { redis, send } = await setUp();
    const fault = redis.faults.fail({ command: 'get', key: 'user:*', error: 'LOADING not now', times: 1 });
    expect([await send('SET', 'user:1', 'v'), await send('GET', 'cart:1'), await redis.call('GET', 'user:1')]).toEqual([
      'OK',
      null,
      'v',
    ]);
    await expect(send('GET', 'user:1')).rejects.toThrow('LOADING not now');
    expect([await send('GET', 'user:1'), fault.hits]).toEqual(['v', 1]);
  });

  it('keeps replies in order behind a delayed command', async () => {
    const { redis, send } = await setUp();
    const fault = redis.faults.delay({ command: 'SET', ms: 3_600_000 });
    const replies = Promise.all([send('SET', 'k', 'v'), send('GET', 'k')]);
    await expect.poll(() => fault.hits).toBe(1);
    expect(await redis.call('GET', 'k')).toBeNull();
    redis.faults.clear();
    expect(await replies).toEqual(['OK', 'v']);
  });

  // ioredis sends an unanswered command again by itself; with node-redis the application does.
  const withRetry = (send, ...words) => send(...words).catch(() => send(...words));

  it('counts twice when a client retries after a dropped reply', async () => {
    const { redis, send } = await setUp();
    redis.faults.dropReply({ command: 'INCR', times: 1 });
    expect(await withRetry(send, 'INCR', 'n')).toBe(2);
  });

  it('counts once when a client retries after a disconnection', async () => {
    const { redis, send } = await setUp();
    const fault = redis.faults.disconnect({ command: 'INCR', times: 1 });
    expect([await withRetry(send, 'INCR', 'n'), fault.hits]).toEqual([1, 1]);
  });

  it('lets a client reconnect to the same data after an outage', async () => {
    const { redis, send } = await setUp();
    await send('SET', 'k', 'v');
    await redis.goOffline();
    await expect(RawClient.connect(redis.port)).rejects.toThrow('ECONNREFUSED');
    const reply = withRetry(send, 'GET', 'k');
    await redis.goOnline();
    expect(await reply).toBe('v');
  });

  it.each([
    ['nothing without persistence', () => ({}), [null, null]],
    ['what was saved with a dump', () => ({ dir: folderWith(), save: '3600 1' }), ['1', null]],
    ['everything with the AOF', () => ({ dir: folderWith(), appendonly: true }), ['1', '2']],
  ])('brings back after a restart %s', async (_title, configOf, expected) => {
    const config = configOf();
    const { redis, send } = await setUp({ config });
    await send('SET', 'a', 1);
    if (config.save) await send('SAVE');
    await send('SET', 'b', 2);
    await redis.restart();
    await expect.poll(() => send('MGET', 'a', 'b')).toEqual(expected);
  });

  it('reports each command to a listener until it is taken off', async () => {
    const { redis, send } = await setUp();
    const seen = [];
    const listener = (event) => seen.push(event);
    await send('SELECT', 2);
    redis.on('command', listener);
    await send('set', 'k', 'żółw');
    redis.off('command', listener);
    await send('GET', 'k');
    expect(seen).toEqual([{ name: 'SET', args: ['k', 'żółw'], db: 2, origin: 'network' }]);
  });
});

it('goes on logging after a reset, if the AOF was switched on before the checkpoint', async () => {
  const redis = await testServer({ config: { 'enable-debug-command': 'yes' } });
  await redis.call('CONFIG', 'SET', 'appendonly', 'yes');
  await redis.call('SET', 'kept', 'v');
  redis.checkpoint();
  await redis.call('SET', 'dropped', 'v');
  redis.reset();
  await redis.call('SET', 'new', 'v');
  await redis.call('DEBUG', 'LOADAOF');
  expect(redis.getData()).toEqual({ kept: 'v', new: 'v' });
});

it('trips WATCH and invalidates caches when it restores', async () => {
  const redis = await testServer();
  const client = await rawClient(redis);
  await redis.call('SET', 'k', 'v');
  for (const line of ['HELLO 3', 'CLIENT TRACKING ON', 'WATCH k', 'MULTI']) await client.call(...line.split(' '));
  redis.restore(redis.snapshot());
  expect(await client.read()).toBe('>2\r\n$10\r\ninvalidate\r\n_\r\n');
  expect(await client.call('EXEC')).toBe('_\r\n');
});

it('has announced every expiry, the earliest first, when the clock has moved', async () => {
  const redis = await testServer({ config: { 'notify-keyspace-events': 'Ex' } });
  const client = await rawClient(redis);
  await client.call('SUBSCRIBE', '__keyevent@0__:expired');
  await redis.call('SET', 'late', 'v', 'EX', 7200);
  await redis.call('SET', 'early', 'v', 'EX', 3600);
  redis.clock.advance(7_200_000);
  const heard = [await client.call('PING'), await client.read(), await client.read()];
  expect(heard.join('').match(/early|late|pong/g)).toEqual(['early', 'late', 'pong']);
});

it("is a primary again after a reset, and repeats Lua's random numbers", async () => {
  const [redis, other] = await Promise.all([testServer(), testServer()]);
  const draw = () => redis.call('EVAL', "redis.call('SET', 'k', 'v') return math.random(1e9)", 0);
  const first = await draw();
  await redis.call('REPLICAOF', other.host, other.port);
  redis.reset();
  expect(await draw()).toBe(first);
});

it('comes back from SHUTDOWN by a restart, and by nothing else', async () => {
  const redis = await testServer();
  const client = await rawClient(redis);
  client.send('SHUTDOWN');
  await expect.poll(() => redis.engine.isStopped).toBe(true);
  await expect(redis.goOnline()).rejects.toThrow('restart() starts it again');
  await redis.restart();
  expect(await (await rawClient(redis)).call('PING')).toBe('+PONG\r\n');
});

it('keeps restored data across a restart with the AOF', async () => {
  const redis = await testServer({ config: { dir: folderWith(), appendonly: true } });
  await redis.call('SET', 'k', 'saved');
  const saved = redis.snapshot();
  await redis.call('SET', 'k', 'changed');
  redis.restore(saved);
  await redis.call('SET', 'later', 'too');
  await redis.restart();
  expect(await redis.call('MGET', 'k', 'later')).toEqual(['saved', 'too']);
});

it('sends the replies before a dropped one, and runs nothing after it', async () => {
  const redis = await testServer();
  const client = await rawClient(redis);
  redis.faults.dropReply({ key: 'b' });
  client.write('INCR a\r\nINCR b\r\nINCR c\r\n');
  await client.closed;
  expect([client.frames.map(({ raw }) => raw), await redis.call('MGET', 'a', 'b', 'c')]).toEqual([
    [':1\r\n'],
    ['1', '1', null],
  ]);
});

it('lets a blocked command take its element before its reply is dropped', async () => {
  const redis = await testServer();
  const client = await rawClient(redis);
  redis.faults.dropReply({ command: 'BLPOP' });
  client.send('BLPOP', 'q', 0);
  await untilBlocked(redis);
  await redis.call('RPUSH', 'q', 'job');
  await client.closed;
  expect([client.frames, await redis.call('LLEN', 'q')]).toEqual([[], 0]);
});

it('delays a command once, and then lets it meet the next fault', async () => {
  const redis = await testServer();
  const delay = redis.faults.delay({ ms: 1 });
  const failure = redis.faults.fail({ command: 'client', error: 'ERR two\r\nlines' });
  const client = await rawClient(redis);
  expect([await client.call('CLIENT', 'ID'), delay.hits]).toEqual(['-ERR two  lines\r\n', 1]);
  failure.remove();
  expect([await client.call('CLIENT', 'GETNAME'), delay.hits]).toEqual(['$-1\r\n', 2]);
});

it('throws at once for a misspelt option, command or value', async () => {
  const redis = await testServer();
  expect(() => redis.faults.fail({ comand: 'GET', error: 'ERR x' })).toThrow("no option 'comand'");
  expect(() => redis.faults.disconnect({ command: 'GTE' })).toThrow("no command 'GTE'");
  expect(() => redis.faults.delay({ command: 'GET' })).toThrow('ms must be');
  expect(() => redis.faults.fail({ command: 'GET' })).toThrow('error must be');
  expect(() => redis.faults.dropReply('GET')).toThrow('an object of options');
  expect(() => redis.faults.dropReply({ key: /user/ })).toThrow('key must be a string');
  expect(() => redis.restore({})).toThrow('what snapshot() returned');
  expect(() => redis.on('command')).toThrow('must be a function');
  await expect(redis.call('SET', 'k', undefined)).rejects.toThrow('not undefined');
  expect(() => redis.clock.advance('5')).toThrow("not '5'");
  expect(() => redis.clock.advance(-1)).toThrow('at least 0');
  expect(() => redis.clock.set(new Date('never'))).toThrow('Invalid Date');
  await expect(testServer({ sead: 1 })).rejects.toThrow("no option 'sead'");
  await expect(redis.call('SUBSCRIBE', 'news')).rejects.toThrow('use a client');
});

it('leaves its port closed when it is closed during a restart', async () => {
  const redis = await testServer();
  await Promise.all([redis.restart(), redis.close()]);
  await expect(RawClient.connect(redis.port)).rejects.toThrow('ECONNREFUSED');
});
