import { RESP_TYPES, WatchError } from 'redis';
import { describe, expect, test } from 'vitest';
import { eventually, nodeRedis } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

describe.each([2, 3])('node-redis in RESP%i', (RESP) => {
  async function setUp() {
    const server = await testServer();
    server.clock.freeze();
    return { server, redis: await nodeRedis(server, { RESP }) };
  }

  test('the handshake signs in, and sets the protocol, the name and the database', async () => {
    const server = await testServer({ config: { requirepass: 'secret' } });
    const redis = await nodeRedis(server, { RESP, password: 'secret', database: 3, name: 'app' });
    expect(await redis.clientInfo()).toMatchObject({ name: 'app', db: 3, resp: RESP });
    expect(await redis.configGet('databases')).toEqual({ databases: '16' });
  });

  test('strings, bitmaps and sketches', async () => {
    const { redis } = await setUp();
    const bytes = Buffer.from([0, 255, 13, 10]);
    await redis.set('blob', bytes, { expiration: { type: 'EX', value: 60 } });
    expect(await redis.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }).get('blob')).toEqual(bytes);
    expect([await redis.ttl('blob'), await redis.bitCount('blob'), await redis.get('absent')]).toEqual([60, 13, null]);
    await redis.mSet({ a: 'kitten', b: 'sitting' });
    expect(await redis.lcs('a', 'b')).toBe('ittn');
    await redis.pfAdd('seen', ['a', 'b', 'a']);
    expect(await redis.pfCount('seen')).toBe(2);
  });

  test('hashes, lists and sets', async () => {
    const { server, redis } = await setUp();
    await redis.hSet('hash', { a: 1, b: 2 });
    expect(await redis.hExpire('hash', ['a', 'absent'], 5)).toEqual([1, -2]);
    server.clock.advance(5001);
    expect(await redis.hGetAll('hash')).toEqual({ b: '2' });
    expect(await redis.hRandFieldCountWithValues('hash', 1)).toEqual([{ field: 'b', value: '2' }]);
    await redis.rPush('list', ['a', 'b']);
    expect(await redis.brPop('list', 0)).toEqual({ key: 'list', element: 'b' });
    await redis.sAdd('set', ['2', '1']);
    expect([await redis.sMembers('set'), await redis.smIsMember('set', ['1', '3'])]).toEqual([
      ['1', '2'],
      [1, 0],
    ]);
  });

  test('sorted sets and places', async () => {
    const { redis } = await setUp();
    const members = [
      { value: 'a', score: -Infinity },
      { value: 'b', score: 0.1 },
      { value: 'c', score: 1e300 },
    ];
    await redis.zAdd('zset', members);
    expect(await redis.zRangeWithScores('zset', 0, -1)).toEqual(members);
    expect(await redis.zmScore('zset', ['b', 'absent'])).toEqual([0.1, null]);
    expect(await redis.bzPopMax('zset', 0)).toEqual({ key: 'zset', ...members[2] });
    await redis.geoAdd('places', [
      { member: 'paris', longitude: 2.35, latitude: 48.85 },
      { member: 'london', longitude: -0.13, latitude: 51.51 },
    ]);
    expect(await redis.geoDist('places', 'paris', 'london', 'km')).toBeCloseTo(344.5, 0);
  });

  test('streams and their groups', async () => {
    const { redis } = await setUp();
    await redis.xGroupCreate('log', 'readers', '$', { MKSTREAM: true });
    const id = await redis.xAdd('log', '*', { f: 'v' });
    const messages = [{ id, message: { f: 'v' } }];
    expect(await redis.xReadGroup('readers', 'ann', { key: 'log', id: '>' })).toMatchObject([
      { name: 'log', messages },
    ]);
    expect(await redis.xPending('log', 'readers')).toMatchObject({ pending: 1, firstId: id });
    expect(await redis.xAutoClaim('log', 'readers', 'bob', 0, '0')).toMatchObject({ nextId: '0-0', messages });
    expect(await redis.xInfoStream('log')).toMatchObject({ length: 1, groups: 1, 'first-entry': messages[0] });
  });

  test('Bloom filters, through the bf client', async () => {
    const { bf } = (await setUp()).redis;
    await bf.reserve('ids', 0.0001, 100, { EXPANSION: 4 });
    expect([await bf.add('ids', 'a'), await bf.add('ids', 'a')]).toEqual([true, false]);
    expect(await bf.mAdd('ids', ['a', 'b'])).toEqual([false, true]);
    expect(await bf.insert('ids', ['c'], { NOCREATE: true })).toEqual([true]);
    expect(await bf.info('ids')).toMatchObject({ Capacity: 100, 'Number of items inserted': 3, 'Expansion rate': 4 });
    expect([await bf.card('ids'), await bf.exists('ids', 'c')]).toEqual([3, true]);
    expect(await bf.mExists('ids', ['b', 'z'])).toEqual([true, false]);
  });

  test('a Bloom filter is copied chunk by chunk', async () => {
    const { redis } = await setUp();
    const { bf } = redis.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
    const items = Array.from({ length: 500 }, (_, i) => `item ${i}`);
    await bf.mAdd('ids', items);
    for (let part = await bf.scanDump('ids', 0); part.iterator !== 0; part = await bf.scanDump('ids', part.iterator)) {
      await bf.loadChunk('copy', part.iterator, part.chunk);
    }
    expect(await bf.mExists('copy', items)).not.toContain(false);
    expect(await redis.bf.info('copy')).toEqual(await redis.bf.info('ids'));
  });

  test('a transaction fails once a watched key has changed', async () => {
    const { server, redis } = await setUp();
    expect(await redis.multi().set('n', 1).incr('n').exec()).toEqual(['OK', 2]);
    await redis.watch('n');
    await server.call('INCR', 'n');
    await expect(redis.multi().del('n').exec()).rejects.toThrow(WatchError);
  });

  test('scripts and functions', async () => {
    const { redis } = await setUp();
    const sha = await redis.scriptLoad('return {KEYS[1], tonumber(ARGV[1]) + 1}');
    expect(await redis.evalSha(sha, { keys: ['k'], arguments: ['1'] })).toEqual(['k', 2]);
    await redis.functionLoad(
      "#!lua name=text\nredis.register_function('shout', function(_, a) return a[1]:upper() end)",
    );
    expect(await redis.fCall('shout', { arguments: ['hi'] })).toBe('HI');
    expect(await redis.functionList()).toMatchObject([{ library_name: 'text', functions: [{ name: 'shout' }] }]);
  });

  test('a subscriber hears channels, patterns and shard channels', async () => {
    const { server, redis } = await setUp();
    const subscriber = await nodeRedis(server, { RESP });
    const heard = [];
    for (const kind of ['subscribe', 'pSubscribe', 'sSubscribe']) {
      await subscriber[kind]('news', (message) => heard.push(`${kind} ${message}`));
    }
    await Promise.all([redis.publish('news', 'a'), redis.sPublish('news', 'b')]);
    await eventually(() => expect(heard).toEqual(['subscribe a', 'pSubscribe a', 'sSubscribe b']));
  });
});

test("node-redis's client-side cache answers repeated reads, until the key changes", async () => {
  const server = await testServer();
  const redis = await nodeRedis(server, { RESP: 3, clientSideCache: { ttl: 0, maxEntries: 10 } });
  await server.call('SET', 'k', 'old');
  expect([await redis.get('k'), await redis.get('k')]).toEqual(['old', 'old']);
  expect(await server.call('INFO', 'commandstats')).toContain('cmdstat_get:calls=1,');
  await server.call('SET', 'k', 'new');
  await eventually(async () => expect(await redis.get('k')).toBe('new'));
});
