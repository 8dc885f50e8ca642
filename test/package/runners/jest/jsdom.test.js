/** @jest-environment jsdom */
const { Redis } = require('ioredis');
const { redis } = require('resplica/jest');

// It is never closed, and Jest must exit all the same.
const client = new Redis(process.env.REDIS_URL);

test('a page shows what Redis holds', async () => {
  jest.useFakeTimers();
  await client.sadd('names', 'Ada');
  document.title = await client.srandmember('names');
  expect(document.title).toBe('Ada');
  expect(redis.getData()).toStrictEqual({ names: new Set(['Ada']) });
});
