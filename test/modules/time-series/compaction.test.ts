import { expect, test } from 'vitest';
import { seriesServer } from './support.ts';

const GIVEN = [
  'TS.CREATE s',
  'TS.CREATE d',
  'TS.CREATERULE s d AGGREGATION sum 10',
  'TS.MADD s 1 1 s 2 2 s 11 4 s 21 8',
];

test.each([
  ['a bucket is written when it closes', 'PING', '0:3 10:4 20:8'],
  ['a late sample revises a closed bucket', 'TS.ADD s 3 16', '0:19 10:4 20:8'],
  ['a late sample revises the open bucket', 'TS.ADD s 20 16', '0:3 10:4 20:24'],
  ['a late NaN spoils no sum', 'TS.ADD s 3 nan', '0:3 10:4 20:8'],
  ['a deletion revises and removes buckets', 'TS.DEL s 2 15', '0:1 20:8'],
  ['deleting the open bucket opens the one before', 'TS.DEL s 20 +; TS.ADD s 12 1', '0:3 10:5'],
  ['the rule follows a renamed source', 'RENAME s t; TS.ADD t 30 1', '0:3 10:4 20:8 30:1'],
  ['the rule follows a renamed destination', 'RENAME d e; TS.ADD s 30 1; RENAME e d', '0:3 10:4 20:8 30:1'],
  ['a new series at the same key is no destination', 'DEL d; TS.CREATE d; TS.ADD s 30 1', ''],
  ['a copy has no rules', 'COPY s t; TS.ADD t 30 1', '0:3 10:4 20:8'],
  ['a deleted rule leaves what it wrote', 'TS.DELETERULE s d; TS.ADD s 30 1', '0:3 10:4'],
])('%s', async (_, commands, expected) => {
  const { rows } = await seriesServer();
  expect(await rows(...GIVEN, ...commands.split('; '), 'TS.RANGE d - + LATEST')).toBe(expected);
});

test('rules form no chain', async () => {
  const { run } = await seriesServer();
  await run(...GIVEN, 'TS.CREATE e');
  await expect(run('TS.CREATERULE d e AGGREGATION sum 10')).rejects.toThrow('already has a source rule');
  await expect(run('TS.CREATERULE e s AGGREGATION sum 10')).rejects.toThrow('already has a dst rule');
  await expect(run('TS.CREATERULE e d AGGREGATION sum 10')).rejects.toThrow('already has a src rule');
});

test('ts-compaction-policy gives each implicit series its destinations', async () => {
  const { run, rows } = await seriesServer({ config: { 'ts-compaction-policy': 'MAX:1000m:0;avg:60s:1d:5m' } });
  expect(await run('CONFIG GET ts-compaction-policy')).toContain('max:1s:0d;avg:1M:1d:5m');
  expect(await rows('TS.ADD s 1 5 LABELS a b', 'TS.ADD s 1000 1', 'TS.RANGE s_MAX_1000 - +')).toBe('0:5');
  expect(await run('TS.QUERYINDEX a=b aggregation=AVG')).toEqual(['s_AVG_60000_5']);
  await expect(run('CONFIG SET ts-compaction-policy max:1:1')).rejects.toThrow('Invalid compaction policy');
});
