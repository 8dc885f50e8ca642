import { expect, test } from 'vitest';
import { observedServer } from '../../support/observed-server.ts';
import { testCluster } from '../../support/topologies.ts';

function fieldsOf([flat]) {
  return Object.fromEntries(flat.flatMap((name, i) => (i % 2 === 0 ? [[name, flat[i + 1]]] : [])));
}

async function tracking(options) {
  const server = await observedServer();
  await server.run(`HOTKEYS START ${options}`);
  return { ...server, report: async () => fieldsOf(await server.run('HOTKEYS GET')) };
}

test('keys are ranked by the bytes of their requests and replies, shared among the keys of a command', async () => {
  const { run, report } = await tracking('METRICS 1 NET COUNT 2');
  for (const line of ['SET a 1', 'GET a', 'MGET b c', 'PING', 'GET c']) await run(line);
  const fields = await report();
  expect(fields).toMatchObject({ 'by-net-bytes': ['a', 59, 'c', 46], 'total-net-bytes': 126 });
  expect(fields).not.toHaveProperty('by-cpu-time-us');
});

test("a script is charged to its declared keys, and a transaction's commands to their own", async () => {
  const { run, report } = await tracking('METRICS 1 CPU');
  for (const line of ["EVAL redis.call('GET','hidden') 1 declared", 'MULTI', 'GET queued', 'EXEC']) await run(line);
  const keys = (await report())['by-cpu-time-us'].filter((_, i) => i % 2 === 0);
  expect(keys.sort()).toEqual(['declared', 'queued']);
});

test('a key that turns hot late is found among more keys than can be counted, and RESET frees the memory', async () => {
  const { run, report, engine } = await tracking('METRICS 1 NET COUNT 1');
  const before = engine.store.arena.accountedBytes;
  for (let i = 0; i < 6000; i++) await run(`GET ${i > 3000 && i % 100 === 0 ? 'hot' : i}`);
  expect((await report())['by-net-bytes'][0]).toBe('hot');
  expect(engine.store.arena.accountedBytes - before).toBeLessThan(250_000);
  await run('HOTKEYS STOP');
  await run('HOTKEYS RESET');
  expect(engine.store.arena.accountedBytes).toBe(before);
});

test('a session ends when its duration is up, and stops listening', async () => {
  const { run, report, advance, engine } = await tracking('METRICS 1 NET DURATION 2');
  expect(await run('INFO hotkeys')).toContain('hotkeys-tracking-active:1');
  advance(5000);
  await run('GET late');
  expect(await report()).toMatchObject({ 'tracking-active': 0, 'collection-duration-ms': 2000, 'by-net-bytes': [] });
  expect(engine.commandStarting.hasListeners).toBe(false);
});

test('sampling counts a share of the commands towards keys, and all of them in the totals', async () => {
  const { run, report } = await tracking('METRICS 1 NET SAMPLE 10');
  for (let i = 0; i < 1000; i++) await run('GET a');
  const fields = await report();
  expect(fields['net-bytes-all-commands-all-slots']).toBe(25_000);
  expect(fields['total-net-bytes'] / 25_000).toBeCloseTo(0.1, 1);
});

test('in a cluster, only the chosen slots of this node are tracked', async () => {
  const [node] = (await testCluster()).nodes;
  const start = (...slots) => node.call('HOTKEYS', 'START', 'METRICS', 1, 'NET', 'SLOTS', slots.length, ...slots);
  await expect(start(16000)).rejects.toThrow('slot 16000 not handled by this node');
  await expect(start(1, 1)).rejects.toThrow('duplicate slot number');
  await start(3300, 1, 0);
  for (const key of ['b', 'f']) await node.call('GET', key);
  expect(fieldsOf(await node.call('HOTKEYS', 'GET'))).toMatchObject({
    'selected-slots': [[0, 1], [3300]],
    'by-net-bytes': ['b', 25],
    'net-bytes-all-commands-all-slots': 50,
  });
});
