import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { AGGREGATORS } from '../../../src/modules/time-series/summary.ts';
import { TimeSeries } from '../../../src/modules/time-series/time-series.ts';
import { RdbType } from '../../../src/rdb/format.ts';
import { isBadInput } from '../../../src/rdb/payload.ts';
import { RdbReader } from '../../../src/rdb/reader.ts';
import { beginValue, dumpValue } from '../../../src/rdb/values.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { liveBytes, testStore } from '../../support/store.ts';
import { seriesServer } from './support.ts';

const COMMANDS = [
  'TS.CREATE s CHUNK_SIZE 48 LABELS room hall',
  'TS.MADD s 1000 20 s 2000 20 s 3005 20.5 s 4000 -0.1 s 90000 nan s 9007199254740993 1e300',
];
/** What RedisTimeSeries gave for DUMP after those. */
const DUMP = Buffer.from(
  'B4FNIMH5Ng8QCQUBcwIAAjACAgKBACAAAAAAAAEEnHUAiDzkN34CBgIBAgACAAQAAAAAAAAAAAIBBQRyb29tBQRoYWxsAgACAQIwAgYCQWYCgUA0AAAAAAAAAkPoAoEAIAAAAAAAAQKBAB/////+oHECgX435DyIAHWcAgACAQUwhz6VITA78JuZmZmZGY3/XwNTAEDNzMzMzMwg4D8Qqv////8DIGcdACIP+XMAAAAAAA4A6jCkburgohc=',
  'base64',
);

const read = (bytes, store) => beginValue(new RdbReader(Slice.of(bytes)), RdbType.module, 14, store);

test("the same commands give RedisTimeSeries' bytes, and its bytes give the same series", async () => {
  const { server, run } = await seriesServer();
  await run(...COMMANDS);
  await server.call('RESTORE', 't', 0, DUMP);
  expect(await run('TS.RANGE t - +')).toEqual(await run('TS.RANGE s - +'));
  expect((await server.callBuffer('DUMP', 's')).subarray(0, -10)).toEqual(DUMP.subarray(0, -10));
});

test('DUMP leaves the compactions behind', async () => {
  const { server, run } = await seriesServer();
  await run('TS.CREATE s', 'TS.CREATE d', 'TS.CREATERULE s d AGGREGATION sum 10');
  await server.call('RESTORE', 's', 0, await server.callBuffer('DUMP', 's'), 'REPLACE');
  await expect(run('TS.DELETERULE s d')).rejects.toThrow('compaction rule does not exist');
});

test.each([
  ['an RDB file', {}, 'SAVE'],
  ['an AOF of commands', { appendonly: 'yes', appendfsync: 'no' }, 'PING'],
])('%s keeps open buckets, labels and the times that the clock gave', async (_, config, save) => {
  const dir = mkdtempSync(join(tmpdir(), 'series-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const { server, run, rows } = await seriesServer({ config: { dir, ...config } });
  await run('TS.CREATE s LABELS a b', 'TS.CREATE clock DUPLICATE_POLICY LAST');
  for (const name of AGGREGATORS)
    await run(`TS.CREATE ${name} LABELS all y`, `TS.CREATERULE s ${name} AGGREGATION ${name} 10`);
  await run('TS.MADD s 5 1 s 11 4 s 12 nan s 13 2', 'TS.ADD clock * 1', 'TS.MADD clock * 2', 'TS.INCRBY clock 1', save);
  const state = async () => [
    await run('TS.MADD s 14 9 s 25 1', 'TS.MRANGE - + FILTER all=y'),
    await rows('TS.RANGE clock - +'),
  ];
  const snapshot = server.snapshot();
  await run('RESPLICA CLOCK ADVANCE 5000');
  await server.restart();
  const reloaded = await state();
  server.restore(snapshot);
  expect(await state()).toEqual(reloaded);
  expect([await rows('TS.RANGE avg - +'), await rows('TS.RANGE countall - +')]).toEqual(['0:1 10:5', '0:1 10:4']);
  await server.close();
});

test('the plain form goes both ways', async () => {
  const { server, run, rows } = await seriesServer();
  await run(
    'TS.CREATE s RETENTION 99 LABELS a b',
    'TS.CREATE d',
    'TS.CREATERULE s d AGGREGATION sum 10',
    'TS.MADD s 1 2 s 3 4',
  );
  const data = server.getData();
  expect(data.s.$value).toMatchObject({
    samples: [
      [1, 2],
      [3, 4],
    ],
    labels: { a: 'b' },
    retention: 99,
  });
  await run('FLUSHALL');
  server.setData(data);
  expect(await rows('TS.ADD s 10 1', 'TS.RANGE d - +')).toBe('0:6');
  expect(() =>
    server.setData({
      x: {
        $type: 'TSDB-TYPE',
        $value: {
          samples: [
            [2, 1],
            [1, 1],
          ],
        },
      },
    }),
  ).toThrow('in order');
});

test(
  'a damaged value is refused or usable, and leaks nothing',
  () => {
    const store = testStore();
    const rules = AGGREGATORS.map((aggregator) => ({ destinationKey: 'd', aggregator, duration: 5 }));
    const linked = TimeSeries.fromPlain(store, {
      encoding: 'uncompressed',
      chunkSize: 48,
      samples: [
        [1, 2],
        [3, 4],
      ],
      rules,
    });
    const payloads = [DUMP, dumpValue(linked, false, false)].map((payload) => payload.subarray(1, -10));
    linked.dispose();
    fuzz(
      fc.property(
        fc.constantFrom(...payloads),
        fc.array(fc.tuple(fc.nat(1e4), fc.nat(255)), { maxLength: 3 }),
        (payload, hits) => {
          const bytes = Buffer.from(payload);
          for (const [at, byte] of hits) bytes[at % bytes.length] = byte;
          try {
            const series = read(bytes, store);
            series.put(2, 1, () => 1);
            const copy = read(dumpValue(series, false, false).subarray(1, -10), store);
            expect(copy.toPlain()).toEqual(series.toPlain());
            for (const each of [series, copy]) each.dispose();
          } catch (error) {
            if (hits.length === 0 || !isBadInput(error)) throw error;
          }
          expect(liveBytes(store)).toBe(0);
        },
      ),
    );
  },
  FUZZ_TIMEOUT,
);
