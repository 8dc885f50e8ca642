import { once } from 'node:events';
import { Queue, Worker } from 'bullmq';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, together } from '../support/clients.ts';
import {
  ioredisCluster,
  ioredisSentinel,
  nodeRedisCluster,
  nodeRedisSentinel,
  testCluster,
  testSentinel,
} from '../support/topologies.ts';

const KEYS = ['a', 'b', 'c', '{b}other'];

/** Writes without a break while each of the changes is made, and then finds every write. */
async function keepsWorking(client, changes) {
  let isDone = false;
  let rounds = 0;
  const writing = (async () => {
    for (; !isDone; rounds++) await Promise.all(KEYS.map((key) => client.incr(key)));
  })();
  for (const change of [...changes, () => undefined]) {
    const before = rounds;
    await Promise.race([writing, eventually(() => expect(rounds).toBeGreaterThan(before + 2))]);
    await change();
  }
  isDone = true;
  await writing;
  expect(await Promise.all(KEYS.map((key) => client.get(key)))).toEqual(KEYS.map(() => String(rounds)));
}

describe.each([
  ['ioredis in RESP2', ioredisCluster, ioredisSentinel, { protocol: 2 }],
  ['ioredis in RESP3', ioredisCluster, ioredisSentinel, { protocol: 3 }],
  ['node-redis in RESP2', nodeRedisCluster, nodeRedisSentinel, { RESP: 2 }],
  ['node-redis in RESP3', nodeRedisCluster, nodeRedisSentinel, { RESP: 3 }],
])('%s', (_name, connectCluster, connectSentinel, options) => {
  test('follows a cluster through failovers and slot moves', async () => {
    const cluster = await testCluster();
    const slot = cluster.slotOf('b');
    await keepsWorking(await connectCluster(cluster, options), [
      () => cluster.failover(0),
      () => cluster.beginMove(slot, 1, { leave: ['{b}other'] }),
      () => cluster.moveSlot(slot, 1),
      () => cluster.failover(1),
      () => cluster.moveSlot(slot, 0),
    ]);
    expect(await cluster.nodes[3].call('EXISTS', 'b')).toBe(1);
  });

  test('follows the sentinels through failovers', async () => {
    const group = await testSentinel();
    await keepsWorking(await connectSentinel(group, options), [() => group.failover(), () => group.failover()]);
    expect(await group.primary.call('EXISTS', 'b')).toBe(1);
  });
});

test('BullMQ runs each job once on a cluster, through a slot move and a failover', async () => {
  const cluster = await testCluster();
  const options = { connection: ioredisCluster(cluster), prefix: '{b}' };
  const done = [];
  const queue = new Queue('mail', options);
  const worker = new Worker('mail', async ({ data }) => void done.push(data.n), {
    ...options,
    concurrency: 3,
    runRetryDelay: 20,
  });
  worker.on('error', () => undefined);
  onTestFinished(() => Promise.all([worker.close(true), queue.close()]));
  let added = 0;
  for (const change of [() => undefined, () => cluster.moveSlot(cluster.slotOf('b'), 1), () => cluster.failover(1)]) {
    await change();
    await together(20, () => queue.add('send', { n: added++ }));
    await eventually(async () => expect(await queue.getCompletedCount()).toBe(added));
  }
  expect(done.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 60 }, (_, n) => n));
});

test.each([
  [
    'ioredis',
    async (cluster, hear) => {
      const client = ioredisCluster(cluster, { shardedSubscribers: true });
      await once(client, 'ready');
      await client.on('smessage', (_, message) => hear(message)).ssubscribe('b');
    },
  ],
  ['node-redis', async (cluster, hear) => (await nodeRedisCluster(cluster)).sSubscribe('b', hear)],
])('%s hears a shard channel from whichever shard has its slot', async (_name, subscribe) => {
  const cluster = await testCluster();
  const heard = new Set();
  await subscribe(cluster, (message) => heard.add(message));
  for (const shard of [0, 1]) {
    await cluster.moveSlot(cluster.slotOf('b'), shard);
    await eventually(async () => {
      await cluster.shards[shard].primary.call('SPUBLISH', 'b', `from ${shard}`);
      expect(heard).toContain(`from ${shard}`);
    });
  }
});
