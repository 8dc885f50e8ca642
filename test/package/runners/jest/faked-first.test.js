// As with `fakeTimers: { enableGlobally: true }`, every timer is fake before the package loads.
jest.useFakeTimers({ now: 0 });

const { startServer } = require('resplica');

test('the server keeps real time, and its own data', async () => {
  const redis = await startServer();
  expect(await redis.call('INCR', 'visits:ada')).toBe(1);
  expect(await redis.call('BLPOP', 'nothing', 0.01)).toBeNull();
  expect(redis.clock.now()).toBeGreaterThan(Date.UTC(2020));
  expect(Date.now()).toBe(0);
  await redis.close();
});

test('a server outlives jest.resetModules()', async () => {
  const redis = await startServer();
  jest.resetModules();
  await expect(redis.call('HINCRBY', 'hash', 'field', 'x')).rejects.toThrow('ERR value is not an integer');
  await redis.close();
});
