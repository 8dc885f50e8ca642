import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { rawClient } from '../../support/server.ts';
import { seriesServer } from './support.ts';

test('two samples are added to a new key, and the last is read', async () => {
  const client = await rawClient((await seriesServer()).server);
  expect(await client.call('TS.ADD', 'temp', '1000', '20')).toBe(':1000\r\n');
  expect(await client.call('TS.ADD', 'temp', '2000', '21')).toBe(':2000\r\n');
  expect(await client.call('TS.GET', 'temp')).toBe('*2\r\n:2000\r\n+21\r\n');
});

test('timestamps keep all 64 bits', async () => {
  const client = await rawClient((await seriesServer()).server);
  for (const last of '159') await client.call('TS.ADD', 's', `170000000000000000${last}`, last);
  expect(await client.call('TS.RANGE', 's', '1700000000000000002', '+', 'AGGREGATION', 'sum', '5')).toBe(
    '*1\r\n*2\r\n:1700000000000000005\r\n+14\r\n',
  );
});

test('RESP2 spells values as RedisTimeSeries does', async () => {
  const { run, rows } = await seriesServer();
  const values = ['5E-1', '12.25', '-0', 'NaN', '4500000000000000', '9E15', '11355605123456782', '1E100'];
  for (const [i, value] of values.entries()) await run(`TS.ADD s ${i} ${value}`);
  expect(await rows('TS.RANGE s - +')).toBe(values.map((value, i) => `${i}:${value}`).join(' '));
});

test.each(['.5', '5.', '+5', '007', 'inf', '1e999', '0x10', '-', '1.2.3'])(
  '%s is no value, and creates no key',
  async (value) => {
    const { run } = await seriesServer();
    await expect(run(`TS.ADD s 1 ${value}`)).rejects.toThrow('TSDB: invalid value');
    expect(await run('DBSIZE')).toBe(0);
  },
);

test.each(Object.entries({ first: 3, last: 5, min: 3, max: 5, sum: 8 }))(
  'the policy %s keeps %i of 3 and 5',
  async (policy, kept) => {
    const { run, rows } = await seriesServer();
    await run('TS.ADD s 1 3');
    await expect(run('TS.ADD s 1 5')).rejects.toThrow('Error at upsert');
    expect(await rows(`TS.ADD s 1 5 ON_DUPLICATE ${policy}`, 'TS.RANGE s - +')).toBe(`1:${kept}`);
  },
);

test('IGNORE drops a sample that is close in both time and value', async () => {
  const { run } = await seriesServer();
  expect(await run('TS.CREATE s DUPLICATE_POLICY last IGNORE 5 1', 'TS.MADD s 1 10 s 2 11 s 3 12 s 9 12')).toEqual([
    1, 1, 3, 9,
  ]);
});

test("* is the server's time, and retention counts back from the newest sample", async () => {
  const { server, run, rows } = await seriesServer({ config: { 'ts-retention-policy': 100 } });
  server.clock.freeze();
  const start = await run('TS.ADD s * 1');
  server.clock.advance(101);
  expect(await rows('TS.INCRBY s 2', 'TS.RANGE s - +')).toBe(`${start + 101}:3`);
  await expect(run(`TS.ADD s ${start} 1`)).rejects.toThrow('older than retention');
});

test('retention frees old chunks', async () => {
  const { run } = await seriesServer();
  await run('TS.CREATE s RETENTION 10 CHUNK_SIZE 48 ENCODING UNCOMPRESSED');
  await run(`TS.MADD ${Array.from({ length: 3000 }, (_, i) => `s ${i} ${i}`).join(' ')}`);
  expect(await run('MEMORY USAGE s')).toBeLessThan(4000);
});

test.each([
  ['TS.RANGE s - + AGGREGATION min,max,sum,avg,count,first,last,range 20', '0:2:6:8:4:2:2:6:4 20:8:8:8:8:1:8:8:0'],
  ['TS.RANGE s 0 19 AGGREGATION var.p,var.s,std.p,countnan,countall 20', '0:4:8:2:1:3'],
  ['TS.RANGE s - + AGGREGATION sum,last,max 10 EMPTY', '0:8:6:6 10:0:6:NaN 20:0:6:NaN 30:8:8:8'],
  ['TS.RANGE s 2 + ALIGN start AGGREGATION sum 10 BUCKETTIMESTAMP mid', '7:8 37:8'],
  ['TS.RANGE s 2 4 AGGREGATION twa 10', '0:4'],
  ['TS.RANGE s - + FILTER_BY_TS 2 4 5 35 FILTER_BY_VALUE 3 9 COUNT 1', '4:6'],
  ['TS.REVRANGE s - 5 COUNT 2', '5:NaN 4:6'],
  ['TS.REVRANGE s - + AGGREGATION first,last 10', '30:8:8 0:2:6'],
  ['TS.REVRANGE s - + COUNT 2 AGGREGATION last 2 EMPTY', '34:8 32:6'],
])('%s gives %s', async (command, expected) => {
  const { rows } = await seriesServer();
  expect(await rows('TS.CREATE s', 'TS.MADD s 2 2 s 4 6 s 5 nan s 35 8', command)).toBe(expected);
});

