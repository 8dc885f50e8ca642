import Redlock from 'redlock';
import { describe, expect, test } from 'vitest';
import { ioredis, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

const HOUR = 3_600_000;

describe.each([2, 3])('redlock in RESP%i', (protocol) => {
  test('contenders take turns, so that no update is lost', async () => {
    const server = await testServer();
    await together(8, async () => {
      const redis = await ioredis(server, { protocol });
      const redlock = new Redlock([redis], { retryCount: -1, retryDelay: 3, retryJitter: 3 });
      for (let turn = 0; turn < 5; turn++) {
        const lock = await redlock.lock('account', HOUR);
        await redis.set('balance', Number(await redis.get('balance')) + 1);
        await lock.unlock();
      }
    });
    expect(await server.call('MGET', 'balance', 'account')).toEqual(['40', null]);
  });

  test('a lock can be extended, and once it has run out its old owner has no say', async () => {
    const server = await testServer();
    const redlock = new Redlock([await ioredis(server, { protocol })], { retryCount: 0 });
    const first = await (await redlock.lock(['a', 'b'], HOUR)).extend(3 * HOUR);
    server.clock.advance(2 * HOUR);
    await expect(redlock.lock('b', HOUR)).rejects.toThrow(Redlock.LockError);
    server.clock.advance(2 * HOUR);
    const second = await redlock.lock(['a', 'b'], HOUR);
    await expect(first.unlock()).rejects.toThrow(Redlock.LockError);
    expect(await server.call('MGET', 'a', 'b')).toEqual([second.value, second.value]);
  });
});
