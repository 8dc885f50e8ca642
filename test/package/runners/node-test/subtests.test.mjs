import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { redis } from 'resplica/node-test';

await test('subtests share the data of their test', async (t) => {
  await t.test('one writes', () => redis.call('SET', 'key', 1));
  await t.test('the next reads', async () => assert.equal(await redis.call('GET', 'key'), '1'));
  t.after(async () => assert.equal(await redis.call('GET', 'key'), '1'));
});

await test('skips itself', (t) => redis.call('SET', 'skipped', 1).then(() => t.skip()));

describe('concurrent tests', { concurrency: true }, () => {
  for (const ms of [1, 20, 40]) {
    test(`keep their keys while others end (${ms})`, async () => {
      await redis.call('SET', `key:${ms}`, ms);
      await setTimeout(ms);
      assert.equal(await redis.call('GET', `key:${ms}`), String(ms));
    });
  }
});

test('a reset follows the last of them', () => assert.deepEqual(redis.getData(), {}));

test('a child that inherits --import keeps the server of its test', () => {
  const args = ['--import', 'resplica/node-test', '-p', 'process.env.REDIS_URL'];
  assert.equal(String(execFileSync(process.execPath, args)).trim(), redis.url);
});
