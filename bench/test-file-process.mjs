// A test runner's worker, which runs one test file several times and prints how many milliseconds each run took.
// It is plain JavaScript, so that no loader stands between it and the package.
//
//   node test-file-process.mjs cache|queue RUNS path/to/index.cjs|path/to/redis-server
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';

const ROUNDS = 30;
const HOST = '127.0.0.1';

const require = createRequire(import.meta.url);
const [file, runs, serverPath] = process.argv.slice(2);
const { Redis } = require('ioredis');
const { Queue, Worker } = file === 'queue' ? require('bullmq') : {};

async function cache(port) {
  const redis = new Redis(port, HOST);
  for (let n = 0; n < ROUNDS; n++) {
    const user = JSON.stringify({ id: n, name: `user ${n}` });
    await redis.set(`user:${n}`, user, 'EX', 60);
    assert.equal(await redis.get(`user:${n}`), user);
    assert.ok((await redis.ttl(`user:${n}`)) > 0);
    await redis.hset('session', { user: n, theme: 'dark' });
    assert.equal((await redis.hgetall('session')).theme, 'dark');
    await redis.lpush('recent', 'a', 'b', 'c');
    assert.equal((await redis.lrange('recent', 0, -1)).length, 3);
    await redis.sadd('tags', 'red', 'green');
    await redis.zadd('scores', n, 'ann', n + 1, 'bob');
    assert.equal((await redis.zrange('scores', 0, -1, 'WITHSCORES'))[0], 'ann');
    await redis.multi().incr('hits').expire('hits', 60).exec();
    assert.equal(await redis.eval("return redis.call('INCRBY', KEYS[1], ARGV[1])", 1, 'hits', 2), 3);
    await redis.del(`user:${n}`);
    await redis.flushall();
  }
  await redis.quit();
}

async function queue(port) {
  const connection = { host: HOST, port };
  const jobs = new Queue('jobs', { connection });
  const worker = new Worker('jobs', async ({ data }) => data.n * 2, { connection });
  for (let n = 0; n < ROUNDS; n++) {
    const [[, result]] = await Promise.all([once(worker, 'completed'), jobs.add('double', { n })]);
    assert.equal(result, n * 2);
  }
  await Promise.all([worker.close(), jobs.close()]);
}

/** As a test's setup would: finds a free port, spawns Redis, and waits for its log to say that it is ready. */
async function spawnRedis() {
  const probe = createServer().listen(0, HOST);
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const child = spawn(serverPath, ['--port', port, '--bind', HOST, '--save', '']);
  const exited = once(child, 'exit');
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => text.includes('Ready to accept') && resolve());
    exited.then(() => reject(new Error('Redis did not start')), reject);
  });
  // Redis would notice SIGTERM only at its next tick, up to 100 ms later.
  return { port, close: () => child.kill('SIGKILL') && exited };
}

const times = [];
for (let run = 0; run < Number(runs); run++) {
  const startedAt = performance.now();
  const server = await (serverPath.endsWith('.cjs') ? require(serverPath).startServer() : spawnRedis());
  try {
    await { cache, queue }[file](server.port);
  } finally {
    await server.close();
  }
  times.push(performance.now() - startedAt);
}
console.log(JSON.stringify(times));
