import { expect, test } from 'vitest';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { Pause } from '../../../src/engine/pause.ts';
import { observedServer } from '../../support/observed-server.ts';

const other = (engine, line) => new EmbeddedClient(engine).call(line.split(' '), 'text');

test('a pause of writes lets reads through, and runs the held writes in order afterwards', async () => {
  const { engine, run } = await observedServer();
  await run('CLIENT PAUSE 1000 WRITE');
  const writes = Promise.all([
    other(engine, 'RPUSH list a'),
    other(engine, 'PUBLISH c m'),
    other(engine, 'RPUSH list b'),
  ]);
  await expect.poll(() => run('INFO clients')).toContain('blocked_clients:3');
  expect(await run('LLEN list')).toBe(0);
  await run('CLIENT UNPAUSE');
  expect(await writes).toEqual([1, 0, 2]);
});

test('a second pause neither narrows nor shortens the first, which ends with the clock', async () => {
  const { engine, run, advance } = await observedServer();
  for (const line of ['MULTI', 'CLIENT PAUSE 1000', 'CLIENT PAUSE 10 WRITE', 'EXEC']) await run(line);
  advance(999);
  const ping = run('PING');
  await expect.poll(() => [...engine.clients.values()].some((client) => client.heldRequest)).toBe(true);
  advance(1);
  expect(await ping).toBe('PONG');
});

test('an overdue key is hidden during a pause, and removed after it', async () => {
  const { run, log, advance } = await observedServer();
  await run('SET key value PX 10');
  await run('CLIENT PAUSE 1000 WRITE');
  advance(20);
  expect([await run('GET key'), await run('DBSIZE')]).toEqual([null, 1]);
  await run('CLIENT UNPAUSE');
  await expect.poll(() => log.at(-1)).toBe('DEL key');
});

test("CLIENT UNPAUSE leaves a failover's pause in place", async () => {
  const { engine, run } = await observedServer();
  engine.service(Pause).begin('failover', 'write');
  await run('CLIENT PAUSE 1000 WRITE');
  const write = other(engine, 'INCR n');
  await run('CLIENT UNPAUSE');
  await expect.poll(() => run('INFO clients')).toContain('blocked_clients:1');
  engine.service(Pause).end('failover');
  expect(await write).toBe(1);
});
