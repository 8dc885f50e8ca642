import { expect, test } from 'vitest';
import { eventually, together } from '../support/clients.ts';
import { ascending, range, setUp } from './support.ts';

async function workOnce(redis, worker, handle) {
  const job = await redis.blmove('jobs', `taken:${worker}`, 'RIGHT', 'LEFT', 0);
  await handle(job);
  await redis.lrem(`taken:${worker}`, 1, job);
}

async function recover(redis, worker) {
  while ((await redis.lmove(`taken:${worker}`, 'jobs', 'LEFT', 'RIGHT')) !== null);
}

test('workers are served in the order in which they began to wait, however they wait', async () => {
  const { redis, connect } = await setUp();
  const ways = [
    async (worker) => (await worker.brpop('jobs', 0))[1],
    (worker) => worker.brpoplpush('jobs', 'taken', 0),
    (worker) => worker.blmove('jobs', 'taken', 'RIGHT', 'LEFT', 0),
  ];
  const jobs = [];
  for (const wait of ways) {
    jobs.push(wait(await connect()));
    await eventually(async () => expect(await redis.info('clients')).toContain(`blocked_clients:${jobs.length}`));
  }
  await redis.lpush('jobs', 'first', 'second', 'third');
  expect(await Promise.all(jobs)).toEqual(['first', 'second', 'third']);
});

test('the job of a dead worker goes back to the front of the queue', async () => {
  const { redis, connect } = await setUp();
  await redis.lpush('jobs', 'first', 'second');
  const dying = await connect();
  await expect(workOnce(dying, 'ann', () => dying.disconnect())).rejects.toThrow('Connection is closed');
  await recover(redis, 'ann');
  const done = [];
  for (const _ of range(2)) await workOnce(redis, 'bob', (job) => done.push(job));
  expect(done).toEqual(['first', 'second']);
  expect(await redis.dbsize()).toBe(0);
});

async function takeDueByScript(redis, now) {
  const script = `if redis.call('ZCOUNT', KEYS[1], '-inf', ARGV[1]) == 0 then return false end
    return redis.call('ZPOPMIN', KEYS[1])[1]`;
  return redis.eval(script, 1, 'delayed', now);
}

async function takeDueByRemoval(redis, now) {
  for (;;) {
    const [job] = await redis.zrangebyscore('delayed', '-inf', now, 'LIMIT', 0, 1);
    if (job === undefined) return null;
    if (await redis.zrem('delayed', job)) return job;
  }
}

test.each([
  ['a script', takeDueByScript],
  ['ZREM', takeDueByRemoval],
])('delayed jobs claimed by %s each run once, and none early', async (_, takeDue) => {
  const { redis, race, clock } = await setUp();
  await redis.zadd('delayed', ...range(40, (job) => [clock.now() + (job + 1) * 1000, job]).flat());
  const drain = async (worker) => {
    const job = await takeDue(worker, clock.now());
    return job === null ? [] : [job, ...(await drain(worker))];
  };
  expect(await drain(redis)).toEqual([]);
  for (const first of [0, 20]) {
    clock.advance(20_000);
    expect(ascending((await race(5, drain)).flat())).toEqual(range(20, (i) => first + i));
  }
});

async function consume(redis, consumer, handle) {
  const [, abandoned] = await redis.xautoclaim('events', 'billing', consumer, 60_000, '0', 'COUNT', 10);
  const fresh = await redis.xreadgroup('GROUP', 'billing', consumer, 'COUNT', 10, 'STREAMS', 'events', '>');
  for (const [id, fields] of [...abandoned, ...(fresh?.[0][1] ?? [])]) {
    await handle(fields);
    await redis.xack('events', 'billing', id);
  }
}

test('a group handles every event, also those of a consumer that crashed', async () => {
  const { redis, race, clock } = await setUp();
  await redis.xgroup('CREATE', 'events', 'billing', '$', 'MKSTREAM');
  await together(40, (n) => redis.xadd('events', '*', 'order', n));
  await expect(consume(redis, 'crashing', () => Promise.reject(new Error('crash')))).rejects.toThrow('crash');
  const handled = [];
  const round = () => race(4, (each, i) => consume(each, `consumer ${i}`, ([, order]) => handled.push(order)));
  await round();
  expect(ascending(handled)).toEqual(range(30, (i) => 10 + i));
  clock.advance(60_000);
  await round();
  expect(ascending(handled)).toEqual(range(40));
  expect((await redis.xpending('events', 'billing'))[0]).toBe(0);
});

async function relay(subscriber, deliver) {
  subscriber.on('message', (_, message) => deliver(message));
  await subscriber.subscribe('chat');
}

test('every web server hears every message, all in the same order', async () => {
  const { race } = await setUp();
  const heard = range(5, () => []);
  await race(5, (subscriber, i) => relay(subscriber, (message) => heard[i].push(message)));
  await race(3, (redis, sender) => together(50, (n) => redis.publish('chat', `${sender}:${n}`)));
  await eventually(() => expect(heard.flat()).toHaveLength(5 * 150));
  expect(heard).toEqual(range(5, () => heard[0]));
  expect(heard[0].filter((message) => message.startsWith('1:'))).toEqual(range(50, (n) => `1:${n}`));
});
