import { once } from 'node:events';
import { redis } from 'resplica/vitest';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { signUp, stop, worker } from './reminders.js';

beforeAll(async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  redis.clock.follow();
  await worker.waitUntilReady();
});
afterAll(stop);

test('one clock expires the key and releases the delayed job', async () => {
  const job = await signUp('ada');
  expect(await job.getState()).toBe('delayed');
  // A jump reaches the worker once it has gone back to waiting.
  await expect.poll(() => redis.call('INFO', 'clients')).toMatch('blocked_clients:1');
  const completed = once(worker, 'completed');
  vi.setSystemTime(Date.now() + 86_400_000);
  const [, outcome] = await completed;
  expect(outcome).toBe('sent');
});

test('the next test finds nothing of it', async () => {
  expect(await redis.call('EXISTS', 'bull:reminders:completed')).toBe(0);
});
