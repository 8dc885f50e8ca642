import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, ioredis, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

describe.each([2, 3])('ioredis in RESP%i', (protocol) => {
  async function setUp(options = {}) {
    const server = await testServer();
    const connect = () => ioredis(server, { protocol, ...options });
    return { server, connect, redis: await connect() };
  }

  test('the handshake signs in, and sets the protocol, the name and the database', async () => {
    const server = await testServer({ config: { requirepass: 'secret' } });
    const redis = await ioredis(server, { protocol, password: 'secret', db: 3, connectionName: 'app' });
    expect(await redis.client('INFO')).toMatch(new RegExp(` name=app .* db=3 .* resp=${protocol} lib-name=ioredis`));
  });

  test('strings keep every byte, and serve as counters, bitmaps and sketches', async () => {
    const { redis } = await setUp();
    const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, i) => i * 7));
    await redis.set('blob', bytes);
    expect((await redis.getBuffer('blob')).equals(bytes)).toBe(true);
    await redis.mset({ n: 1, text: 'żółć' });
    expect(await redis.incrbyfloat('n', 0.5)).toBe('1.5');
    expect(await redis.mget('n', 'text', 'absent')).toEqual(['1.5', 'żółć', null]);
    expect(await redis.bitfield('bits', 'SET', 'u8', 0, 255, 'INCRBY', 'u8', 0, 2)).toEqual([0, 1]);
    await redis.pfadd('seen', 'a', 'b', 'a');
    expect(await redis.pfcount('seen')).toBe(2);
  });

  test('collections come back in the shapes that the client documents', async () => {
    const { redis } = await setUp();
    await redis.hset('hash', { a: 1, b: 2 });
    expect(await redis.hgetall('hash')).toEqual({ a: '1', b: '2' });
    expect(await redis.hgetall('absent')).toEqual({});
    await redis.rpush('list', 'a', 'b', 'c');
    expect(await redis.lmpop(1, 'list', 'RIGHT', 'COUNT', 2)).toEqual(['list', ['c', 'b']]);
    await redis.sadd('set', 3, 1, 2);
    expect(await redis.smembers('set')).toEqual(['1', '2', '3']);
    await redis.zadd('zset', 0.1, 'a', '-inf', 'b');
    expect(await redis.zrange('zset', 0, -1, 'WITHSCORES')).toEqual(['b', '-inf', 'a', '0.1']);
    await redis.geoadd('places', 2.35, 48.85, 'paris', -0.13, 51.51, 'london');
    expect(await redis.geosearch('places', 'FROMLONLAT', 0, 51, 'BYRADIUS', 100, 'km')).toEqual(['london']);
    await redis.xadd('stream', '1-1', 'f', 'v');
    expect(await redis.xread('STREAMS', 'stream', 0)).toEqual([['stream', [['1-1', ['f', 'v']]]]]);
  });

  test('an error takes its own place in a pipeline and in a transaction', async () => {
    const { redis } = await setUp();
    for (const batch of [redis.pipeline(), redis.multi()]) {
      const results = await batch.set('k', 'v').lpush('k', 'x').get('k').exec();
      expect(results.map(([error, reply]) => error?.message.split(' ')[0] ?? reply)).toEqual(['OK', 'WRONGTYPE', 'v']);
    }
  });

  test('automatic pipelining keeps replies with their calls, and scanStream meets every key', async () => {
    const { redis } = await setUp({ enableAutoPipelining: true });
    const counts = await together(500, (i) => redis.incrby(`key:${i}`, i));
    expect(counts).toEqual([...counts.keys()]);
    expect(new Set((await redis.scanStream({ match: 'key:*' }).toArray()).flat()).size).toBe(500);
  });

  test('a defined command survives the flushing of scripts', async () => {
    const { redis } = await setUp();
    redis.defineCommand('double', { numberOfKeys: 1, lua: "return redis.call('INCRBY', KEYS[1], ARGV[1] * 2)" });
    expect(await redis.double('n', 2)).toBe(4);
    await redis.script('FLUSH');
    expect(await redis.double('n', 3)).toBe(10);
  });

  test('a subscriber whose connection is killed subscribes again', async () => {
    const { redis, connect } = await setUp({ retryStrategy: () => 1 });
    const subscriber = await connect();
    await subscriber.psubscribe('news.*');
    expect(await redis.client('KILL', 'TYPE', 'pubsub')).toBe(1);
    const message = once(subscriber, 'pmessage');
    await eventually(async () => expect(await redis.publish('news.art', 'hello')).toBe(1));
    expect(await message).toEqual(['news.*', 'news.art', 'hello']);
  });

  test('a monitor sees the commands of others', async () => {
    const { redis } = await setUp();
    const monitor = await redis.monitor();
    onTestFinished(() => monitor.disconnect());
    const seen = once(monitor, 'monitor');
    await redis.set('k', 'two "words"');
    expect((await seen)[1]).toEqual(['set', 'k', 'two "words"']);
  });
});
