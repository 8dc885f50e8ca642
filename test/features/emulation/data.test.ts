import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { EMULATIONS } from '../../../src/config/sections/emulation.ts';
import { eventually } from '../../support/clients.ts';
import { testFolder } from '../../support/disk.ts';
import { testServer } from '../../support/server.ts';

const library = (table) =>
  `#!lua name=lib\n${table}.register_function('f' .. ${table}.REDIS_VERSION_NUM % 1, function() end)`;
const words = (lines) =>
  lines
    .trim()
    .split(/\s*\n\s*/)
    .map((line) => line.split(' '));

/** By the value of `emulate`: writes that some other value refuses, or that are propagated in such a form. */
const WRITES = {
  8.8: [
    ...words(`
      SET k a
      SET k b IFNE c
      PEXPIREAT k 99999999999999 NX
      MSETEX 1 m v EXAT 99999999999
      HSETEX h PXAT 9999999999999 FIELDS 1 f 1
      HINCRBYFLOAT h f 0.5
      XADD s KEEPREF 1-* f v
      BITOP DIFF d k m
      ARSET array 5 v
      JSON.SET json $ [1]
      FT.CREATE index SCHEMA f TEXT
      BF.ADD bloom x
      TS.ADD series 1 1
      VADD vectors VALUES 2 1 2 e`),
    ['FUNCTION', 'LOAD', library('redis')],
  ],
  6.2: words(`
    XADD s 1-1 f v
    XGROUP CREATE s g 0
    XREADGROUP GROUP g c NOACK STREAMS s >`),
  'valkey-9': [
    ...words(`
      MSET k a gone a
      SET k b IFEQ a
      DELIFEQ gone a
      HSETEX h NX FIELDS 1 f 1
      HSETEX h XX PXAT 9999999999999 FIELDS 1 g 1
      GEOADD g 11 41 in 20 41 out
      SET stored old
      GEOSEARCHSTORE stored g BYPOLYGON 3 10 40 14 40 10 44 STOREDIST`),
    ['FUNCTION', 'LOAD', library('server')],
  ],
};

const start = (emulate, config) => testServer({ emulate, config: { 'enable-debug-command': 'yes', ...config } });

async function contentOf(server) {
  const libraries = /number_of_libraries:(\d)/.exec(await server.call('INFO', 'memory'))?.[1] ?? '0';
  return { digest: await server.call('DEBUG', 'DIGEST'), libraries };
}

/** Redis 6.2 does not show its function libraries. */
const seenBy = (emulate, content) => (emulate === '6.2' ? { ...content, libraries: '0' } : content);

describe.each(Object.keys(WRITES))('what was written under %s', (writer) => {
  test.each([
    ['an AOF', { appendonly: 'yes', appendfsync: 'no' }],
    ['an RDB file', { save: '3600 1' }],
  ])('opens whole from %s under every value', async (_, config) => {
    const dir = testFolder();
    const server = await start(writer, { ...config, dir });
    for (const write of WRITES[writer]) await server.call(...write);
    const content = await contentOf(server);
    await server.call('SAVE');
    await server.close();
    for (const reader of EMULATIONS) {
      const copy = testFolder();
      cpSync(dir, copy, { recursive: true });
      const opened = await start(reader, { ...config, dir: copy });
      expect(await contentOf(opened), reader).toEqual(seenBy(reader, content));
      await opened.close();
    }
  });

  test.each(['6.2', '7.0', '8.8'])('reaches a replica that emulates %s', async (reader) => {
    const primary = await start(writer, { 'repl-diskless-sync-delay': 0 });
    const replica = await start(reader, { replicaof: `127.0.0.1 ${primary.port}` });
    await eventually(async () => expect(await replica.call('INFO', 'replication')).toContain('master_link_status:up'));
    for (const write of WRITES[writer]) await primary.call(...write);
    expect(await primary.call('WAIT', 1, 30_000)).toBe(1);
    expect((await contentOf(replica)).digest).toBe((await contentOf(primary)).digest);
    expect(await primary.call('INFO', 'stats')).toContain('sync_full:1\r\n');
    expect(await replica.call('INFO', 'commandstats')).toMatch(/cmdstat_(set|xadd):/);
  });
});

test('a server keeps and saves what its clients cannot see', async () => {
  const config = { dir: testFolder(), appendonly: 'yes' };
  const first = await start('8.8', config);
  for (const write of WRITES[8.8]) await first.call(...write);
  const content = await contentOf(first);
  await first.close();
  const older = await start('6.2', config);
  await older.call('BGREWRITEAOF');
  await eventually(async () => expect(await older.call('INFO', 'persistence')).toContain('aof_rewrite_in_progress:0'));
  await older.close();
  const latest = await start('8.8', config);
  expect(await contentOf(latest)).toEqual(content);
  expect(await latest.call('FT._LIST')).toEqual(['index']);
});
