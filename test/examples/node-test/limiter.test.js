import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { redis } from 'resplica/node-test';
import { admit, client } from './limiter.js';

after(() => client.close());

test('turns the third visit away until the minute is over', async () => {
  assert.deepEqual([await admit('ada'), await admit('ada'), await admit('ada')], [true, true, false]);
  redis.clock.advance(60_000);
  assert.equal(await admit('ada'), true);
});

test('tries again while Redis is loading, and counts the visit once', async () => {
  const fault = redis.faults.fail({ command: 'EVAL', error: 'LOADING not now', times: 2 });
  assert.equal(await admit('ada'), true);
  assert.equal(fault.hits, 2);
  assert.deepEqual(redis.getData({ ttl: false }), { 'visits:ada': '1' });
});

test('gives up after three tries', async () => {
  const fault = redis.faults.fail({ command: 'EVAL', error: 'LOADING not now' });
  await assert.rejects(admit('ada'), /LOADING/);
  assert.equal(fault.hits, 3);
});
