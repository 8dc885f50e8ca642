import { expect, test } from 'vitest';
import { nodeRedis } from '../../support/clients.ts';
import { observedServer } from '../../support/observed-server.ts';
import { testServer } from '../../support/server.ts';
import { liveBytes } from '../../support/store.ts';

async function withCircle(count) {
  const server = await observedServer();
  for (let i = 0; i < count; i++) {
    const angle = (2 * Math.PI * i) / count;
    await server.run(`VADD s VALUES 2 ${Math.cos(angle)} ${Math.sin(angle)} e${i} NOQUANT EF 20 SETATTR {"n":${i}}`);
  }
  return server;
}

test('a client adds two vectors and finds the nearer', async () => {
  const client = await nodeRedis(await testServer());
  await client.vAdd('compass', [1, 0], 'east');
  await client.vAdd('compass', [0, 1], 'north');
  expect([await client.vCard('compass'), await client.vDim('compass')]).toEqual([2, 2]);
  expect(await client.vSim('compass', [0.9, 0.1], { COUNT: 1 })).toEqual(['east']);
});

test('every change is propagated, a new vector for an old element too, and none is announced', async () => {
  const { run, log, events } = await observedServer();
  const changes = ['VADD s VALUES 1 1 a', 'VADD s VALUES 1 -1 a', 'VSETATTR s a {}', 'VREM s a'];
  for (const change of changes) for (const line of [change, 'VREM s absent', 'VSETATTR s absent {}']) await run(line);
  expect(log).toEqual(changes);
  expect(events).toEqual(['new s']);
});

test('a filtered search walks past what does not match, as far as FILTER-EF allows', async () => {
  const { run } = await withCircle(600);
  expect(await run('VSIM s ELE e0 COUNT 2 FILTER .n>249&&.n<300 FILTER-EF 600')).toEqual(['e250', 'e251']);
  expect(await run('VSIM s ELE e0 COUNT 2 FILTER .n>249&&.n<300 FILTER-EF 5')).toEqual([]);
  expect(await run('VSIM s ELE e0 COUNT 2 FILTER .n>249&&.n<300 FILTER-EF 5 TRUTH')).toEqual(['e250', 'e251']);
});

test('memory is counted, and given back', async () => {
  const { run, engine } = await withCircle(300);
  const full = liveBytes(engine.store);
  const usage = await run('MEMORY USAGE s');
  expect(usage).toBeGreaterThan(300 * 200);
  await run('DEL s');
  expect(full - liveBytes(engine.store)).toBeGreaterThan(usage * 0.99);
});

test('a projection past the limit is refused, and makes no key', async () => {
  const { run } = await observedServer();
  const add = async () => run(`VADD s REDUCE 9000 VALUES 9000${' 1'.repeat(9000)} a`);
  await expect(add()).rejects.toThrow('larger than 256 MB');
  expect(await run('EXISTS s')).toBe(0);
});

test('attributes that are set with CAS are counted', async () => {
  const { run } = await observedServer();
  await run('VADD s VALUES 1 1 a');
  await run('VADD s VALUES 1 1 b CAS SETATTR {}');
  expect((await run('VINFO s')).join(' ')).toContain('attributes-count 1');
});
