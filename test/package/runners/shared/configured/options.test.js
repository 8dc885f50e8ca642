const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { describe, redis, test } = require('../runner');

describe('a server with options', () => {
  test('serves a child process that the test waits for', () => {
    const program = `const client = new (require('ioredis'))(process.env.CACHE_URL);
      client.sadd('tags', 'b').then(() => client.quit());`;
    execFileSync(process.execPath, ['-e', program]);
    assert.deepEqual(redis.getData(), { tags: new Set(['a', 'b']) });
  });

  test('returns to its data and its time', () => {
    assert.deepEqual(redis.getData(), { tags: new Set(['a']) });
    assert.equal(new Date(redis.clock.now()).getUTCFullYear(), 2030);
  });
});
