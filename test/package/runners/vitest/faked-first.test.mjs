import { startServer } from 'resplica';
import { expect, test, vi } from 'vitest';

// As with a set-up file, the timers are fake before the package loads.
vi.hoisted(() => vi.useFakeTimers({ now: 0 }));

test('the server keeps real time, and its own data', async () => {
  const redis = await startServer();
  expect(await redis.call('INCR', 'visits:ada')).toBe(1);
  expect(await redis.call('BLPOP', 'nothing', 0.01)).toBeNull();
  expect(redis.clock.now()).toBeGreaterThan(Date.UTC(2020));
  expect(Date.now()).toBe(0);
  await redis.close();
});
