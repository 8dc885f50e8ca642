jest.mock('ioredis', () => require('resplica/ioredis'));

const Redis = require('ioredis');
const { redis } = require('resplica/jest');

test.each([
  [[]],
  [[1, 'redis.invalid']],
  [['/no/such.sock']],
  [['rediss://ada:secret@redis.invalid:1', { lazyConnect: true }]],
  [[{ host: 'redis.invalid', tls: {}, username: 'ada', password: 'secret' }]],
  [[{ sentinels: [{ host: 'redis.invalid', port: 1 }], name: 'main' }]],
])('a client made with %j reaches the server', async (args) => {
  await new Redis(...args).duplicate().set('key', 'value');
  expect(redis.getData()).toEqual({ key: 'value' });
});

test('a cluster is the one server', async () => {
  const cluster = new Redis.Cluster([{ host: 'redis.invalid', port: 1 }]);
  await cluster.mset('a', 1, 'b', 2);
  expect(await cluster.nodes('master')[0].dbsize()).toBe(2);
});

test('data is added to the database that the client names, under its prefix', async () => {
  redis.setData({ old: 'kept' }, { db: 2 });
  const scores = new Map([['a', { score: 1, value: 'a' }]]);
  const client = new Redis.default('redis://redis.invalid/2', { keyPrefix: 'app:', data: { scores } });
  expect(await client.zscore('scores', 'a')).toBe('1');
  expect(Object.keys(redis.getData({ db: 2 }))).toEqual(['app:scores', 'old']);
});

test("a login that goes with the server's own address is kept", async () => {
  await redis.call('ACL', 'SETUSER', 'ada', 'on', '>secret', '+@all');
  expect(await new Redis(redis.url, { username: 'ada', password: 'secret' }).acl('WHOAMI')).toBe('ada');
});
