import { expect, test } from 'vitest';
import { eventually, ioredis } from '../../support/clients.ts';
import { testServer } from '../../support/server.ts';
import { ioredisCluster, testCluster } from '../../support/topologies.ts';
import { floats, helpersFor, products, SHOP, withData } from './support.ts';

const fill = (count) => [
  'EVAL',
  "for i = 1, ARGV[1] do redis.call('HSET', 'p:' .. i, 'title', 'item' .. i) end",
  0,
  count,
];
const usedMemory = async (server) => Number(/used_memory:(\d+)/.exec(await server.call('INFO', 'memory'))[1]);

test.each([
  ['DEL p:2', '3'],
  ['SET p:2 lamp', '3'],
  ['HDEL p:2 title', '3'],
  ['RENAME p:2 p:9', '3 9'],
  ['RENAME p:2 elsewhere', '3'],
  ['COPY p:2 p:9', '2 3 9'],
  ['MOVE p:2 1', '3'],
  ['SWAPDB 0 1', ''],
  ['PEXPIREAT p:2 1', '3'],
])('after %s the index has "%s"', async (command, found) => {
  const { run, keys } = await withData();
  await run(command);
  expect(await keys('lamp')).toEqual(products(found));
});

test('keys and fields leave the index when they expire', async () => {
  const { server, keys } = await withData([...SHOP, 'EXPIRE p:3 100', 'HEXPIRE p:2 200 FIELDS 1 title']);
  server.clock.advance(100_000);
  expect(await keys('lamp')).toEqual(['p:2']);
  server.clock.advance(100_000);
  expect([await keys('lamp'), await keys('sun')]).toEqual([[], ['p:2']]);
});

test('a query in a script or a transaction sees the writes before it', async () => {
  const { server } = await withData();
  const script =
    "redis.call('HSET', 'p:9', 'title', 'kettle') return redis.call('FT.SEARCH', 'shop', 'kettle', 'NOCONTENT')";
  expect(await server.call('EVAL', script, 0)).toEqual([1, 'p:9']);
  const client = await ioredis(server, { protocol: 2 });
  const replies = await client.multi().del('p:9').call('FT.SEARCH', 'shop', 'kettle').exec();
  expect(replies[1]).toEqual([null, [0]]);
});

test('an index counts in used_memory, follows eviction, and gives its memory back', async () => {
  const { server, run, info } = await withData([fill(2000)]);
  const bare = await usedMemory(server);
  await server.call(...SHOP[0]);
  const indexed = await usedMemory(server);
  expect(indexed - bare).toBeGreaterThan(2000 * 300);
  await run(`CONFIG SET maxmemory-policy allkeys-random maxmemory ${Math.round((bare + indexed) / 2)}`);
  await eventually(async () => expect(await run('DBSIZE')).toBeLessThan(1500));
  await run('CONFIG SET maxmemory 0');
  expect(await info('num_docs')).toBe(await run('DBSIZE'));
  await run('FT.DROPINDEX shop');
  expect(await usedMemory(server)).toBeLessThan(bare + 50_000);
});

test('a document that cannot be indexed is stored all the same, and counted', async () => {
  const { run, keys, info } = await withData([...SHOP, 'HSET p:2 price cheap']);
  expect([await keys('lamp'), await run('HGET p:2 price')]).toEqual([['p:3'], 'cheap']);
  expect(await info('hash_indexing_failures')).toBe(1);
  expect(await info('Index Errors')).toEqual(expect.arrayContaining(["Invalid numeric value: 'cheap'", 'p:2']));
});

test('a filter decides which keys are documents, as they change', async () => {
  const { run, keys } = await withData([...SHOP.slice(1), 'FT.CREATE shop FILTER @price<30 SCHEMA title TEXT']);
  await run('HINCRBY p:4 price 50');
  expect(await keys('*')).toEqual(['p:2']);
});

test('many keys are indexed in slices, and writes meanwhile are not lost', async () => {
  const { server, info, keys } = await withData([fill(10_500)]);
  const client = await ioredis(server, { protocol: 2 });
  const started = client
    .multi()
    .call(...SHOP[0])
    .call('FT.INFO', 'shop')
    .del('p:7')
    .hset('p:8', 'title', 'kettle');
  const [, [, early]] = await started.exec();
  expect(early[early.indexOf('indexing') + 1]).toBe(1);
  await eventually(async () => expect(await info('indexing')).toBe(0));
  expect([await info('num_docs'), await keys('item7|item8|kettle')]).toEqual([10_499, ['p:8']]);
});

