// What the core types get from the gate and the dispatcher, a module's types must get too.
import { describe, expect, test } from 'vitest';
import { inSync, node, replicaOf } from '../features/replication/support.ts';
import { startIn, testFolder } from '../support/disk.ts';
import { rawClient, testServer } from '../support/server.ts';
import { testCluster } from '../support/topologies.ts';

/** How to make the key `a`, edit it and read it. */
const TYPES = {
  JSON: ['JSON.SET a $ {"n":[1,2.5]}', 'JSON.ARRAPPEND a $.n 3', 'JSON.GET a'],
  'a time series': ['TS.ADD a 1 1.5 LABELS room hall', 'TS.ADD a * 2', 'TS.RANGE a - +'],
  'a vector set': ['VADD a VALUES 2 1 0 east NOQUANT', 'VADD a VALUES 2 0 1 north NOQUANT', 'VSIM a ELE east'],
  'an array': ['ARSET a 0 x', 'ARSET a 5000 y', 'ARSCAN a 0 9999'],
  'a Bloom filter': ['BF.ADD a x', 'BF.ADD a y', 'BF.MEXISTS a x y'],
  'a cuckoo filter': ['CF.ADD a x', 'CF.ADD a y', 'CF.MEXISTS a x y'],
  'a count-min sketch': ['CMS.INITBYDIM a 100 3', 'CMS.INCRBY a y 2', 'CMS.QUERY a y'],
  'a Top-K': ['TOPK.RESERVE a 3', 'TOPK.ADD a y', 'TOPK.LIST a'],
  'a t-digest': ['TDIGEST.CREATE a', 'TDIGEST.ADD a 1 2', 'TDIGEST.MAX a'],
};

describe.each(Object.entries(TYPES))('%s', (_, lines) => {
  const [make, edit, read] = lines.map((line) => line.split(' '));

  test('reaches a replica by a full sync and by the stream', async () => {
    const primary = await node();
    await primary.call(...make);
    const replica = await replicaOf(primary);
    await primary.call(...edit);
    await inSync(primary, replica);
    expect(await replica.call(...read)).toEqual(await primary.call(...read));
    await expect(replica.call(...edit)).rejects.toThrow('READONLY');
  });

  test.each(['yes', 'no'])('comes back from an AOF with aof-use-rdb-preamble %s', async (preamble) => {
    const [dir, directives] = [testFolder(), { appendonly: 'yes', 'aof-use-rdb-preamble': preamble }];
    const first = await startIn(dir, directives);
    await first.run(lines[0]);
    await first.run('BGREWRITEAOF');
    await first.idle();
    await first.run(lines[1]);
    const answer = await first.run(lines[2]);
    await first.stop();
    expect(await (await startIn(dir, directives)).run(lines[2])).toEqual(answer);
  });

  test('trips WATCH and client-side caches when a script edits it', async () => {
    const server = await testServer();
    await server.call(...make);
    const client = await rawClient(server);
    for (const words of [['HELLO', 3], ['CLIENT', 'TRACKING', 'ON'], ['WATCH', 'a'], read]) await client.call(...words);
    await server.call('EVAL', 'redis.call(unpack(ARGV))', 0, ...edit);
    expect(await client.read()).toContain('invalidate');
    await client.call('MULTI');
    expect(await client.call('EXEC')).toBe('_\r\n');
  });

  test('returns with a snapshot and with setData, and is evicted under maxmemory', async () => {
    const server = await testServer();
    await server.call(...make);
    await server.call(...edit);
    const answer = await server.call(...read);
    const [snapshot, data] = [server.snapshot(), server.getData()];
    for (const bringBack of [() => server.restore(snapshot), () => server.setData(data)]) {
      await server.call('FLUSHALL');
      bringBack();
      expect(await server.call(...read)).toEqual(answer);
    }
    await server.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru', 'maxmemory', 1);
    await expect.poll(() => server.call('DBSIZE')).toBe(0);
  });
});

test("a cluster sends each module's commands to the key's shard", async () => {
  const cluster = await testCluster();
  const client = await rawClient(cluster.nodes[0]);
  for (const line of Object.values(TYPES).flat())
    expect(await client.call(...line.split(' ')), line).toMatch(/^-MOVED 15495 /);
});
