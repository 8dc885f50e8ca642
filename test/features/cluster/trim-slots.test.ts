import { expect, test } from 'vitest';
import { observedServer } from '../../support/observed-server.ts';

async function nodeWithoutSlotOfB() {
  const server = await observedServer({ 'cluster-enabled': 'yes' });
  for (const line of ['CLUSTER ADDSLOTSRANGE 0 16383', 'SET a 1', 'SET b 2', 'CLUSTER DELSLOTSRANGE 3000 4000']) {
    await server.run(line);
  }
  return server;
}

test('TRIMSLOTS deletes the keys of slots that the node does not serve, and propagates each deletion', async () => {
  const { run, log } = await nodeWithoutSlotOfB();
  expect(await run('TRIMSLOTS RANGES 2 3000 3100 3200 4000')).toBe('OK');
  expect(await run('KEYS *')).toEqual(['a']);
  expect(log.slice(2)).toEqual(['DEL b']);
});

test.each([
  ['RANGES 1 3000 4001', 'the slot 4001 is served by this node'],
  ['RANGES 2 3000 3300 3300 3400', 'Slot 3300 specified multiple times'],
  ['RANGES 2 3000 4000', 'invalid number of ranges'],
  ['RANGES 1 3000 16384', 'Invalid or out of range slot'],
  ['SLOTS 1 3000 4000', 'missing ranges argument'],
])('TRIMSLOTS %s is refused, and deletes nothing', async (words, complaint) => {
  const { run } = await nodeWithoutSlotOfB();
  await expect(async () => run(`TRIMSLOTS ${words}`)).rejects.toThrow(complaint);
  expect(await run('DBSIZE')).toBe(2);
});
