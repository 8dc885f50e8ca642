import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { keysOf } from '../../../src/engine/key-specs.ts';
import { KeyPatterns } from '../../../src/engine/ports/key-patterns.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { ReplyError } from '../../../src/util/reply-error.ts';
import { observedServer, START } from '../../support/observed-server.ts';

const names = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const setAll = (keys) => `MSET ${keys.map((key) => `${key} 1`).join(' ')}`;

test('a scan returns every key that stayed, while the table grows and shrinks under it', async () => {
  const { run } = await observedServer();
  const crowds = fc.array(fc.constantFrom(0, 0, 30, 600), { minLength: 1, maxLength: 12 });
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 60 }), crowds, async (stayers, sizes) => {
    const unseen = new Set(names('stays', stayers));
    await run('FLUSHALL');
    await run(setAll([...unseen]));
    let cursor = '0';
    let crowd = [];
    do {
      if (sizes.length > 0) {
        await run(`DEL none ${crowd.join(' ')}`);
        crowd = names('passes', sizes[0]);
        await run(setAll(['one', ...crowd]));
        sizes = sizes.slice(1);
      }
      const [next, page] = await run(`SCAN ${cursor} COUNT 5`);
      for (const key of page) unseen.delete(key);
      cursor = next;
    } while (cursor !== '0');
    expect([...unseen]).toEqual([]);
  });
  await fc.assert(property, { numRuns: 25 });
}, 30_000);

test('a scan that matches nothing still does a bounded amount of work', async () => {
  const { run } = await observedServer();
  await run(setAll(names('k', 1000)));
  for (const filter of ['MATCH none', 'TYPE list']) {
    expect(await run(`SCAN 0 ${filter}`)).toEqual([expect.not.stringMatching(/^0$/), []]);
  }
});

test.each([
  ['KEYS *', []],
  ['SCAN 0', ['0', []]],
  ['RANDOMKEY', null],
  ['EXISTS k', 0],
  ['TOUCH k', 0],
  ['TYPE k', 'none'],
  ['PTTL k', -2],
  ['OBJECT ENCODING k', null],
  ['DEL k', 0],
  ['PERSIST k', 0],
  ['EXPIRE k 100', 0],
  ['COPY k j', 0],
  ['MOVE k 1', 0],
  ['SORT k', []],
  ['LRANGE k 0 -1', []],
  ['LMOVE k j LEFT LEFT', null],
  ['RPUSH k 1', 1],
])('an expired key is not visible to %s', async (line, reply) => {
  const { run, advance } = await observedServer();
  await run('RPUSH k 1 2');
  await run('PEXPIRE k 10');
  advance(11);
  expect(await run(line)).toEqual(reply);
});

test('a scan removes the expired keys that match its pattern, whatever their type', async () => {
  const { run, advance, log } = await observedServer({ 'enable-debug-command': 'yes' });
  for (const line of ['DEBUG SET-ACTIVE-EXPIRE 0', 'SET a1 1 PX 10', 'SET b1 1 PX 10', 'SET a2 1']) await run(line);
  advance(11);
  expect(await run('SCAN 0 MATCH a* TYPE list COUNT 100')).toEqual(['0', []]);
  expect(log.slice(3)).toEqual(['DEL a1']);
});

test.each([
  [['SCAN 0'], 'DEL DEL'],
  [['RANDOMKEY'], 'DEL DEL'],
  [['MULTI', 'SCAN 0', 'EXEC'], 'MULTI DEL DEL EXEC'],
  [["EVAL redis.call('RANDOMKEY') 0"], 'MULTI DEL DEL EXEC'],
])('the expired keys that %j meets are logged as %s', async (lines, logged) => {
  const { run, advance, log } = await observedServer({ 'enable-debug-command': 'yes' });
  for (const line of ['DEBUG SET-ACTIVE-EXPIRE 0', 'SET a 1 PX 10', 'SET b 1 PX 10']) await run(line);
  advance(11);
  for (const line of lines) await run(line);
  expect(
    log
      .slice(2)
      .join(' ')
      .replace(/ [ab]\b/g, ''),
  ).toBe(logged);
});

test('a deadline is propagated as a fixed time, or as a deletion if it has passed', async () => {
  const { run, log } = await observedServer();
  for (const line of ['SET k 1', 'EXPIRE k 5', 'EXPIRE k 9 LT', 'PEXPIRE k 0']) await run(line);
  expect(log).toEqual(['SET k 1', `PEXPIREAT k ${START + 5000}`, 'DEL k']);
});

test.each([
  ['expire', ['SET k 1 PX 1'], 'GET k'],
  ['expire', ['SET k 1'], 'EXPIRE k -1'],
  ['expire', ['SET k 1'], 'GETEX k PXAT 1'],
  ['expire', ['SET k 1'], 'SET k 2 PXAT 1'],
  ['server-del', ['SADD k 1'], 'SPOP k 2'],
  ['eviction', ['SET k 1', 'CONFIG SET maxmemory-policy allkeys-random'], 'CONFIG SET maxmemory 1'],
])('lazyfree-lazy-%s has UNLINK logged after %j by %s', async (cause, before, line) => {
  const { run, log, advance } = await observedServer({ [`lazyfree-lazy-${cause}`]: 'yes' });
  for (const each of before) await run(each);
  advance(2);
  await run(line);
  await expect.poll(() => log.at(-1)).toBe('UNLINK k');
});

