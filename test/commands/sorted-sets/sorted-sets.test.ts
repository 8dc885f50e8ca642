import { expect, test } from 'vitest';
import { observedServer } from '../../support/observed-server.ts';
import { showFrame } from '../../support/resp.ts';
import { rawClient, testServer } from '../../support/server.ts';
import { liveBytes } from '../../support/store.ts';

const scored = (count, step = 1) => Array.from({ length: count }, (_, i) => `${i * step} m${i * step}`).join(' ');

test('waiters are served in the order of their arrival, and only by a sorted set', async () => {
  const server = await testServer();
  const waiters = [];
  for (const line of ['BZPOPMAX other z 0', 'BZMPOP 0 1 z MIN COUNT 2', 'BZPOPMIN z 0']) {
    const client = await rawClient(server);
    client.send(...line.split(' '));
    waiters.push(client.frame().then(showFrame));
    await expect.poll(() => server.call('INFO', 'clients')).toContain(`blocked_clients:${waiters.length}`);
  }
  await server.call('SET', 'z', 'text');
  await server.call('ZADD', 'source', 1, 'a', 2, 'b', 3, 'c', 4, 'd', 5, 'e');
  await server.call('ZUNIONSTORE', 'z', 1, 'source');
  expect(await Promise.all(waiters)).toEqual(['*["z" "e" "5"]', '*["z" *[*["a" "1"] *["b" "2"]]]', '*["z" "c" "3"]']);
  expect(await server.call('ZRANGE', 'z', 0, -1)).toEqual(['d']);
});

test('pops over several keys are propagated as plain pops of the key that served them', async () => {
  const { run, log, events } = await observedServer();
  await run('ZADD z 1 a 2 b 3 c');
  for (const line of ['ZPOPMIN z 0', 'BZPOPMAX none z 0', 'ZMPOP 2 none z MIN COUNT 9', 'ZMPOP 1 z MIN'])
    await run(line);
  expect(log.slice(1)).toEqual(['ZPOPMAX z', 'ZPOPMIN z 2']);
  expect(events.slice(2)).toEqual(['zpopmax z', 'zpopmin z', 'del z']);
});

test.each([20, 600])(
  'samples of a set of %d are distinct, with their own scores, and reach every member',
  async (size) => {
    const { run } = await observedServer();
    await run(`ZADD z ${scored(size)}`);
    for (const count of [3, size - 1]) {
      const sample = await run(`ZRANDMEMBER z ${count} WITHSCORES`);
      const members = sample.filter((_, i) => i % 2 === 0);
      expect(new Set(members).size).toBe(count);
      expect(sample).toEqual(members.flatMap((member) => [member, member.slice(1)]));
    }
    expect(new Set(await run(`ZRANDMEMBER z ${-size * 20}`)).size).toBe(size);
  },
);

test('combinations of large sets are right, and leave no memory behind', async () => {
  const { run, engine } = await observedServer();
  await run(`ZADD twos ${scored(300, 2)}`);
  await run(`ZADD threes ${scored(200, 3)}`);
  const before = liveBytes(engine.store);
  expect(await run('ZUNION 2 twos threes')).toHaveLength(400);
  expect(await run('ZDIFF 2 twos threes')).toHaveLength(200);
  expect(await run('ZDIFF 5 twos none threes none none')).toHaveLength(200);
  expect(await run('ZINTERSTORE both 2 twos threes')).toBe(100);
  expect(await run('ZRANGE both -1 -1 WITHSCORES')).toEqual(['m594', '1188']);
  await expect(run('ZUNIONSTORE both 2 twos threes WEIGHTS 1 x')).rejects.toThrow('weight value');
  await run('DEL both');
  expect(liveBytes(engine.store)).toBe(before);
});
