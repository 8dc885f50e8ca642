import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';
import { createClient } from 'redis';
import { startServer } from 'resplica';
import { admit } from './limiter.js';

const redis = await startServer();
const client = await createClient({ url: redis.url }).connect();

afterEach(() => redis.reset());
after(async () => {
  await client.close();
  await redis.close();
});

test('turns the third visit away until the minute is over', async (t) => {
  t.mock.timers.enable({ apis: ['Date', 'setTimeout'] });
  const visit = () => admit(client, 'ada');
  assert.deepEqual([await visit(), await visit(), await visit()], [true, true, false]);
  redis.clock.advance(60_000);
  assert.equal(await visit(), true);
});

test('passes a failure of Redis on', async () => {
  redis.faults.fail({ command: 'EVAL', error: 'LOADING not now', times: 1 });
  await assert.rejects(admit(client, 'ada'), /LOADING/);
  assert.equal(await admit(client, 'ada'), true);
});
