const assert = require('node:assert/strict');
const { Redis } = require('ioredis');
const { afterAll, afterEach, beforeAll, describe, isNodeTest, redis, test } = require('./runner');

const client = new Redis(Number(process.env.REDIS_PORT), process.env.REDIS_HOST);
const keys = async () => (await client.keys('*')).sort().join(' ');
let seenAfterTest;

// As an application that boots: nobody awaits this.
client.set('boot', 1);

describe('the first suite', () => {
  beforeAll(() => client.set('outer', 1));
  afterEach(async () => {
    seenAfterTest = await keys();
  });

  test('has what its beforeAll left', async () => {
    assert.equal(await keys(), 'boot outer');
    await client.set('own', 1);
  });

  test('is reset after the afterEach of the test before', async () => {
    assert.equal(seenAfterTest, 'boot outer own');
    assert.equal(await keys(), 'boot outer');
  });

  describe('a suite inside it', () => {
    beforeAll(() => client.set('inner', 1));
    test('adds to that', async () => assert.equal(await keys(), 'boot inner outer'));
  });

  test('is as it was before the inner suite', async () => {
    assert.equal(await keys(), isNodeTest ? 'boot inner outer' : 'boot outer');
  });
});

describe('the second suite', () => {
  test('has nothing of the first', async () => assert.equal(await keys(), isNodeTest ? 'boot inner outer' : 'boot'));

  test('leaves a write on its way, a fault and a clock that has jumped', () => {
    client.set('late', 1);
    redis.faults.fail({ command: 'GET', error: 'ERR no' });
    redis.clock.advance(1e9);
  });

  test('finds none of them', async () => {
    assert.equal(await client.get('late'), null);
    assert.ok(redis.clock.now() < Date.now() + 1e8);
  });

  test('leaves the server offline', () => redis.goOffline());
  test('finds it online', async () => assert.equal(await client.ping(), 'PONG'));
});

afterAll(async () => {
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.equal(await client.quit(), 'OK');
});
