import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatMagnitude } from '../../../src/util/numbers/printf.ts';
import { testServer } from '../../support/server.ts';

it('prints the scores of a skiplist in ZSCAN as %.17g does, exact ties included', async () => {
  const server = await testServer();
  await server.call('CONFIG', 'SET', 'zset-max-listpack-entries', 0);
  const fraction = fc.tuple(fc.integer(), fc.nat(30), fc.constantFrom(2, 10)).map(([n, k, base]) => n / base ** k);
  const scores = fc.sample(fraction, { numRuns: 2000, seed: 1 });
  await server.call('ZADD', 'key', ...scores.flatMap((score, i) => [score, i]));
  const [, page] = await server.call('ZSCAN', 'key', 0, 'COUNT', 10_000);
  const printed = [];
  for (let i = 0; i < page.length; i += 2) printed[page[i]] = page[i + 1];
  expect(printed).toEqual(
    scores.map((score) => (score < 0 ? '-' : '') + formatMagnitude(Math.abs(score), 'g', 17, false)),
  );
});
