import assert from 'node:assert/strict';
import { mock, test } from 'node:test';

// Every timer is fake before the package loads.
mock.timers.enable({ now: 0 });
const { startServer } = await import('resplica');

test('the server keeps real time, and its own data', async () => {
  const redis = await startServer();
  assert.equal(await redis.call('INCR', 'visits:ada'), 1);
  assert.equal(await redis.call('BLPOP', 'nothing', 0.01), null);
  assert.ok(redis.clock.now() > Date.UTC(2020));
  assert.equal(Date.now(), 0);
  await redis.close();
});
