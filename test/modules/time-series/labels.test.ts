import { expect, test } from 'vitest';
import { rawClient } from '../../support/server.ts';
import { seriesServer } from './support.ts';

test.each([
  ['kind=heat', 'a b'],
  ['kind=heat room!=hall', 'b'],
  ['kind=(heat,wet) room=', 'c'],
  ['kind=(heat,wet) room!=', 'a b'],
  ['kind=(heat,wet) room!=(hall,loft)', 'c'],
  ['kind=()', ''],
])('the filter %s finds "%s"', async (filter, keys) => {
  const { run } = await seriesServer();
  await run(
    'TS.CREATE b LABELS kind heat room loft',
    'TS.CREATE a LABELS kind heat room hall',
    'TS.CREATE c LABELS kind wet',
  );
  expect((await run(`TS.QUERYINDEX ${filter}`)).join(' ')).toBe(keys);
});

test.each([
  ['RENAME s t', ['t']],
  ['COPY s t', ['s', 't']],
  ['DEL s', []],
  ['SET s text', []],
  ['TS.CREATE t; RENAME t s', []],
  ['TS.ALTER s LABELS a c', []],
  ['PEXPIRE s 10; RESPLICA CLOCK ADVANCE 20', []],
  ['CONFIG SET maxmemory-policy allkeys-lru maxmemory 1', []],
  ['FLUSHALL; TS.CREATE s', []],
  ['SELECT 1; FLUSHDB; SELECT 0', ['s']],
  ['MOVE s 1; TS.CREATE s', []],
  ['MOVE s 1; SELECT 1', ['s']],
  ['SWAPDB 0 1; TS.CREATE s', []],
  ['SWAPDB 0 1; SELECT 1', ['s']],
])('the index follows %s', async (commands, keys) => {
  const { run } = await seriesServer();
  expect(await run('TS.CREATE s LABELS a b', ...commands.split('; '), 'TS.QUERYINDEX a=b')).toEqual(keys);
});

test('the index follows RESTORE and the test controls', async () => {
  const { server, run } = await seriesServer();
  await run('TS.CREATE s LABELS a b');
  const snapshot = server.snapshot();
  await server.call('RESTORE', 't', 0, await server.callBuffer('DUMP', 's'));
  expect(await run('TS.QUERYINDEX a=b')).toEqual(['s', 't']);
  server.setData({ u: { $type: 'TSDB-TYPE', $value: { labels: { a: 'b' } } } });
  expect(await run('TS.QUERYINDEX a=b')).toEqual(['u']);
  server.restore(snapshot);
  expect(await run('TS.QUERYINDEX a=b')).toEqual(['s']);
  server.reset();
  expect(await run('TS.QUERYINDEX a=b')).toEqual([]);
});

test('a filter gives no user a series that ACL keeps from them', async () => {
  const { server, run } = await seriesServer();
  await run(
    'TS.ADD own 1 1 LABELS a b mine y',
    'TS.ADD other 1 1 LABELS a b',
    'ACL SETUSER u on nopass ~own %W~other +@timeseries',
  );
  const client = await rawClient(server);
  await client.call('AUTH', 'u', 'x');
  expect(await client.call('TS.MGET', 'FILTER', 'mine=y')).toContain('own');
  for (const command of ['TS.MGET FILTER a=b', 'TS.MRANGE - + FILTER a=b', 'TS.RANGE other - +']) {
    expect(await client.call(...command.split(' '))).toMatch(/^-NOPERM/);
  }
});
