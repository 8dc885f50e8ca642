import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { eventually, ioredis, nodeRedis } from '../../support/clients.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { testServer } from '../../support/server.ts';
import { paths, texts, withDocument } from './support.ts';

const DOCUMENT = '{"n":1,"s":"é","ok":true,"a":[1,"x",3],"o":{"n":2.5}}';

test.each([
  ['GET', DOCUMENT],
  ['GET $..n', '[1,2.5]'],
  ['GET ..n', '1'],
  ['GET n s', '{"n":1,"s":"é"}'],
  ['GET n $.none', '{"n":[1],"$.none":[]}'],
  ['GET INDENT > NEWLINE / SPACE _ $.o', '[/>{/>>"n":_2.5/>}/]'],
  ['MGET missing $.n', ['[1]', null]],
  ['RESP o', ['{', 'n', '2.5']],
  ['TYPE $.*', ['integer', 'string', 'boolean', 'array', 'object']],
  ['TYPE none', null],
  ['STRLEN $["s","n"]', [2, null]],
  ['ARRLEN a', 3],
  ['OBJLEN', 5],
  ['OBJKEYS $.o', [['n']]],
  ['ARRINDEX a 3', 2],
  ['ARRINDEX $.a 3.0', [-1]],
  ['ARRINDEX a 3 0 -1', -1],
])('JSON.%s reads', async (line, expected) => {
  const { json } = await withDocument(DOCUMENT);
  expect(await json(...line.split(' '))).toEqual(expected);
});

test.each([
  ['{"a":1}', 'SET $.b [2]', 'OK', '{"a":1,"b":[2]}'],
  ['{"a":1}', 'SET $.a 2 NX', null, '{"a":1}'],
  ['{"a":1}', 'SET $.b 2 XX', null, '{"a":1}'],
  ['{"a":1}', 'SET $.b.c 2', null, '{"a":1}'],
  ['{"a":{"a":1}}', 'SET $..a {"a":2}', 'OK', '{"a":{"a":2}}'],
  ['[0.5,2.0]', 'SET $[0] 1', 'OK', '[1,2.0]'],
  ['{"a":1}', 'MSET $.a 2 k $.b 3', 'OK', '{"a":2,"b":3}'],
  ['{"a":1,"b":2}', 'MERGE $ {"a":null,"b":{"c":1,"d":null}}', 'OK', '{"b":{"c":1}}'],
  ['{"a":1,"b":2,"c":3}', 'DEL a', 1, '{"c":3,"b":2}'],
  ['[1,5,2,6,3]', 'FORGET $[?(@>4)]', 2, '[1,2,3]'],
  ['{"a":{"b":1}}', 'DEL $..*', 1, null],
  ['{"a":[[1]],"n":2.5,"s":"x"}', 'CLEAR $..*', 2, '{"a":[],"n":0,"s":"x"}'],
  ['9007199254740992', 'NUMINCRBY $ 1', '[9007199254740993]', '9007199254740993'],
  ['[0.5]', 'NUMINCRBY $[0] 0.1', '[0.6]', '[0.6]'],
  ['[1]', 'NUMINCRBY $[0,0] 1', '[2,3]', '[3]'],
  ['[4,"x"]', 'NUMMULTBY $.* 0.5', '[2.0,null]', '[2.0,"x"]'],
  ['0.30000000000000004', 'NUMPOWBY . 3', '0.027000000000000014', '0.027000000000000014'],
  ['[true,0]', 'TOGGLE $.*', [0, null], '[false,0]'],
  ['"a"', 'STRAPPEND "é"', 3, '"aé"'],
  ['[[],[1]]', 'ARRAPPEND $.* 2 3', [2, 3], '[[2,3],[1,2,3]]'],
  ['[1,4]', 'ARRINSERT . -1 2 3', 4, '[1,2,3,4]'],
  ['[[1,2],[]]', 'ARRPOP $.* 0', ['1', null], '[[2],[]]'],
  ['[1,2,3,4]', 'ARRTRIM . 1 -2', 2, '[2,3]'],
  ['[1,2]', 'ARRTRIM . 5 9', 0, '[]'],
])('on %s, JSON.%s edits', async (before, line, reply, after) => {
  const { json } = await withDocument(before);
  expect([await json(...line.split(' ')), await json('GET')]).toEqual([reply, after]);
});

test.each([
  ['[1,9223372036854775807]', 'NUMINCRBY $.* 1', 'ERR numeric overflow'],
  ['[1.5,1e308]', 'NUMMULTBY $.* 10', 'ERR result is not a number'],
  ['[[1,2],[]]', 'ARRINSERT $.* 1 0', 'ERR index out of bounds'],
  ['[[]]', `ARRAPPEND $[0] ${'['.repeat(126)}${']'.repeat(126)}`, 'ERR recursion limit exceeded'],
  ['{"a":1}', 'MSET $.a 2 k $.b {', 'EOF while parsing an object'],
  ['{"a":1}', 'MSET $.a 2 other $.b 1', 'ERR new objects must be created at the root'],
  ['{"a":1}', 'SET $..b 2', 'Err wrong static path'],
  ['[1]', 'SET $[1] 2', 'ERR array index out of range'],
  ['[1]', 'SET $ [1e10] FPHA FP16', 'value out of range for F16'],
  ['{"a":1}', 'TOGGLE a', 'ERR Path does not exist or not a bool'],
  ['[1,2]', 'CLEAR $[0]', 'ERR bad object type'],
  ['"a"', 'STRAPPEND 1', 'expected string'],
])('refusal %# changes nothing', async (before, line, message) => {
  const { json } = await withDocument(before);
  await expect(json(...line.split(' '))).rejects.toThrow(message);
  expect(await json('GET')).toBe(before);
});

