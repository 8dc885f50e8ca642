import { expect, it } from 'vitest';
import { HOLDINGS, hold, usedMemory } from '../../support/holdings.ts';
import { useProgram } from '../../support/program.ts';
import { rawClient, testServer } from '../../support/server.ts';

const weigh = useProgram('test/support/weigh-holdings.ts');

it('counts about as much in used_memory as the process really keeps', async () => {
  // Otherwise V8 compiles and discards code at moments of its own, which moves the scales.
  const { stdout } = await weigh([], undefined, '', ['--no-flush-bytecode', '--single-threaded']).ended;
  const ratios = Object.entries(JSON.parse(stdout));
  expect(ratios).toHaveLength(Object.keys(HOLDINGS).length);
  expect(ratios.filter(([, ratio]) => !(ratio > 0.65 && ratio < 1.6))).toEqual([]);
}, 180_000);

it.each(Object.keys(HOLDINGS))('takes %s out of used_memory when they go', async (name) => {
  const server = await testServer();
  const empty = await usedMemory(server);
  const client = await rawClient(server);
  await hold(client, HOLDINGS[name], 0, 100);
  expect(await usedMemory(server)).toBeGreaterThan(empty + 100 * 40);
  client.close();
  for (const line of ['FLUSHALL SYNC', 'SCRIPT FLUSH', 'FUNCTION FLUSH']) await server.call(...line.split(' '));
  await server.call('ACL', 'DELUSER', ...Array.from({ length: 100 }, (_, i) => `user:${i}`));
  await expect.poll(() => usedMemory(server)).toBe(empty);
});

it('counts a blocked client in used_memory for as long as it waits', async () => {
  const server = await testServer();
  const empty = await usedMemory(server);
  const client = await rawClient(server);
  client.write(`BLPOP ${Array.from({ length: 100 }, (_, i) => i).join(' ')} 0\r\n`);
  await expect.poll(() => usedMemory(server)).toBeGreaterThan(empty + 100 * 500);
  client.close();
  await expect.poll(() => usedMemory(server)).toBe(empty);
});
