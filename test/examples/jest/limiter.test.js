const { Redis } = require('ioredis');
const { startServer } = require('resplica');
const { admit } = require('./limiter');

let redis, client;

beforeAll(async () => {
  redis = await startServer();
  client = new Redis(redis.url);
  await client.ping();
});
afterEach(() => {
  jest.useRealTimers();
  redis.reset();
});
afterAll(async () => {
  await client.quit();
  await redis.close();
});

test('turns the third visit away until the minute is over', async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
  const visit = () => admit(client, 'ada');
  expect([await visit(), await visit(), await visit()]).toEqual([true, true, false]);
  redis.clock.advance(60_000);
  expect(await visit()).toBe(true);
});

test('passes a failure of Redis on', async () => {
  redis.faults.fail({ command: 'EVAL', error: 'LOADING not now', times: 1 });
  await expect(admit(client, 'ada')).rejects.toThrow('LOADING');
  expect(await admit(client, 'ada')).toBe(true);
});

test('keeps bytes as they are', async () => {
  await redis.call('SET', 'photo', Buffer.of(0xff, 0));
  expect(await client.getBuffer('photo')).toEqual(Buffer.of(0xff, 0));
});
