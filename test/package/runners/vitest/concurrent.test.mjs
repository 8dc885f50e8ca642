import { redis } from 'resplica/vitest';

describe('concurrent tests', () => {
  test.concurrent.each([1, 20, 40])('keep their keys while others end (%i)', async (ms) => {
    await redis.call('SET', `key:${ms}`, ms);
    await new Promise((resolve) => setTimeout(resolve, ms));
    expect(await redis.call('GET', `key:${ms}`)).toBe(String(ms));
  });
});

test('a reset follows the last of them', () => expect(redis.getData()).toEqual({}));

describe.concurrent.each([1, 30])('a concurrent suite (%i)', (ms) => {
  beforeAll(async () => {
    await redis.call('SET', `suite:${ms}`, ms);
    await new Promise((resolve) => setTimeout(resolve, ms));
  });
  test('keeps what its beforeAll left', async () => expect(await redis.call('EXISTS', `suite:${ms}`)).toBe(1));
});

test('the server outlives vi.resetModules()', async () => {
  const { url } = redis;
  vi.resetModules();
  expect((await import('resplica/vitest')).redis.url).toBe(url);
});
