import { Cluster, Redis } from 'ioredis';
import { createCluster, createSentinel } from 'redis';
import { onTestFinished } from 'vitest';
import { startCluster, startSentinel } from '../../src/index.ts';

/** A cluster that is closed when the test ends. With three shards, `b`, `c` and `a` are keys of shards 0, 1 and 2. */
export async function testCluster(options?) {
  const cluster = await startCluster(options);
  onTestFinished(() => cluster.close());
  return cluster;
}

export async function testSentinel(options?) {
  const group = await startSentinel(options);
  onTestFinished(() => group.close());
  return group;
}

/** Errors of the connections reach the calls that they concern. */
function opened(client, close) {
  client.on('error', () => undefined);
  onTestFinished(() => client[close]());
  return client;
}

export function ioredisCluster({ nodes }, options = {}) {
  return opened(new Cluster(nodes, { slotsRefreshTimeout: 60_000, ...options }), 'disconnect');
}

export function ioredisSentinel({ name, sentinels }, options = {}) {
  return opened(new Redis({ name, sentinels, ...options }), 'disconnect');
}

export function nodeRedisCluster({ nodes }, options = {}) {
  return opened(createCluster({ rootNodes: nodes.map(({ url }) => ({ url })), ...options }), 'destroy').connect();
}

export function nodeRedisSentinel({ name, sentinels }, options = {}) {
  return opened(createSentinel({ name, sentinelRootNodes: sentinels, ...options }), 'destroy').connect();
}
