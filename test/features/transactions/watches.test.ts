import { expect, it } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';

async function execAfter(before, meanwhile) {
  const server = await testServer();
  const client = await rawClient(server);
  for (const line of before) await server.call(...line.split(' '));
  await client.call('WATCH', 'k');
  for (const line of meanwhile) await server.call(...line.split(' '));
  await client.call('MULTI');
  return client.call('EXEC');
}

it.each([
  [[], ['SET k 1']],
  [['SET k 1'], ['SET k 1']],
  [['SET k 1'], ['EXPIRE k 100']],
  [['SET k 1'], ['RENAME k other']],
  [['SET k 1'], ['FLUSHALL']],
  [[], ['SET k 1', 'DEL k']],
  [['SELECT 1', 'SET k 1'], ['SWAPDB 0 1']],
])('after %j, %j trips the watch', async (before, meanwhile) => {
  expect(await execAfter(before, meanwhile)).toBe('*-1\r\n');
});

it.each([
  [['SET k 1'], ['GET k', 'SETNX k 2', 'PERSIST k']],
  [['SET other 1'], ['DEL k', 'FLUSHALL']],
  [['SET k 1'], ['SELECT 1', 'SET k 2', 'FLUSHDB']],
])('after %j, %j leaves the watch alone', async (before, meanwhile) => {
  expect(await execAfter(before, meanwhile)).toBe('*0\r\n');
});

it('forgets the watches of a client that left', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  await client.call('WATCH', 'a', 'b');
  expect(await server.call('INFO', 'clients')).toContain('total_watched_keys:2');
  client.close();
  await expect.poll(() => server.call('INFO', 'clients')).toContain('total_watched_keys:0');
});
