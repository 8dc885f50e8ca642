import { Cluster, Valkey } from 'iovalkey';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../src/index.ts';
import { testServer } from '../support/server.ts';

async function connect({ port }) {
  const client = new Valkey(port, '127.0.0.1', { lazyConnect: true, connectTimeout: 60_000 });
  onTestFinished(() => client.disconnect());
  await client.connect();
  return client;
}

test("a lock is renewed and released with Valkey's conditional commands", async () => {
  const client = await connect(await testServer({ emulate: 'valkey-9' }));
  expect(await client.info('server')).toContain('server_name:valkey');
  expect(await client.set('lock', 'ann', 'PX', 60_000, 'NX')).toBe('OK');
  const results = await client
    .multi()
    .call('SET', 'lock', 'ann', 'IFEQ', 'ann', 'PX', 90_000)
    .call('DELIFEQ', 'lock', 'bob')
    .call('DELIFEQ', 'lock', 'ann')
    .exec();
  expect(results.map(([, result]) => result)).toEqual(['OK', 0, 1]);
});

test('a defined command uses server.call, and publishes to a subscriber', async () => {
  const server = await testServer({ emulate: 'valkey-9' });
  const [client, subscriber] = [await connect(server), await connect(server)];
  await subscriber.subscribe('counts');
  const heard = new Promise((resolve) => subscriber.once('message', (_, message) => resolve(message)));
  const lua = "return server.call('PUBLISH', 'counts', server.call('INCR', KEYS[1]))";
  client.defineCommand('count', { numberOfKeys: 1, lua });
  expect(await client.count('visits')).toBe(1);
  expect(await heard).toBe('1');
});

test('a cluster client reaches every node', async () => {
  const cluster = await startCluster({ emulate: 'valkey-9' });
  onTestFinished(() => cluster.close());
  const client = new Cluster([{ host: '127.0.0.1', port: cluster.nodes[0].port }]);
  onTestFinished(() => client.disconnect());
  for (const key of ['a', 'b', 'c']) {
    await client.set(key, key);
    expect(await client.call('DELIFEQ', key, key)).toBe(1);
  }
});
