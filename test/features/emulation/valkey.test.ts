import { expect, test } from 'vitest';
import { testServer } from '../../support/server.ts';

async function valkey(config = {}) {
  const server = await testServer({ emulate: 'valkey-9', config });
  return (line, ...more) => server.call(...line.split(' '), ...more);
}

test('INFO, HELLO and CONFIG GET are those of Valkey', async () => {
  const call = await valkey({ 'availability-zone': 'north' });
  const info = await call('INFO server');
  expect(info).toContain('redis_version:7.2.4\r\nserver_name:valkey\r\nvalkey_version:9.1.0\r\n');
  expect(info).toMatch(/server_mode:standalone.*availability_zone:north/s);
  const hello = await call('HELLO');
  expect([...hello.slice(0, 4), ...hello.slice(-2)].join(' ')).toBe(
    'server valkey version 9.1.0 availability_zone north',
  );
  expect(await call('CONFIG GET avail* array-*')).toEqual(['availability-zone', 'north']);
});

test('it has what Valkey shares with later versions of Redis, and not the rest', async () => {
  const call = await valkey();
  await call('MSETEX 1 k a');
  expect(await call('SET k b IFEQ a')).toBe('OK');
  await expect(call('SET k c IFNE a')).rejects.toThrow('syntax error');
  await expect(call('DELEX k')).rejects.toThrow('unknown command');
  await expect(call('JSON.GET k')).rejects.toThrow('unknown command');
});

test('DELIFEQ deletes only an equal string', async () => {
  const call = await valkey();
  await call('SET k a');
  await call('SADD s a');
  expect([await call('DELIFEQ k b'), await call('DELIFEQ k a'), await call('DELIFEQ k a')]).toEqual([0, 1, 0]);
  await expect(call('DELIFEQ s a')).rejects.toThrow('WRONGTYPE');
});

test("HSETEX's NX and XX ask whether the key exists", async () => {
  const call = await valkey();
  const results = [];
  for (const rest of ['XX FIELDS 1 a 1', 'NX FIELDS 1 NX XX', 'NX FIELDS 1 c 3', 'XX FNX FIELDS 1 d 4']) {
    results.push(await call(`HSETEX h ${rest}`));
  }
  expect(results).toEqual([0, 1, 0, 1]);
  expect(await call('HGETALL h')).toEqual(['NX', 'XX', 'd', '4']);
  await expect(call('HSETEX h NX FIELDS 2 a 1')).rejects.toThrow('numfields');
  await expect(call('HSETEX h NX XX FIELDS 1 a 1')).rejects.toThrow('syntax error');
});

test('ZSCAN takes NOSCORES, and BITCOUNT a start without an end', async () => {
  const call = await valkey();
  await call('ZADD z 1 a 2 NOSCORES');
  expect(await call('ZSCAN z 0 NOSCORES')).toEqual(['0', ['a', 'NOSCORES']]);
  expect(await call('ZSCAN z 0 MATCH NOSCORES')).toEqual(['0', ['NOSCORES', '2']]);
  await call('SET k foobar');
  expect(await call('BITCOUNT k 1')).toBe(22);
});

test('GEOSEARCH finds the points inside a polygon, with their distances from its centre', async () => {
  const call = await valkey();
  await call('GEOADD g 11 41 corner 13 41 foot 13 43 notch 20 41 far');
  const shape = 'BYPOLYGON 6 10 40 14 40 14 42 12 42 12 44 10 44';
  expect(await call(`GEOSEARCH g ${shape} ASC WITHDIST`)).toEqual([
    ['foot', '139469.0845'],
    ['corner', '140528.0382'],
  ]);
  expect(await call(`GEOSEARCHSTORE d g ${shape} COUNT 1`)).toBe(1);
  await expect(call('GEOSEARCH g BYPOLYGON 3 10 40 14 40')).rejects.toThrow('at least 3 vertices');
  await expect(call(`GEOSEARCH g ${shape} BYRADIUS 1 m`)).rejects.toThrow('syntax error');
});

test('scripts and functions have the server table, and SCRIPT SHOW gives a script back', async () => {
  const call = await valkey();
  const script = "return {server.call('PING').ok, server.SERVER_NAME, server.VALKEY_VERSION, redis.REDIS_VERSION}";
  expect(await call('EVAL', script, 0)).toEqual(['PONG', 'valkey', '9.1.0', '7.2.4']);
  expect(await call('SCRIPT SHOW', await call('SCRIPT LOAD', script))).toBe(script);
  await call(
    'FUNCTION LOAD',
    "#!lua name=lib\nserver.register_function('f', function() return server.call('PING') end)",
  );
  expect(await call('FCALL f 0')).toBe('PONG');
});

test('WATCH inside a transaction aborts it', async () => {
  const call = await valkey();
  await call('MULTI');
  await expect(call('WATCH k')).rejects.toThrow('inside a transaction');
  await expect(call('EXEC')).rejects.toThrow('EXECABORT');
});

test('Redis has none of this', async () => {
  const server = await testServer();
  await expect(server.call('DELIFEQ', 'k', 'v')).rejects.toThrow('unknown command');
  await expect(server.call('EVAL', 'return server', 0)).rejects.toThrow('nonexistent global');
  const library = "#!lua name=lib\nserver.register_function('f', function() end)";
  await expect(server.call('FUNCTION', 'LOAD', library)).rejects.toThrow('nonexistent global');
});
