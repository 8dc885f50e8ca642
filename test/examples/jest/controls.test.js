const { redis } = require('resplica/jest');
const { logIn, nameOf } = require('./sessions');

test('a login stores a hash that expires', async () => {
  redis.clock.freeze();
  await logIn('t1', { name: 'Ada' });
  expect(redis.getData()).toEqual({ 'session:t1': { $value: { name: 'Ada' }, $ttl: 3600 } });
});

test('a failure of Redis is passed on', async () => {
  redis.faults.fail({ command: 'HGET', error: 'LOADING not now' });
  await expect(nameOf('t1')).rejects.toThrow('LOADING');
});
