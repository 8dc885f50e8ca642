import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSound, MergingDigest } from '../../../../src/modules/bloom/t-digest/merging-digest.ts';
import { commandLine } from '../support.ts';

async function digestOf(values) {
  const { run } = await commandLine();
  await run('TDIGEST.CREATE d');
  if (values !== '') await run(`TDIGEST.ADD d ${values}`);
  return (line) => run(`TDIGEST.${line}`);
}

test('a hundred thousand observations take few centroids, and the tails are the most exact', () => {
  const digest = new MergingDigest(100);
  for (let i = 0; i < 100_000; i++) digest.add((i * 7919) % 100_000, 1);
  const centroids = digest.summarize();
  expect(centroids.length).toBeLessThan(100);
  for (const [share, tolerance] of [
    [0, 0],
    [0.001, 20],
    [0.5, 1000],
    [0.999, 20],
  ]) {
    expect(Math.abs(centroids.quantile(share) - share * 100_000)).toBeLessThanOrEqual(tolerance);
  }
});

test('any finite observations give sound centroids, and answers that never fall', () => {
  const values = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), {
    minLength: 1,
    maxLength: 200,
    size: 'max',
  });
  const isRising = (list) => list.every((each, i) => each >= list[Math.max(i - 1, 0)]);
  fc.assert(
    fc.property(values, (observations) => {
      const digest = new MergingDigest(5);
      for (const value of observations) digest.add(value, 1);
      const centroids = digest.summarize();
      const quantiles = Array.from({ length: 11 }, (_, i) => centroids.quantile(i / 10));
      expect(isSound(5, centroids)).toBe(true);
      expect(isRising([digest.min, ...quantiles, digest.max])).toBe(true);
      expect(isRising([0, ...quantiles.map((value) => centroids.cdf(value)), 1])).toBe(true);
    }),
  );
});

test('a few observations are answered exactly', async () => {
  const ask = await digestOf('10 20 20 30 40');
  expect(await ask('CDF d 5 20 25 45')).toEqual(['0', '0.4', '0.6', '1']);
  expect(await ask('RANK d 5 10 20 40 45')).toEqual([-1, 0, 2, 4, 5]);
  expect(await ask('REVRANK d 5 10 20 40 45')).toEqual([5, 4, 3, 0, -1]);
  expect(await ask('BYRANK d 0 3 5')).toEqual(['10', '30', 'inf']);
  expect(await ask('BYREVRANK d 0 1 5')).toEqual(['40', '30', '-inf']);
  expect(await ask('TRIMMED_MEAN d 0.4 0.8')).toBe('25');
});

test('an empty digest has no answers, and one observation is enough for all', async () => {
  const ask = await digestOf('');
  const answers = () => Promise.all(['MIN d', 'QUANTILE d 0.5', 'RANK d 7', 'TRIMMED_MEAN d 0 1'].map(ask));
  await expect(ask('ADD d 1 inf')).rejects.toThrow('finite number');
  expect(await answers()).toEqual(['nan', ['nan'], [-2], 'nan']);
  await ask('ADD d 7');
  expect(await answers()).toEqual(['7', ['7'], [0], '7']);
  await ask('RESET d');
  expect(await ask('MAX d')).toBe('nan');
});

test('a merge keeps what the destination held and its compression, unless it overrides them', async () => {
  const ask = await digestOf('1 2');
  await ask('CREATE other COMPRESSION 300');
  await ask('ADD other 8 9');
  await ask('MERGE d 1 other');
  expect([await ask('MIN d'), await ask('MAX d'), (await ask('INFO d'))[1]]).toEqual(['1', '9', 100]);
  await ask('MERGE d 1 other OVERRIDE');
  expect([await ask('MIN d'), (await ask('INFO d'))[1]]).toEqual(['8', 300]);
});

test('merging stops before the count of observations becomes inexact', async () => {
  const ask = await digestOf('1 2');
  for (let doublings = 0; doublings < 51; doublings++) await ask('MERGE d 1 d');
  await expect(ask('MERGE d 1 d')).rejects.toThrow('overflow detected');
  expect((await ask('INFO d'))[13]).toBe(2 ** 52);
});
