import Redlock from 'redlock';
import { expect, test } from 'vitest';
import { ioredis, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';
import { ioredisCluster, ioredisSentinel, testCluster, testSentinel } from '../support/topologies.ts';

async function withLock(clients, name, work) {
  const redlock = new Redlock(clients, { retryCount: -1, retryDelay: 10, retryJitter: 10 });
  const lock = await redlock.lock(name, 600_000);
  try {
    await work();
  } finally {
    await lock.unlock().catch(() => undefined); // A server that cannot be told lets the lock expire.
  }
}

test('Redlock over five servers never has two holders, while two of them go offline', async () => {
  const servers = await together(5, () => testServer());
  const options = { enableOfflineQueue: false, maxRetriesPerRequest: 0, retryStrategy: () => null };
  const contenders = await together(3, () => Promise.all(servers.map((server) => ioredis(server, options))));
  for (const client of contenders.flat()) client.on('error', () => undefined);
  const holders = [];
  let holding = 0;
  await together(3, async (contender) => {
    for (let turn = 0; turn < 5; turn++) {
      await withLock(contenders[contender], 'account', async () => {
        holders.push(++holding);
        if (holders.length === 3) await servers[0].goOffline();
        if (holders.length === 6) await servers[3].goOffline();
        await contenders[contender][1].ping();
        holding--;
      });
    }
  });
  expect(holders).toEqual(Array(15).fill(1));
});

function checkOut(redis, user) {
  return redis.rename(`{user:${user}}:cart`, `{user:${user}}:order`);
}

test('keys that are used together need a common hash tag', async () => {
  const cluster = await testCluster({ replicas: 0 });
  const redis = ioredisCluster(cluster);
  await redis.hset('user:7:cart', 'tea', 2);
  await expect(redis.rename('user:7:cart', 'user:7:order')).rejects.toThrow('CROSSSLOT');
  await together(20, (user) => redis.hset(`{user:${user}}:cart`, 'tea', user));
  await together(20, (user) => checkOut(redis, user));
  expect(await redis.hgetall('{user:7}:order')).toEqual({ tea: '7' });
  expect(await Promise.all(cluster.nodes.map((node) => node.call('DBSIZE')))).not.toContain(0);
});

async function saveSafely(redis, key, value, timeoutMs) {
  await redis.set(key, value);
  return (await redis.wait(1, timeoutMs)) >= 1;
}

test('the client follows a promotion, and finds the writes that WAIT confirmed', async () => {
  const group = await testSentinel({ replicas: 1 });
  const redis = ioredisSentinel(group);
  expect(await saveSafely(redis, 'order:1', 'paid', 30_000)).toBe(true);
  await group.replicas[0].holdStream();
  expect(await saveSafely(redis, 'order:2', 'paid', 20)).toBe(false);
  await group.primary.close();
  await group.failover();
  expect(await redis.mget('order:1', 'order:2')).toEqual(['paid', null]);
  await redis.set('order:3', 'paid');
  expect(await group.primary.call('GET', 'order:3')).toBe('paid');
});
