import { RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import { describe, expect, test } from 'vitest';
import { ioredis, nodeRedis, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

const STORES = {
  ioredis: async (server) => ({ storeClient: await ioredis(server) }),
  'node-redis': async (server) => ({ storeClient: await nodeRedis(server), useRedisPackage: true }),
};

/** The library rejects both when it refuses and when the store fails. Only the first is an answer. */
async function isAllowed(limiter, key) {
  try {
    await limiter.consume(key);
    return true;
  } catch (refusal) {
    if (refusal instanceof RateLimiterRes) return false;
    throw refusal;
  }
}

describe.each(Object.keys(STORES))('rate-limiter-flexible on %s', (name) => {
  async function setUp(options = {}) {
    const server = await testServer();
    server.clock.freeze();
    const open = async () =>
      new RateLimiterRedis({ ...(await STORES[name](server)), points: 10, duration: 60, ...options });
    return { clock: server.clock, limiters: await together(3, open) };
  }

  test('app instances share one allowance, which each window renews', async () => {
    const { clock, limiters } = await setUp();
    const burst = async () => (await together(45, (i) => isAllowed(limiters[i % 3], 'ann'))).filter(Boolean).length;
    expect(await burst()).toBe(10);
    clock.advance(59_000);
    expect(await limiters[0].get('ann')).toMatchObject({ consumedPoints: 45, msBeforeNext: 1000 });
    clock.advance(1001);
    expect(await burst()).toBe(10);
  });

  test('penalties and rewards move the allowance, and a block outlasts the window', async () => {
    const { clock, limiters } = await setUp({ blockDuration: 600 });
    const [limiter] = limiters;
    await limiter.penalty('ann', 10);
    await limiter.reward('ann', 1);
    expect([await isAllowed(limiter, 'ann'), await isAllowed(limiter, 'ann')]).toEqual([true, false]);
    clock.advance(300_000);
    expect(await isAllowed(limiter, 'ann')).toBe(false);
    expect(await limiter.delete('ann')).toBe(true);
    expect(await isAllowed(limiter, 'ann')).toBe(true);
  });
});
