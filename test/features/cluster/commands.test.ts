import { expect, it } from 'vitest';
import { testServer } from '../../support/server.ts';
import { testCluster } from '../../support/topologies.ts';

const entry = ({ host, port, id }) => [host, port, id, []];

it('is disabled on a standalone server', async () => {
  const server = await testServer();
  for (const line of ['CLUSTER INFO', 'CLUSTER HELP', 'CLUSTER KEYSLOT a', 'CLUSTER FORGET a', 'ASKING', 'READONLY']) {
    await expect(server.call(...line.split(' '))).rejects.toThrow('ERR This instance has cluster support disabled');
  }
});

it('makes a cluster of one node out of cluster-enabled', async () => {
  const server = await testServer({ config: { 'cluster-enabled': true } });
  await expect(server.call('SET', 'a', 1)).rejects.toThrow('CLUSTERDOWN Hash slot not served');
  await server.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
  expect(await server.call('SET', 'a', 1)).toBe('OK');
  expect(await server.call('CLUSTER', 'SLOTS')).toMatchObject([
    [0, 16383, ['127.0.0.1', server.port, expect.any(String), []]],
  ]);
});

it('describes the slots, the nodes and a move under way', async () => {
  const cluster = await testCluster({ shards: 2 });
  const [first, second, firstReplica, secondReplica] = cluster.nodes;
  await cluster.moveSlot(0, 1);
  await cluster.beginMove(5, 1);
  await secondReplica.goOffline();
  expect(await first.call('CLUSTER', 'SLOTS')).toEqual([
    [0, 0, entry(second)],
    [1, 8191, entry(first), entry(firstReplica)],
    [8192, 16383, entry(second)],
  ]);
  expect((await first.call('CLUSTER', 'NODES')).replace(/ \S+@\d+| 0 \d+(?= \d+ (dis)?c)/g, '').split('\n')).toEqual([
    `${first.id} myself,master - 1 connected 1-8191 [5->-${second.id}]`,
    `${firstReplica.id} slave ${first.id} 1 connected`,
    `${second.id} master - 2 connected 0 8192-16383`,
    `${secondReplica.id} slave,fail ${second.id} 2 disconnected`,
    '',
  ]);
  expect(await second.call('CLUSTER', 'INFO')).toContain('cluster_state:ok\r\ncluster_slots_assigned:16384');
});

it('names nodes as the settings ask', async () => {
  const config = { 'cluster-announce-hostname': 'cache.test', 'cluster-preferred-endpoint-type': 'hostname' };
  const { nodes } = await testCluster({ replicas: 0, config });
  await expect(nodes[0].call('GET', 'a')).rejects.toThrow(`MOVED 15495 cache.test:${nodes[2].port}`);
  expect((await nodes[0].call('CLUSTER', 'SLOTS'))[0][2]).toEqual([
    'cache.test',
    nodes[0].port,
    nodes[0].id,
    ['ip', '127.0.0.1'],
  ]);
});

it('lets a slot be moved by hand, as redis-cli moves it', async () => {
  const cluster = await testCluster({ replicas: 0 });
  const [source, target] = cluster.nodes;
  await source.call('SET', 'b', 1);
  await target.call('CLUSTER', 'SETSLOT', 3300, 'IMPORTING', source.id);
  await source.call('CLUSTER', 'SETSLOT', 3300, 'MIGRATING', target.id);
  await expect(source.call('CLUSTER', 'SETSLOT', 3300, 'NODE', target.id)).rejects.toThrow('I still hold keys');
  expect(await source.call('CLUSTER', 'GETKEYSINSLOT', 3300, 10)).toEqual(['b']);
  expect(await source.call('MIGRATE', target.host, target.port, 'b', 0, 30_000)).toBe('OK');
  for (const node of [target, source]) await node.call('CLUSTER', 'SETSLOT', 3300, 'NODE', target.id);
  expect(await target.call('GET', 'b')).toBe('1');
  expect(await target.call('CLUSTER', 'SLOT-STATS', 'ORDERBY', 'key-count', 'LIMIT', 1)).toEqual([
    [3300, ['key-count', 1]],
  ]);
});

it('fails over on CLUSTER FAILOVER, which needs FORCE once the primary is down', async () => {
  const cluster = await testCluster({ shards: 1 });
  const [primary, replica] = cluster.nodes;
  await expect(primary.call('CLUSTER', 'FAILOVER')).rejects.toThrow('You should send CLUSTER FAILOVER to a replica');
  await primary.goOffline();
  await expect(replica.call('CLUSTER', 'FAILOVER')).rejects.toThrow('please use CLUSTER FAILOVER FORCE');
  await replica.call('CLUSTER', 'FAILOVER', 'FORCE');
  await cluster.sync();
  expect(await replica.call('SET', 'a', 1)).toBe('OK');
});

it('refuses to change which nodes there are', async () => {
  const { nodes } = await testCluster({ replicas: 0 });
  await expect(nodes[0].call('CLUSTER', 'FORGET', nodes[1].id)).rejects.toThrow('CLUSTER FORGET is not supported');
});
