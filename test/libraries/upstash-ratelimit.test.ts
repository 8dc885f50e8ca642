import { Ratelimit } from '@upstash/ratelimit';
import { Redis } from '@upstash/redis';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { testServer } from '../support/server.ts';

const LIMITERS = {
  'fixed window': Ratelimit.fixedWindow(3, '60 s'),
  'sliding window': Ratelimit.slidingWindow(3, '60 s'),
  'token bucket': Ratelimit.tokenBucket(3, '60 s', 3),
};

describe.each(Object.keys(LIMITERS))('@upstash/ratelimit with a %s', (name) => {
  /** The library takes the time from its own process. With no `timeout`, it lets nothing through unasked. */
  async function setUp(options = {}) {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00Z') });
    onTestFinished(() => void vi.useRealTimers());
    const server = await testServer({ emulate: 'upstash' });
    server.clock.follow();
    const redis = new Redis({ url: server.httpUrl, token: server.httpToken });
    const ratelimit = new Ratelimit({ redis, limiter: LIMITERS[name], ephemeralCache: false, timeout: 0, ...options });
    const allowed = async (count) => {
      const answers = await Promise.all(Array.from({ length: count }, () => ratelimit.limit('ada')));
      await Promise.all(answers.map(({ pending }) => pending));
      return answers.filter(({ success }) => success).length;
    };
    return { server, ratelimit, allowed };
  }

  test('lets the limit through, and more once time has passed', async () => {
    const { ratelimit, allowed } = await setUp();
    expect(await allowed(5)).toBe(3);
    expect([(await ratelimit.getRemaining('ada')).remaining, (await ratelimit.getRemaining('bob')).remaining]).toEqual([
      0, 3,
    ]);
    vi.setSystemTime(Date.now() + 120_000);
    expect(await allowed(5)).toBe(3);
  });

  test('finds its script by the SHA that it has built in', async () => {
    const { server, allowed } = await setUp();
    await allowed(1);
    const names = [];
    server.on('command', ({ name }) => names.push(name));
    await allowed(1);
    expect(names).toContain('EVALSHA');
    expect(names).not.toContain('EVAL');
  });

  test('forgets a user, and records analytics', async () => {
    const { server, ratelimit, allowed } = await setUp({ analytics: true });
    await allowed(3);
    await ratelimit.resetUsedTokens('ada');
    expect(await allowed(5)).toBe(3);
    expect(await server.call('KEYS', '*:events:*')).toHaveLength(1);
  });
});
