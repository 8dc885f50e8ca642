import { expect, test } from 'vitest';
import { HeavyKeeper } from '../../../../src/modules/bloom/top-k/heavy-keeper.ts';
import { Slice } from '../../../../src/util/bytes/slice.ts';
import { Random } from '../../../../src/util/random.ts';
import { rawClient } from '../../../support/server.ts';
import { commandLine, numbered } from '../support.ts';

test('the frequent items are found among thousands of rare ones', async () => {
  const { run } = await commandLine({ seed: 1 });
  const random = new Random(1);
  const frequent = numbered(5, 'frequent:');
  await run('TOPK.RESERVE top 5 50 4 0.9');
  await run(
    'TOPK.ADD top',
    ...numbered(5000).map((rare) => (random.below(4) === 0 ? frequent[random.below(5)] : rare)),
  );
  expect((await run('TOPK.LIST top')).sort()).toEqual(frequent);
  expect(await run('TOPK.QUERY top frequent:0 item:1')).toEqual([1, 0]);
});

test('one large increment wears a bucket down as fast as that many single ones', () => {
  const [holder, attacker] = ['holder', 'attacker'].map(Slice.from);
  const meanGain = (times, increment) => {
    let sum = 0;
    for (let seed = 0; seed < 500; seed++) {
      const keeper = new HeavyKeeper({ width: 1, depth: 1, decay: 0.9 }, seed);
      keeper.increase(holder, 20);
      for (let i = 0; i < times; i++) keeper.increase(attacker, increment);
      sum += keeper.estimate(attacker);
    }
    return sum / 500;
  };
  // Bringing a count of n down by one takes 1 / 0.9^n attacks on average, and the last attack counts for the attacker.
  const expected = 201 - Array.from({ length: 20 }, (_, i) => 0.9 ** -(i + 1)).reduce((a, b) => a + b);
  expect(Math.abs(meanGain(1, 200) - expected)).toBeLessThan(3);
  expect(Math.abs(meanGain(200, 1) - expected)).toBeLessThan(3);
});

test('an expelled item is returned whole, even if it is empty or holds a zero byte', async () => {
  const { server, run } = await commandLine();
  await run('TOPK.RESERVE top 2 100 3 0.9');
  await run('TOPK.INCRBY top', '', 1, 'a\0b', 2);
  await run('RESTORE top 0', await server.callBuffer('DUMP', 'top'), 'REPLACE');
  expect(await run('TOPK.INCRBY top x 5 y 6')).toEqual(['', 'a\0b']);
  expect(await run('TOPK.LIST top WITHCOUNT')).toEqual(['y', 6, 'x', 5]);
});

test('a bad increment stops the counting, and the reply is still whole', async () => {
  const { server, run } = await commandLine();
  await run('TOPK.RESERVE top 3 100 3 0.9');
  const reply = await (await rawClient(server)).call('TOPK.INCRBY', 'top', 'a', 1, 'b', 100_001, 'c', 1);
  expect(reply).toMatch(/^\*3\r\n\$-1\r\n(-TopK: increment must .*\r\n){2}$/);
  expect(await run('TOPK.COUNT top a b c')).toEqual([1, 0, 0]);
});
