import { expect, it } from 'vitest';
import { testCluster, testSentinel } from '../../support/topologies.ts';

/** A failover that has begun comes before `sync` in the topology's order of events. */
async function advance(topology, milliseconds) {
  topology.clock.advance(milliseconds);
  await topology.sync();
}

it('replaces a primary once it has been down for the time that the sentinels advertise', async () => {
  const group = await testSentinel({ replicas: 1, failoverAfter: 5000 });
  const { primary, replicas, sentinels } = group;
  expect((await sentinels[0].call('SENTINEL', 'MASTER', 'mymaster')).join(' ')).toContain('milliseconds 5000');
  group.clock.freeze();
  await primary.call('SET', 'k', 'v');
  await primary.goOffline();
  await advance(group, 4999);
  expect(group.primary).toBe(primary);
  await advance(group, 1);
  expect([group.primary.port, group.primary.getData()]).toEqual([replicas[0].port, { k: 'v' }]);
  await primary.goOnline();
  expect((await primary.call('ROLE'))[0]).toBe('slave');
});

it('counts each outage by itself', async () => {
  const group = await testSentinel({ replicas: 1, failoverAfter: 5000 });
  const { primary } = group;
  group.clock.freeze();
  for (let outage = 0; outage < 2; outage++) {
    await primary.goOffline();
    await advance(group, 3000);
    await primary.goOnline();
  }
  expect(group.primary).toBe(primary);
});

it('waits for most of the sentinels', async () => {
  const group = await testSentinel({ replicas: 1, failoverAfter: 0 });
  const { primary, sentinels } = group;
  for (const server of [sentinels[0], sentinels[1], primary]) await server.goOffline();
  await advance(group, 1000);
  expect(group.primary).toBe(primary);
  await sentinels[0].goOnline();
  await advance(group, 1);
  expect(group.primary).not.toBe(primary);
});

it.each([
  ['does', { failoverAfter: 100 }, [0], true],
  ['does not without the option', {}, [0], false],
  ['does not without most primaries', { failoverAfter: 100 }, [0, 1], false],
  ['does not if told not to', { failoverAfter: 100, config: { 'cluster-replica-no-failover': true } }, [0], false],
])('a cluster fails over by itself: it %s', async (_title, options, down, failsOver) => {
  const cluster = await testCluster(options);
  cluster.clock.freeze();
  for (const index of down) await cluster.nodes[index].goOffline();
  await advance(cluster, 60_000);
  expect(cluster.shards[0].primary.port).toBe(cluster.nodes[failsOver ? 3 : 0].port);
});
