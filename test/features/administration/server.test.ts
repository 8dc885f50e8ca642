import { expect, it } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';

it('reports Redis 8.8, and its own version beside it', async () => {
  expect(await (await testServer()).call('INFO')).toMatch(
    /^# Server\r\nredis_version:8\.8\.0\r\nresplica_version:\d+\.\d+\.\d+\r\n/,
  );
});

it('counts calls, errors, hits and keys until the counters are reset', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  for (const line of ['SET a x EX 100', 'GET a', 'GET b', 'GET', 'INCR a']) await client.call(...line.split(' '));
  const info = await server.call('INFO', 'all');
  expect(info).toMatch(/cmdstat_get:calls=2,.*,rejected_calls=1,failed_calls=0/);
  expect(info).toMatch(/cmdstat_incr:calls=1,.*,rejected_calls=0,failed_calls=1/);
  for (const line of ['errorstat_ERR:count=2', 'keyspace_hits:1', 'keyspace_misses:1', 'db0:keys=1,expires=1']) {
    expect(info).toContain(line);
  }
  await server.call('CONFIG', 'RESETSTAT');
  expect(await server.call('INFO', 'errorstats')).toBe('# Errorstats\r\n');
});

it("derives a command's documented arguments from its syntax", async () => {
  const server = await testServer();
  const [, docs] = await server.call('COMMAND', 'DOCS', 'mset');
  const plain = (name, type) => ['name', name, 'type', type, 'display_text', name];
  expect(docs.at(-1)).toEqual([
    [
      'name',
      'key-value',
      'type',
      'block',
      'flags',
      ['multiple'],
      'arguments',
      [plain('key', 'key'), plain('value', 'string')],
    ],
  ]);
});

it('documents every command', async () => {
  const server = await testServer();
  expect(await server.call('COMMAND', 'DOCS')).toHaveLength(2 * (await server.call('COMMAND', 'COUNT')));
});

it('finds the keys of a request', async () => {
  const server = await testServer();
  expect(await server.call('COMMAND', 'GETKEYS', 'MSET', 'a', 1, 'b', 2)).toEqual(['a', 'b']);
  expect(await server.call('COMMAND', 'GETKEYS', 'LMPOP', 2, 'a', 'b', 'LEFT')).toEqual(['a', 'b']);
  await expect(server.call('COMMAND', 'GETKEYS', 'LMPOP', 9, 'a', 'LEFT')).rejects.toThrow('Invalid arguments');
});

it('stops on SHUTDOWN, after the replies before it have left', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  client.write('PING\r\nSHUTDOWN NOSAVE\r\n');
  expect(await client.read()).toBe('+PONG\r\n');
  await client.closed;
  await expect(server.call('PING')).rejects.toThrow('closed');
});

it('knows a renamed command by its new name alone', async () => {
  const server = await testServer({ config: { 'rename-command': ['ECHO repeat', 'FLUSHALL ""'] } });
  expect(await server.call('REPEAT', 'hi')).toBe('hi');
  await expect(server.call('ECHO', 'hi')).rejects.toThrow('unknown command');
  await expect(server.call('FLUSHALL')).rejects.toThrow('unknown command');
  await expect(testServer({ config: { 'rename-command': 'ECHO get' } })).rejects.toThrow('already exists');
});
