import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startServer } from '../../src/index.ts';
import { folderWith } from '../support/files.ts';
import { rawClient, testServer } from '../support/server.ts';

it('listens on a free loopback port', async () => {
  const server = await testServer();
  expect(server.url).toBe(`redis://127.0.0.1:${server.port}`);
  expect(await (await rawClient(server)).call('PING')).toBe('+PONG\r\n');
});

it('gives replies as strings, numbers, null and arrays, or with Buffers', async () => {
  const server = await testServer();
  expect(await server.call('MSET', 'text', 'żółw', 'bytes', Buffer.of(0xff, 0))).toBe('OK');
  expect(await server.call('MGET', 'text', 'none')).toEqual(['żółw', null]);
  expect(await server.call('INCRBY', 'n', 2)).toBe(2);
  expect(await server.callBuffer('GET', 'bytes')).toEqual(Buffer.of(0xff, 0));
});

it('gives an integer beyond 2^53 as its digits', async () => {
  expect(await (await testServer()).call('INCRBY', 'n', 2n ** 60n + 1n)).toBe('1152921504606846977');
});

it('rejects with the error reply', async () => {
  await expect((await testServer()).call('GET')).rejects.toThrow("ERR wrong number of arguments for 'get' command");
});

it('gives nested and empty arrays, with an Error for each error in them', async () => {
  const server = await testServer();
  const reply = await server.call('EVAL', "return {{}, {1, {{err = 'NO a'}}, {}}, 'b', {err = 'NO c'}}", 0);
  const error = (message) => expect.objectContaining({ name: 'ReplyError', message });
  expect(reply).toEqual([[], [1, [error('NO a')], []], 'b', error('NO c')]);
});

it('answers calls in the order they were made', async () => {
  const server = await testServer();
  expect(await Promise.all([1, 2, 3].map(() => server.call('INCR', 'n')))).toEqual([1, 2, 3]);
});

it('shares nothing between servers', async () => {
  const [a, b] = await Promise.all([testServer(), testServer()]);
  await a.call('SET', 'k', 'v');
  await a.call('CONFIG', 'SET', 'maxmemory', '1gb');
  expect([await b.call('GET', 'k'), await b.call('CONFIG', 'GET', 'maxmemory')]).toEqual([null, ['maxmemory', '0']]);
});

it('drops its clients and frees its port when disposed of', async () => {
  const server = await startServer();
  const client = await rawClient(server);
  const blocked = expect(server.call('BLPOP', 'q', 0)).rejects.toThrow('closed');
  await server[Symbol.asyncDispose]();
  await Promise.all([client.closed, blocked]);
  expect((await testServer({ port: server.port })).port).toBe(server.port);
});

it('logs a queued call before the blocked client that it wakes hears of it', async () => {
  const dir = folderWith();
  const server = await testServer({ config: { dir, appendonly: 'yes' } });
  const client = await rawClient(server);
  const served = server.engine.clients.get(Number((await client.call('CLIENT', 'ID')).slice(1)));
  const popped = client.call('BLPOP', 'jobs', 0);
  await expect.poll(() => served.suspensions).toBe(1);
  const logsAtFlush = [];
  const flush = served.transport.flush.bind(served.transport);
  served.transport.flush = () => {
    logsAtFlush.push(readFileSync(join(dir, 'appendonlydir', 'appendonly.aof.1.incr.aof'), 'latin1'));
    flush();
  };
  const calls = [server.call('PING'), server.call('RPUSH', 'jobs', 'first')];
  server.engine.output.schedule(served);
  await Promise.all([...calls, popped]);
  expect(logsAtFlush).toEqual([expect.stringContaining('LPOP')]);
});

it('gives back text of any kind, in replies short and long', async () => {
  const server = await testServer();
  for (const odd of ['plain', 'é', '€', '😀', 'x'.repeat(70_000)]) {
    const items = Array.from({ length: 20_000 }, (_, i) => (i % 7001 === 3 ? odd : ['OK', '', `item ${i}`][i % 3]));
    await server.call('DEL', 'list');
    await server.call('RPUSH', 'list', ...items);
    expect(await server.call('LRANGE', 'list', 0, -1)).toEqual(items);
    expect(await server.call('LINDEX', 'list', 3)).toBe(odd);
  }
});

it.each([1, 2, 70])('lets timers run while %i loops of calls poll for their work', async (loops) => {
  const server = await testServer();
  setTimeout(() => server.call('SET', 'done', 'yes'), 5);
  const poll = async () => (await server.call('GET', 'done')) ?? poll();
  expect(await Promise.all(Array.from({ length: loops }, poll))).toEqual(Array(loops).fill('yes'));
});

it('has written each call of a burst to the AOF before it answers', async () => {
  const dir = folderWith({});
  const server = await testServer({ config: { dir, appendonly: 'yes' } });
  for (let i = 0; i < 200; i++) {
    await server.call('SET', 'key', `value-${i}`);
    expect(readFileSync(join(dir, 'appendonlydir/appendonly.aof.1.incr.aof'), 'latin1')).toContain(`value-${i}\r\n`);
  }
});
