import { expect, test } from 'vitest';
import { observedServer } from '../../support/observed-server.ts';

test.each([
  ['an intset', '', 20],
  ['a listpack', 'm', 20],
  ['a hashtable', 'm', 2000],
])('pops from %s give each member once, and their log empties a replica alike', async (_, prefix, size) => {
  const [primary, replica] = [await observedServer(), await observedServer()];
  const members = Array.from({ length: size }, (_, index) => `${prefix}${index}`);
  await primary.run(`SADD s ${members.join(' ')}`);
  const popped = [await primary.run('SPOP s'), ...(await primary.run(`SPOP s ${size * 0.75}`))];
  for (const line of primary.log.splice(0)) await replica.run(line);
  const left = await primary.run('SPOP s 100000');
  expect([...popped, ...left].sort()).toEqual(members.sort());
  expect((await replica.run('SMEMBERS s')).sort()).toEqual(left.sort());
  expect(primary.log).toEqual(['DEL s']);
});
