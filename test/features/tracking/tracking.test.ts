import { createClient } from 'redis';
import { expect, it, onTestFinished } from 'vitest';
import { showFrame } from '../../support/resp.ts';
import { rawClient, testServer } from '../../support/server.ts';

async function tracked(options, config) {
  const server = await testServer({ config });
  const client = await rawClient(server);
  await client.call('HELLO', 3);
  await client.call('CLIENT', 'TRACKING', 'ON', ...options);
  /** The pushes that have come, up to the reply to a PING. */
  const pushes = async () => {
    client.send('PING');
    const seen = [];
    for (let frame = await client.frame(); frame.text !== 'PONG'; frame = await client.frame())
      seen.push(showFrame(frame));
    return seen;
  };
  return { server, client, pushes };
}

it('tells a reader of a change once, until it reads again', async () => {
  const { server, client, pushes } = await tracked([]);
  await client.call('GET', 'a');
  for (const key of ['a', 'a', 'b']) await server.call('SET', key, 1);
  expect(await pushes()).toEqual(['>["invalidate" *["a"]]']);
});

it('tells of a flush with a null', async () => {
  const { server, pushes } = await tracked([]);
  await server.call('FLUSHALL');
  expect(await pushes()).toEqual(['>["invalidate" _nil]']);
});

it('broadcasts the changes under a prefix together', async () => {
  const { server, pushes } = await tracked(['BCAST', 'PREFIX', 'user:']);
  await server.call('MSET', 'user:2', 1, 'cart:1', 1, 'user:1', 1);
  expect(await pushes()).toEqual(['>["invalidate" *["user:1" "user:2"]]']);
});

it('spares a NOLOOP client its own writes, but not their expiry', async () => {
  const { client } = await tracked(['BCAST', 'NOLOOP']);
  await client.call('SET', 'lasting', 1);
  await client.call('SET', 'brief', 1, 'PX', 1);
  expect(showFrame(await client.frame())).toBe('>["invalidate" *["brief"]]');
});

it('invalidates the oldest key when its table is full', async () => {
  const { client, pushes } = await tracked([], { 'tracking-table-max-keys': 2 });
  await client.call('MGET', 'a', 'b', 'c');
  expect(await pushes()).toEqual(['>["invalidate" *["a"]]']);
});

it('keeps a full table at its limit, though keys that were next to go have changed meanwhile', async () => {
  const { server, client, pushes } = await tracked([], { 'tracking-table-max-keys': 100 });
  const keys = (from, to) => Array.from({ length: to - from }, (_, i) => `k${from + i}`);
  const invalidations = (names) => names.map((key) => `>["invalidate" *["${key}"]]`);
  await client.call('MGET', ...keys(0, 101), 'k50');
  await server.call('MSET', 'k1', 1, 'k2', 1);
  expect(await pushes()).toEqual(invalidations(keys(0, 3)));
  await client.call('MGET', ...keys(101, 130));
  expect(await pushes()).toEqual(invalidations(keys(3, 30)));
  expect(await server.call('INFO', 'stats')).toContain('tracking_total_keys:100\r\ntracking_total_items:100\r\n');
});

it('redirects to a RESP2 subscriber, and reports when that one is gone', async () => {
  const { server, client, pushes } = await tracked([]);
  const listener = await rawClient(server);
  const id = (await listener.call('CLIENT', 'ID')).slice(1, -2);
  await listener.call('SUBSCRIBE', '__redis__:invalidate');
  await client.call('CLIENT', 'TRACKING', 'ON', 'REDIRECT', id);
  await client.call('MGET', 'a', 'b');
  await server.call('SET', 'a', 1);
  expect(showFrame(await listener.frame())).toBe('*["message" "__redis__:invalidate" *["a"]]');
  await server.call('CLIENT', 'KILL', 'ID', id);
  await server.call('SET', 'b', 1);
  expect(await pushes()).toEqual([`>["tracking-redir-broken" :${id}]`]);
});

it("keeps node-redis's client-side cache right", async () => {
  const server = await testServer();
  const client = await createClient({ url: server.url, RESP: 3, clientSideCache: { maxEntries: 10 } }).connect();
  onTestFinished(() => client.destroy());
  await server.call('SET', 'k', 'old');
  expect([await client.get('k'), await client.get('k')]).toEqual(['old', 'old']);
  expect(await server.call('INFO', 'commandstats')).toContain('cmdstat_get:calls=1,');
  await server.call('SET', 'k', 'new');
  await expect.poll(() => client.get('k')).toBe('new');
});
