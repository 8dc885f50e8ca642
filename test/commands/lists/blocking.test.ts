import { expect, test } from 'vitest';
import { Network } from '../../../src/features/net/index.ts';
import { observedServer } from '../../support/observed-server.ts';
import { encodeRequest } from '../../support/resp.ts';
import { rawClient } from '../../support/server.ts';

const popped = (key, element) => encodeRequest([key, element]);

async function serverWithWaiters() {
  const server = await observedServer();
  const { blocking } = server.engine;
  const waiting = (count) => expect.poll(() => blocking.clientCount, { interval: 2, timeout: 10_000 }).toBe(count);
  /** A new connection that has sent these commands in one write, and is blocked. */
  const waiter = async (...lines) => {
    const before = blocking.clientCount;
    const client = await rawClient(server.engine.service(Network));
    client.write(lines.map((line) => encodeRequest(line.split(' '))).join(''));
    await waiting(before + 1);
    return client;
  };
  return { ...server, waiter, waiting };
}

test('the first waiter is served first, and the rest keep waiting', async () => {
  const { run, waiter, waiting } = await serverWithWaiters();
  const clients = [await waiter('BLPOP q 0'), await waiter('BRPOP other q 0'), await waiter('BLPOP q 0')];
  expect(await run('RPUSH q a b')).toBe(2);
  expect(await clients[0].read()).toBe(popped('q', 'a'));
  expect(await clients[1].read()).toBe(popped('q', 'b'));
  await waiting(1);
  await run('RPUSH q c');
  expect(await clients[2].read()).toBe(popped('q', 'c'));
  expect(await run('EXISTS q')).toBe(0);
});

test('a client that left consumes nothing', async () => {
  const { run, waiter, waiting } = await serverWithWaiters();
  (await waiter('BLPOP q 0', 'LPOP q')).close();
  await waiting(0);
  await run('RPUSH q a');
  expect(await run('LRANGE q 0 -1')).toEqual(['a']);
});

test('commands pipelined behind a blocked one are answered after it', async () => {
  const { run, waiter } = await serverWithWaiters();
  const client = await waiter('BLPOP q 0', 'RPUSH done 1', 'LLEN q');
  expect(await run('EXISTS done')).toBe(0);
  await run('RPUSH q a b c');
  expect([await client.read(), await client.read(), await client.read()]).toEqual([
    popped('q', 'a'),
    ':1\r\n',
    ':2\r\n',
  ]);
});

test('a waiter sees only what a transaction leaves behind', async () => {
  const { run, waiter } = await serverWithWaiters();
  const client = await waiter('BLPOP q 0');
  for (const line of ['MULTI', 'RPUSH q gone', 'DEL q', 'EXEC', 'SET q text', 'DEL q']) await run(line);
  for (const line of ['MULTI', 'LPUSH q a', 'LPUSH q b', 'LLEN q']) await run(line);
  expect(await run('EXEC')).toEqual([1, 2, 2]);
  expect(await client.read()).toBe(popped('q', 'b'));
});

test.each([
  ['RENAME', ['RPUSH x a', 'RENAME x q']],
  ['COPY', ['RPUSH x a', 'COPY x q']],
  ['SORT', ['RPUSH x a', 'SORT x ALPHA STORE q']],
  ['MOVE', ['SELECT 1', 'RPUSH q a', 'MOVE q 0']],
  ['SWAPDB', ['SELECT 1', 'RPUSH q a', 'SWAPDB 0 1']],
  ['a push after FLUSHALL', ['FLUSHALL', 'RPUSH q a']],
])('%s wakes a waiter', async (_, lines) => {
  const { run, waiter } = await serverWithWaiters();
  const client = await waiter('BLPOP q 0');
  for (const line of lines) await run(line);
  expect(await client.read()).toBe(popped('q', 'a'));
});

test('an element passes along a chain of waiters, each propagated as a command that cannot block', async () => {
  const { run, waiter, log } = await serverWithWaiters();
  const last = await waiter('BLMPOP 0 1 c LEFT COUNT 5');
  await waiter('BRPOPLPUSH b c 0');
  await waiter('BLMOVE a b LEFT RIGHT 0');
  await run('RPUSH a job');
  expect(await last.read()).toBe('*2\r\n$1\r\nc\r\n*1\r\n$3\r\njob\r\n');
  expect(log).toEqual(['RPUSH a job', 'LMOVE a b LEFT RIGHT', 'RPOPLPUSH b c', 'LPOP c 1']);
});

test('a move to a key of another type fails, and leaves the element for the next waiter', async () => {
  const { run, waiter } = await serverWithWaiters();
  const mover = await waiter('BLMOVE q text LEFT LEFT 0');
  const next = await waiter('BLPOP q 0');
  await run('SET text 1');
  await run('RPUSH q a');
  expect(await mover.read()).toMatch(/^-WRONGTYPE/);
  expect(await next.read()).toBe(popped('q', 'a'));
});

test('a wait ends at its timeout, however short', async () => {
  const { engine, advance, waiter, waiting } = await serverWithWaiters();
  const brief = await waiter('BLPOP q 0.00001');
  const longer = await waiter('BLMOVE q r LEFT LEFT 1.5');
  advance(1499);
  engine.blocking.followClock();
  expect(await brief.read()).toBe('*-1\r\n');
  await waiting(1);
  advance(1);
  engine.blocking.followClock();
  expect(await longer.read()).toBe('*-1\r\n');
});