test('an average survives a sum that overflows', async () => {
  const { rows } = await seriesServer();
  expect(await rows('TS.ADD s 1 1.5e308', 'TS.ADD s 2 1.5e308', 'TS.RANGE s - + AGGREGATION avg 9')).toBe('0:1.5E308');
});

test('EMPTY over a vast gap is refused, unless COUNT ends it', async () => {
  const { run, rows } = await seriesServer();
  await run('TS.ADD s 0 1', 'TS.ADD s 1700000000000 1');
  await expect(run('TS.RANGE s - + AGGREGATION sum 1 EMPTY')).rejects.toThrow('more than 4000000');
  expect(await rows('TS.RANGE s - + COUNT 2 AGGREGATION sum 1 EMPTY')).toBe('0:1 1:0');
});

test('GROUPBY reduces the series of each group to one', async () => {
  const { run } = await seriesServer();
  await run(
    'TS.ADD a 1 1 LABELS k v room hall',
    'TS.ADD b 1 2 LABELS k v room hall',
    'TS.ADD b 2 5',
    'TS.ADD c 1 9 LABELS k v',
  );
  const [[name, labels, rows], ...others] = await run('TS.MREVRANGE - + WITHLABELS FILTER k=v GROUPBY room REDUCE sum');
  expect([name, labels.join(' '), rows.join(' '), others]).toEqual([
    'room=hall',
    'room,hall __reducer__,sum __source__,a,b',
    '2,5 1,3',
    [],
  ]);
});

test('writes are announced, those of a compaction too', async () => {
  const { server, run } = await seriesServer({ config: { 'notify-keyspace-events': 'KA' } });
  await run('TS.CREATE s', 'TS.CREATE d', 'TS.CREATERULE s d AGGREGATION sum 10', 'TS.ADD s 1 1');
  const client = await rawClient(server);
  await client.call('PSUBSCRIBE', '__keyspace*');
  await run('TS.ADD s 10 1');
  expect([await client.read(), await client.read()].map((message) => message.split('\r\n').at(-2))).toEqual([
    'ts.add:dest',
    'ts.add',
  ]);
});

test(
  'any words get an answer or an error of the module, and a refused request changes nothing',
  async () => {
    const { server, run } = await seriesServer();
    const start = fc.constantFrom(
      ...[
        'CREATE s',
        'ALTER s',
        'ADD s 7 1',
        'MADD s',
        'INCRBY s 1',
        'DEL s',
        'CREATERULE s',
        'DELETERULE s',
        'GET d',
        'INFO s',
      ],
      ...['RANGE s - +', 'REVRANGE d 0', 'MRANGE - +', 'MREVRANGE 0 99', 'MGET', 'QUERYINDEX'],
    );
    const keywords = `s d - + 0 3 48 -1 nan 9223372036854775807 LATEST COUNT ALIGN EMPTY BUCKETTIMESTAMP FILTER_BY_TS FILTER_BY_VALUE
      LABELS RETENTION CHUNK_SIZE IGNORE ENCODING TIMESTAMP ON_DUPLICATE last SELECTED_LABELS WITHLABELS GROUPBY REDUCE FILTER AGGREGATION`;
    const phrase = fc.oneof(
      fc.constantFrom(...keywords.split(/\s+/)),
      fc.constantFrom(
        'AGGREGATION twa,last 3 EMPTY',
        'AGGREGATION avg 9223372036854775807',
        'FILTER a=b',
        'GROUPBY a REDUCE max',
      ),
      fc.string({ unit: fc.constantFrom(...'ab=!(),'), maxLength: 7 }),
    );
    await fuzz(
      fc.asyncProperty(start, fc.array(phrase, { maxLength: 5 }), async (opening, phrases) => {
        await run(
          'FLUSHALL',
          'TS.CREATE s LABELS a b',
          'TS.CREATE d',
          'TS.CREATERULE s d AGGREGATION twa 4',
          'TS.MADD s 1 1 s 5 2 s 20 3',
        );
        const before = server.getData();
        await run([`TS.${opening}`, ...phrases].join(' ')).catch(({ message }) => {
          expect(message).toMatch(/TSDB: |wrong number of arguments/);
          expect(server.getData()).toEqual(before);
        });
      }),
    );
  },
  FUZZ_TIMEOUT,
);

test('ts-num-threads can be set while the server runs', async () => {
  const { run } = await seriesServer();
  await run('CONFIG SET ts-num-threads 4');
  expect(await run('CONFIG GET ts-num-threads')).toEqual(['ts-num-threads', '4']);
});
