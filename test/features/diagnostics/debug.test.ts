import { expect, test } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { observedServer } from '../../support/observed-server.ts';
import { rawClient, testServer } from '../../support/server.ts';

const OPEN = { 'enable-debug-command': 'local' };
const DATASET = [
  'SET text value EX 1000',
  'RPUSH list a 12 b',
  'SADD set x 7 y',
  'ZADD zset 1.5 a 1e20 b',
  'HSET hash f 1 g two',
  'HEXPIRE hash 1000 FIELDS 1 g',
  'XADD stream 5-1 f v',
  'SELECT 3',
  'DEBUG POPULATE 10 p 20',
];
/** As Redis 8.8 gives it. */
const DIGEST = '1078f628ffa17eeb7912ed6137f92384e8515860';

test('the digest of a dataset is the one that Redis gives, in any encoding and after a reload', async () => {
  const unpacked = Object.fromEntries(['hash', 'set', 'zset'].map((type) => [`${type}-max-listpack-entries`, 0]));
  for (const config of [{}, unpacked]) {
    const { run } = await observedServer({ ...OPEN, ...config, dir: folderWith() });
    for (const line of DATASET) await run(line);
    expect(await run('DEBUG DIGEST')).toBe(DIGEST);
    await run('DEBUG RELOAD');
    expect(await run('DEBUG DIGEST')).toBe(DIGEST);
  }
});

test('without active expiry, DEBUG OBJECT sees an overdue key until something else looks at it', async () => {
  const { run, advance } = await observedServer(OPEN);
  await run('DEBUG SET-ACTIVE-EXPIRE 0');
  await run('SET key 123 PX 10');
  advance(20);
  expect(await run('DEBUG OBJECT key')).toContain(' encoding:int serializedlength:2 ');
  await run('EXISTS key');
  await expect(run('DEBUG OBJECT key')).rejects.toThrow('no such key');
  await run('RESPLICA RESET');
  await run('SET key 123 PX 10');
  advance(20);
  await expect.poll(() => run('DBSIZE')).toBe(0);
});

test('PAUSE-CRON stops the periodic work until it is undone', async () => {
  const [paused, running] = await Promise.all([observedServer({ ...OPEN, hz: 500 }), observedServer(OPEN)]);
  await paused.run('DEBUG PAUSE-CRON 1');
  for (const { run, advance } of [paused, running]) {
    await run('SET key 1 PX 10');
    advance(20);
  }
  await expect.poll(() => running.run('DBSIZE')).toBe(0);
  expect(await paused.run('DBSIZE')).toBe(1);
  await paused.run('DEBUG PAUSE-CRON 0');
  await expect.poll(() => paused.run('DBSIZE')).toBe(0);
});

test('SET-DISABLE-DENY-SCRIPTS lets a script call what it otherwise may not, until a reset', async () => {
  const { run } = await observedServer(OPEN);
  const script = "EVAL return(redis.call('DEBUG','PROTOCOL','integer')) 0";
  await run('DEBUG SET-DISABLE-DENY-SCRIPTS 1');
  expect(await run(script)).toBe(12345);
  await run('RESPLICA RESET');
  await expect(run(script)).rejects.toThrow('not allowed from script');
});

test('TIME stands still for the length of a transaction, as deadlines do', async () => {
  const server = await testServer({ config: OPEN });
  for (const line of ['MULTI', 'TIME', 'DEBUG SLEEP 0.005', 'TIME']) await server.call(...line.split(' '));
  const [before, , after] = await server.call('EXEC');
  expect(after).toEqual(before);
  expect(await server.call('TIME')).not.toEqual(before);
});

test('RELOAD NOFLUSH replaces a function library only with MERGE', async () => {
  const server = await testServer({ config: { ...OPEN, dir: folderWith() } });
  await server.call('FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('seven', function() return 7 end)");
  await expect(server.call('DEBUG', 'RELOAD', 'NOFLUSH')).rejects.toThrow('Error trying to load the RDB');
  expect(await server.call('FCALL', 'seven', 0)).toBe(7);
  expect(await server.call('DEBUG', 'RELOAD', 'NOFLUSH', 'MERGE')).toBe('OK');
});

test('POPULATE keeps existing keys and propagates nothing, and REPLICATE propagates without running', async () => {
  const { run, log } = await observedServer(OPEN);
  for (const line of ['SET key:1 mine', 'DEBUG POPULATE 2', 'DEBUG REPLICATE DEL key:0']) await run(line);
  expect(await run('MGET key:0 key:1')).toEqual(['value:0', 'mine']);
  expect(log).toEqual(['SET key:1 mine', 'DEL key:0']);
});

test('DEBUG PROTOCOL sends its push after its reply, and an unknown subcommand is refused', async () => {
  const client = await rawClient(await testServer({ config: OPEN }));
  await client.call('HELLO', '3');
  expect(await client.call('DEBUG', 'PROTOCOL', 'push')).toContain('Some real reply');
  expect(await client.read()).toBe('>2\r\n$16\r\nserver-cpu-usage\r\n:42\r\n');
  expect(await client.call('DEBUG', 'PROTOCOL', 'constructor')).toMatch(/^-ERR Wrong protocol type name/);
  expect(await client.call('DEBUG', 'SEGFAULT')).toMatch(/^-ERR unknown subcommand/);
});

test('no module can be loaded, and LOLWUT draws within bounds', async () => {
  const { run } = await observedServer({ 'enable-module-command': 'yes' });
  await expect(run('MODULE LOAD any.so')).rejects.toThrow('Error loading the extension');
  expect(await run('LOLWUT 999999999')).toMatch(/>200--\|\n\n.*Redis ver\. 8\.8\.0\n$/);
});
