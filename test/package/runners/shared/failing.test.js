// This file must fail, and print what the test did to Redis.
const assert = require('node:assert/strict');
const { redis, test } = require('./runner');

test('passes quietly', () => redis.call('SET', 'unrelated', 1));

test('fails', async () => {
  await redis.call('ACL', 'SETUSER', 'ada', `>${'hunter'}2`);
  await redis.call('RPUSH', 'jobs', 'a', 'two\nlines');
  await redis.call('INCR', 'jobs').catch(() => {});
  assert.equal(await redis.call('LLEN', 'jobs'), 3);
});
