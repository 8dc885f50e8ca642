import { expect, test } from 'vitest';
import { Random } from '../../../src/util/random.ts';
import { inSync, pair, replicaOf } from '../../features/replication/support.ts';
import { startIn, testFolder } from '../../support/disk.ts';
import { commandLine, numbered } from './support.ts';

const CREATING = [
  'CONFIG SET bf-initial-size 7 bf-error-rate 0.2 cf-initial-size 8 cf-bucket-size 3 cf-max-expansions 500',
  'TOPK.RESERVE top 5 4 2 0.9',
  'TDIGEST.CREATE digest COMPRESSION 20',
  'CMS.INITBYDIM sketch 5 2',
];

/** Writes that depend on the options, on chance, and on the reads between them. */
function traffic(seed) {
  const random = new Random(seed);
  const some = () => Array.from({ length: 8 }, () => random.below(200)).join(' ');
  return Array.from({ length: 20 }, () => [
    `BF.MADD bloom ${some()}`,
    `CF.INSERT cuckoo ITEMS ${some()}`,
    `CF.DEL cuckoo ${random.below(200)}`,
    'CF.COMPACT cuckoo',
    `TOPK.ADD top ${some()}`,
    `TOPK.INCRBY top ${some()}`,
    `CMS.INCRBY sketch ${some()}`,
    random.below(2) === 0 ? 'TDIGEST.CDF digest 50' : 'PING',
    `TDIGEST.ADD digest ${some()}`,
  ]).flat();
}

test('replicas end up equal, whatever their options, their readers and their time of joining', async () => {
  const [primary, early] = await pair({ 'enable-debug-command': 'yes' }, { 'enable-debug-command': 'yes' });
  for (const line of [...CREATING, ...traffic(1)]) await primary.call(...line.split(' '));
  const late = await replicaOf(primary, { 'enable-debug-command': 'yes' });
  await inSync(primary, early);
  await early.call('TDIGEST.QUANTILE', 'digest', 0.5);
  await expect(early.call('CF.COMPACT', 'cuckoo')).rejects.toThrow('READONLY');
  for (const line of traffic(2)) await primary.call(...line.split(' '));
  await inSync(primary, early, late);
  const digest = await primary.call('DEBUG', 'DIGEST');
  expect([await early.call('DEBUG', 'DIGEST'), await late.call('DEBUG', 'DIGEST')]).toEqual([digest, digest]);
});

test('the AOF replays to the same data, also across a rewrite', async () => {
  const settings = [testFolder(), { appendonly: 'yes', 'enable-debug-command': 'yes' }];
  for (const lines of [
    [...CREATING, ...traffic(3)],
    [CREATING[0], 'BGREWRITEAOF', ...traffic(4)],
  ]) {
    const first = await startIn(...settings);
    for (const line of lines) await first.run(line);
    await first.idle();
    const digest = await first.run('DEBUG DIGEST');
    await first.stop();
    const second = await startIn(...settings);
    expect(await second.run('DEBUG DIGEST')).toBe(digest);
    await second.stop();
  }
});

test('the options shape new filters', async () => {
  const { run } = await commandLine({ config: { 'bf-error-rate': 0.5, 'bf-expansion-factor': 0 } });
  await run('CONFIG SET bf-initial-size 10 cf-initial-size 64 cf-bucket-size 4 cf-max-iterations 5');
  await run('BF.ADD bloom a');
  await run('CF.ADD cuckoo a');
  expect(await run('BF.DEBUG bloom')).toEqual([
    'size:1',
    'bytes:8 bits:64 hashes:3 hashwidth:64 capacity:10 size:1 ratio:0.25',
  ]);
  expect(await run('CF.DEBUG cuckoo')).toBe(
    'bktsize:4 buckets:16 items:1 deletes:0 filters:1 max_iterations:5 expansion:1',
  );
  await expect(run('CONFIG SET cf-bucket-size 256')).rejects.toThrow('must be in the range [1, 255]');
});

test('the module is listed, and each structure has its ACL category', async () => {
  const { run } = await commandLine();
  expect(await run('INFO modules')).toContain('module:name=bf,ver=80800');
  const counts = [];
  for (const name of ['bloom', 'cuckoo', 'cms', 'topk', 'tdigest']) counts.push((await run('ACL CAT', name)).length);
  expect(counts).toEqual([11, 14, 6, 7, 14]);
});

test('the INSERT commands know an option by its first letters', async () => {
  const { run } = await commandLine();
  expect(await run('BF.INSERT bloom cap 3 item', ...numbered(2))).toEqual([1, 1]);
  expect(await run('BF.INFO bloom CAPACITY')).toEqual([3]);
  await expect(run('CF.INSERT cuckoo no ITEMS a')).rejects.toThrow('ERR not found');
  await expect(run('CF.INSERT cuckoo BOGUS ITEMS a')).rejects.toThrow('Unknown argument received');
});

test.each([
  ['CF.RESERVE k 1073741824', 'Insufficient memory'],
  ['CMS.INITBYDIM k 100000000 2', 'Insufficient memory'],
  ['CMS.INITBYPROB k 1e-300 0.5', 'invalid init arguments'],
  ['TOPK.RESERVE k 1000001', 'Insufficient memory'],
  ['TOPK.RESERVE k 1 4294967295 4294967295 1', 'Insufficient memory'],
  ['TDIGEST.CREATE k COMPRESSION 1000001', 'allocation failed'],
])('%s is past a limit, and makes nothing', async (line, message) => {
  const { run } = await commandLine();
  await expect(run(line)).rejects.toThrow(message);
  expect(await run('EXISTS k')).toBe(0);
});
