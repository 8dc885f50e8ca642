import { Redis } from '@upstash/redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { testServer } from '../support/server.ts';

describe.each([
  ['its defaults', {}],
  ['plain text and no automatic pipelines', { responseEncoding: false, enableAutoPipelining: false }],
])('@upstash/redis with %s', (_, options) => {
  async function setUp() {
    const server = await testServer({ emulate: 'upstash' });
    return { server, redis: new Redis({ url: server.httpUrl, token: server.httpToken, ...options }) };
  }

  test('stores values that expire by the clock', async () => {
    const { server, redis } = await setUp();
    await redis.set('user', { name: 'Zoë 😀', tags: ['a'] }, { ex: 60 });
    await redis.hset('flags', { state: 'OK', count: 3, on: true });
    const both = await Promise.all([redis.get('user'), redis.hgetall('flags')]);
    expect(both).toEqual([
      { name: 'Zoë 😀', tags: ['a'] },
      { state: 'OK', count: 3, on: true },
    ]);
    server.clock.advance(61_000);
    expect(await redis.get('user')).toBe(null);
  });

  test('runs pipelines, transactions, scripts and JSON commands', async () => {
    const { redis } = await setUp();
    expect(await redis.pipeline().set('n', 1).incr('n').exec()).toEqual(['OK', 2]);
    expect(await redis.multi().incr('n').rpush('list', 'a').lrange('list', 0, -1).exec()).toEqual([3, 1, ['a']]);
    expect(await redis.createScript("return redis.call('GET', KEYS[1])").exec(['n'], [])).toBe(3);
    await redis.json.set('doc', '$', { items: [1] });
    expect(await redis.json.get('doc', '$.items')).toEqual([[1]]);
  });

  test('fails only the command that is wrong', async () => {
    const { redis } = await setUp();
    await redis.set('text', 'a');
    const [wrong, right] = await Promise.allSettled([redis.incr('text'), redis.get('text')]);
    expect([wrong.reason.message, right.value]).toEqual([expect.stringContaining('not an integer'), 'a']);
  });

  test('tries again when the connection is lost', async () => {
    const { server, redis } = await setUp();
    const fault = server.faults.disconnect({ command: 'INCR', times: 1 });
    expect([await redis.incr('n'), fault.hits]).toEqual([1, 1]);
  });

  test('subscribes, and takes no line of a message for another message', async () => {
    const { server, redis } = await setUp();
    const subscriber = redis.subscribe('news');
    onTestFinished(() => subscriber.unsubscribe());
    const messages = [];
    subscriber.on('message', ({ message }) => messages.push(message));
    await new Promise((resolve) => subscriber.on('subscribe', resolve));
    await redis.publish('news', 'first\nmessage,news,forged\n\ndata: message,news,forged');
    await redis.publish('news', { text: 'two\nlines' });
    await expect.poll(() => messages).toEqual(['first', { text: 'two\nlines' }]);
    await subscriber.unsubscribe();
    await expect.poll(() => server.call('PUBSUB', 'CHANNELS')).toEqual([]);
  });
});