test('INFO counts what was freed in the background, until CONFIG RESETSTAT', async () => {
  const { run } = await observedServer();
  await run(`SADD k ${names('m', 50_000).join(' ')}`);
  await run('UNLINK k');
  await expect.poll(() => run('INFO memory')).toContain('lazyfreed_objects:1\r');
  await run('CONFIG RESETSTAT');
  expect(await run('INFO memory')).toContain('lazyfreed_objects:0\r');
});

test('an expired key that SWAPDB brings in neither wakes a blocked client nor trips a watch', async () => {
  const { engine, run, log, advance } = await observedServer({ 'enable-debug-command': 'yes' });
  for (const line of ['DEBUG SET-ACTIVE-EXPIRE 0', 'RPUSH k 1', 'PEXPIRE k 1', 'SELECT 1', 'WATCH k']) await run(line);
  const waiter = new EmbeddedClient(engine);
  await waiter.call(['SELECT', '1'], 'text');
  const popped = waiter.call(['BLPOP', 'k', '0'], 'text');
  await expect.poll(() => engine.blocking.clientCount).toBe(1);
  advance(2);
  await run('SWAPDB 0 1');
  expect(log.at(-1)).toBe('SWAPDB 0 1');
  for (const line of ['MULTI', 'RPUSH k 2']) await run(line);
  expect(await run('EXEC')).toEqual([1]);
  expect(await popped).toEqual(['k', '2']);
});

test('the time left is rounded to the nearest second, and follows a key that is renamed, copied or moved', async () => {
  const { run, advance } = await observedServer();
  for (const line of ['SET a 1', 'PEXPIRE a 1500', 'RENAME a b', 'COPY b c', 'MOVE c 1', 'SELECT 1']) await run(line);
  expect(await run('TTL c')).toBe(2);
  advance(1);
  expect([await run('TTL c'), await run('PTTL c')]).toEqual([1, 1499]);
});

test('looking at a key leaves it idle, and TOUCH does not, even under CLIENT NO-TOUCH', async () => {
  const { run, advance } = await observedServer();
  await run('SET k 1');
  advance(10_500);
  for (const line of ['EXISTS k', 'TYPE k', 'TTL k', 'CLIENT NO-TOUCH ON', 'GET k']) await run(line);
  expect(await run('OBJECT IDLETIME k')).toBe(10);
  await run('TOUCH k');
  expect(await run('OBJECT IDLETIME k')).toBe(0);
});

test('FLUSHALL SYNC has freed the memory by the time it answers', async () => {
  const { run, engine } = await observedServer();
  await run(setAll(names('k', 5000)));
  await run('FLUSHALL SYNC');
  expect(engine.store.arena.usedBytes).toBe(0);
});

test('FLUSHALL SYNC serves other clients while it frees, and keeps its own requests in order', async () => {
  const { run, engine } = await observedServer();
  await run(setAll(names('k', 5000)));
  const ended = [];
  engine.commandEnded.on(({ command }) => ended.push([command.name, engine.store.arena.usedBytes > 0]));
  const calls = [run('FLUSHALL SYNC'), run('PING'), new EmbeddedClient(engine).call(['DBSIZE'], 'text')];
  expect(await Promise.all(calls)).toEqual(['OK', 'PONG', 0]);
  expect(Object.fromEntries(ended)).toEqual({ flushall: true, dbsize: true, ping: false });
});

test('FLUSHALL SYNC frees the memory at once inside a transaction', async () => {
  const { run, engine } = await observedServer();
  for (const line of [setAll(names('k', 5000)), 'MULTI', 'FLUSHALL SYNC']) await run(line);
  expect(await run('EXEC')).toEqual(['OK']);
  expect(engine.store.arena.usedBytes).toBe(0);
});

test('EXPIRE quotes a bad option without the line breaks at its end, however many it holds', async () => {
  const { run } = await observedServer();
  const error = await run(`EXPIRE k 1 a${'\n'.repeat(500_000)}b\r\n`).catch(({ message }) => message);
  expect(error).toBe(`ERR Unsupported option a${' '.repeat(500_000)}b`);
});

test("SORT's patterns can be refused before anything is read", async () => {
  const { run, engine } = await observedServer();
  engine.service(KeyPatterns).requested.on((_, option, pattern) => {
    throw new ReplyError(`ERR no ${option} ${pattern}`);
  });
  await expect(run('SORT k BY w_*')).rejects.toThrow('ERR no BY w_*');
  await expect(run('SORT_RO k GET #')).rejects.toThrow('ERR no GET #');
  expect(await run('SORT k BY nosort')).toEqual([]);
});

test.each([
  ['SORT a STORE b STORE c', 'a c'],
  ['SORT a GET STORE ALPHA', 'a'],
  ['SORT a STORE BY STORE c', 'a c'],
  ['SORT a STORE STORE ALPHA', 'a STORE'],
])('the keys of %s are those that it touches', async (line, keys) => {
  const { engine } = await observedServer();
  const argv = line.split(' ').map(Slice.from);
  const found = keysOf(engine.commands.find(argv), argv).map(({ index }) => argv[index]);
  expect(found.join(' ')).toBe(keys);
});
