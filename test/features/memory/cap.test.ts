import { expect, it } from 'vitest';
import { Durability } from '../../../src/engine/ports/durability.ts';
import { observedServer } from '../../support/observed-server.ts';
import { showFrame } from '../../support/resp.ts';
import { rawClient, testServer } from '../../support/server.ts';

const KILOBYTE = 'x'.repeat(1000);
const field = async (server, name) => Number((await server.call('INFO')).match(`\n${name}:(\\d+)`)[1]);

async function write(server, count, commandAt) {
  const client = await rawClient(server);
  return Promise.all(Array.from({ length: count }, (_, i) => client.call(...commandAt(i))));
}

it('refuses to grow past the cap, but still reads and deletes', async () => {
  const server = await testServer({ config: { maxmemory: '1mb' } });
  const replies = await write(server, 1500, (i) => ['SET', i, KILOBYTE]);
  expect(replies.at(-1)).toBe("-OOM command not allowed when used memory > 'maxmemory'.\r\n");
  expect(await server.call('GET', 0)).toBe(KILOBYTE);
  expect(await server.call('DEL', 0, 1, 2, 3)).toBe(4);
  expect(await server.call('SET', 'k', 'v')).toBe('OK');
});

it.each([
  ['SET', KILOBYTE],
  ['RPUSH', KILOBYTE],
  ['SADD', KILOBYTE],
  ['HSET', 'field', KILOBYTE],
  ['ZADD', 1, KILOBYTE],
  ['XADD', '*', 'field', KILOBYTE],
])('evicts to stay under the cap with %s', async (name, ...rest) => {
  const server = await testServer({ config: { maxmemory: '1mb', 'maxmemory-policy': 'allkeys-lru' } });
  const replies = await write(server, 3000, (i) => [name, i, ...rest]);
  expect(replies.filter((reply) => reply.startsWith('-'))).toEqual([]);
  expect(await field(server, 'used_memory')).toBeLessThanOrEqual(2 ** 20);
  const left = await server.call('DBSIZE');
  expect(left).toBeLessThan(1000);
  expect(await field(server, 'evicted_keys')).toBe(3000 - left);
});

it('follows a lowered cap by itself, and announces what it evicts', async () => {
  const server = await testServer({ config: { 'maxmemory-policy': 'allkeys-random', 'notify-keyspace-events': 'Ee' } });
  const listener = await rawClient(server);
  await listener.call('PSUBSCRIBE', '*');
  await server.call('SET', 'k', 'v');
  await server.call('CONFIG', 'SET', 'maxmemory', 1);
  expect(showFrame(await listener.frame())).toBe('*["pmessage" "*" "__keyevent@0__:evicted" "k"]');
});

it('aborts a transaction that would grow the data once memory is full', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  await client.call('MULTI');
  await client.call('SET', 'k', 'v');
  await server.call('CONFIG', 'SET', 'maxmemory', 1);
  expect(await client.call('EXEC')).toMatch(/^-EXECABORT Transaction discarded because of: OOM/);
});

it("accounts for a key's memory as used_memory does", async () => {
  const server = await testServer();
  await server.call('SET', 'first', 'v');
  const before = await field(server, 'used_memory');
  await server.call('SET', 'k', KILOBYTE);
  expect(await server.call('MEMORY', 'USAGE', 'k')).toBe((await field(server, 'used_memory')) - before);
});

it('neither evicts nor answers -OOM while the data loads', async () => {
  const { run, engine } = await observedServer({ 'maxmemory-policy': 'allkeys-random' });
  await run(`SET k ${KILOBYTE}`);
  engine.service(Durability).reportLoading({ loadedBytes: 0, totalBytes: 1 });
  await run('CONFIG SET maxmemory 1');
  await expect(run('SET other 1')).rejects.toThrow(/^LOADING/);
  expect(engine.store.databases[0].size).toBe(1);
});