test('restore brings an index back, and reset and FLUSHALL drop it', async () => {
  const { server, run, keys } = await withData();
  const snapshot = server.snapshot();
  for (const clear of [() => run('FLUSHALL'), () => server.reset()]) {
    await clear();
    expect(await run('FT._LIST')).toEqual([]);
    server.restore(snapshot);
    expect(await keys('lamp')).toEqual(products('2 3'));
  }
});

test('a temporary index goes with its documents once it is unused', async () => {
  const { server, run, keys } = await withData(['FT.CREATE shop TEMPORARY 60 SCHEMA t TEXT', 'HSET p:1 t x']);
  server.clock.advance(40_000);
  await keys('x');
  server.clock.advance(40_000);
  expect(await run('FT._LIST')).toEqual(['shop']);
  server.clock.advance(40_000);
  expect([await run('FT._LIST'), await run('DBSIZE')]).toEqual([[], 0]);
});

test('a user needs the right to all the keys that an index covers', async () => {
  const { server } = await withData([
    ...SHOP,
    'ACL SETUSER some on >x +@all ~p:?',
    'ACL SETUSER reader on >x +@all %R~p:*',
  ]);
  const [some, reader] = await Promise.all(
    ['some', 'reader'].map((username) => ioredis(server, { username, password: 'x', protocol: 2 })),
  );
  await expect(some.call('FT.SEARCH', 'shop', '*')).rejects.toThrow('NOPERM');
  expect(await reader.call('FT.SEARCH', 'shop', 'rack', 'NOCONTENT')).toEqual([1, 'p:4']);
  await expect(reader.call('FT.DROPINDEX', 'shop', 'DD')).rejects.toThrow('NOPERM');
});

test('a replica gets an index by its first sync, and follows it afterwards', async () => {
  const { server, run } = await withData();
  const replica = helpersFor(await testServer());
  await replica.run(`REPLICAOF 127.0.0.1 ${server.port}`);
  await eventually(async () => expect(await replica.keys('lamp')).toEqual(products('2 3')));
  for (const line of ['FT.ALTER shop SCHEMA ADD note TAG', 'HSET p:1 note new']) await run(line);
  await eventually(async () => expect(await replica.keys('@note:{new}')).toEqual(['p:1']));
  await run('FT.DROPINDEX shop DD');
  await eventually(async () => expect([await replica.run('FT._LIST'), await replica.run('DBSIZE')]).toEqual([[], 0]));
});

test('in a cluster any node answers for all shards, also after a slot has moved and a primary has changed', async () => {
  const cluster = await testCluster({ shards: 2, replicas: 1 });
  const client = await ioredisCluster(cluster);
  await helpersFor(cluster.nodes[0]).run(
    'FT.CREATE shop SCHEMA n NUMERIC v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2',
  );
  for (let n = 1; n <= 12; n++) await client.hset(`p:${n}`, 'n', n, 'v', floats(n));
  await cluster.moveSlot(cluster.slotOf('p:1'), 1 - cluster.shardOf('p:1'));
  await cluster.failover(1);
  for (const { run, ranked, info } of cluster.shards.map(({ primary }) => helpersFor(primary))) {
    expect(await ranked('@n:[1 5]', 'SORTBY', 'n')).toEqual(products('1 2 3 4 5'));
    const nearest = ['PARAMS', 2, 'q', floats(20), 'SORTBY', 'n', 'DIALECT', 2];
    expect(await ranked('*=>[KNN 3 @v $q]', ...nearest)).toEqual(products('10 11 12'));
    expect(await run('FT.AGGREGATE shop * GROUPBY 0 REDUCE SUM 1 n AS sum')).toEqual([1, ['sum', '78']]);
    expect(await info('num_docs')).toBe(12);
  }
  await cluster.shards[0].primary.call('FT.DROPINDEX', 'shop', 'DD');
  await cluster.sync();
  for (const node of cluster.nodes) expect([await node.call('FT._LIST'), await node.call('DBSIZE')]).toEqual([[], 0]);
});