test('NX creates a document, and then a member, only once', async () => {
  const server = await testServer();
  expect(await server.call('JSON.GET', 'cart')).toBeNull();
  expect(await server.call('JSON.SET', 'cart', '$', '{}', 'NX')).toBe('OK');
  expect(await server.call('JSON.SET', 'cart', '$.items', '[]', 'NX')).toBe('OK');
  expect(await server.call('JSON.SET', 'cart', '$.items', '[1]', 'NX')).toBeNull();
  expect(await server.call('JSON.GET', 'cart')).toBe('{"items":[]}');
});

test('a key of another type, and bytes that are not UTF-8, are refused', async () => {
  const { server, json } = await withDocument('1');
  await expect(json('SET', '$', Buffer.from([0x22, 0xff, 0x22]))).rejects.toThrow('UTF-8');
  await server.call('SET', 'k', 'text');
  await expect(json('SET', '$', '1')).rejects.toThrow('Existing key has wrong Redis type');
});

test('a new root keeps the time to live, and a copy is independent', async () => {
  const { server, json } = await withDocument('[]');
  await server.call('EXPIRE', 'k', 1000);
  await json('SET', '$', '{"a":[1]}');
  await server.call('COPY', 'k', 'copy');
  await json('ARRAPPEND', '$.a', 2);
  expect(await server.call('TTL', 'k')).toBeGreaterThan(0);
  expect(await server.call('JSON.GET', 'copy')).toBe('{"a":[1]}');
});

test('an array that FPHA rounded keeps its precision in arithmetic', async () => {
  const { json } = await withDocument('0');
  await json('SET', '$', '[0.1,0.2]', 'FPHA', 'FP32');
  await json('NUMINCRBY', '$[0]', 1);
  expect(await json('GET')).toBe('[1.1,0.2]');
});

test('an object with many members finds each after others are deleted', async () => {
  const { json } = await withDocument('{}');
  for (let i = 0; i < 50; i++) await json('SET', `$.m${i}`, i);
  expect(await json('DEL', '$[?(@<47)]')).toBe(47);
  expect(await json('GET', '$["m0","m47","m48","m49"]')).toBe('[47,48,49]');
});

test('each change is announced once, under the name of its command', async () => {
  const { server, json } = await withDocument('{"a":1}', { config: { 'notify-keyspace-events': 'KA' } });
  const subscriber = await ioredis(server);
  const events = [];
  subscriber.on('message', (_, event) => events.push(event));
  await subscriber.subscribe('__keyspace@0__:k');
  await json('NUMINCRBY', '$.none', 1);
  await json('NUMINCRBY', '$.a', 1);
  await json('FORGET', '$.a');
  await json('SET', '$', '1');
  await eventually(() => expect(events).toEqual(['json.numincrby', 'json.del', 'json.set']));
});

test('a write that changes nothing still invalidates WATCH', async () => {
  const { server, json } = await withDocument('{}');
  const client = await ioredis(server);
  await client.watch('k');
  await json('SET', '$.a', 1, 'XX');
  expect(await client.multi().ping().exec()).toBeNull();
});

describe.each([2, 3])('node-redis over RESP%i', (RESP) => {
  test('stores an object and reads a part of it', async () => {
    const { json } = await nodeRedis(await testServer(), { RESP });
    await json.set('user', '$', { name: 'Ada', langs: ['en'] });
    expect(await json.arrAppend('user', '$.langs', 'fr')).toEqual([2]);
    expect(await json.get('user', { path: '$.name' })).toEqual(['Ada']);
  });
});

test('FORMAT EXPAND sends values in the types of RESP3', async () => {
  const { server } = await withDocument('{"a":[1,2.5,true,null,"x"]}');
  const client = await nodeRedis(server, { RESP: 3 });
  expect(await client.sendCommand(['JSON.GET', 'k', 'FORMAT', 'EXPAND', '$'])).toEqual([
    [{ a: [1, 2.5, true, null, 'x'] }],
  ]);
});

test('after any edits, the running weight is that of a restored copy', { timeout: FUZZ_TIMEOUT }, async () => {
  const { server, json } = await withDocument('0');
  const edit = fc.oneof(
    fc.tuple(fc.constantFrom('SET', 'MERGE', 'ARRAPPEND', 'NUMINCRBY', 'NUMPOWBY', 'STRAPPEND'), paths, texts),
    fc.tuple(fc.constantFrom('DEL', 'CLEAR', 'ARRPOP', 'TOGGLE'), paths),
    fc.tuple(fc.constant('ARRINSERT'), paths, fc.integer({ min: -2, max: 2 }), texts),
    fc.tuple(fc.constant('ARRTRIM'), paths, fc.nat(2), fc.integer({ min: -2, max: 2 })),
  );
  const state = async (key) => [await server.call('JSON.GET', key), await server.call('MEMORY', 'USAGE', key)];
  await fuzz(
    fc.asyncProperty(texts, fc.array(edit, { maxLength: 6 }), async (text, edits) => {
      await json('SET', '$', text);
      for (const words of edits) {
        const before = await state('k');
        await json(...words).catch(async (error) => {
          expect(error.message).not.toMatch(/internal/i);
          expect(await state('k')).toEqual(before);
        });
      }
      const dump = await server.callBuffer('DUMP', 'k');
      if (dump === null) return;
      await server.call('RESTORE', 'c', 0, dump, 'REPLACE');
      expect(await state('k')).toEqual(await state('c'));
    }),
    200,
  );
});
