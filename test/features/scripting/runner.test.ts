import { expect, test } from 'vitest';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { FunctionLibraries } from '../../../src/engine/ports/function-libraries.ts';
import { observedServer } from '../../support/observed-server.ts';
import { rawClient, testServer } from '../../support/server.ts';

const library = (name, body = 'return 1') =>
  `#!lua name=${name}\nredis.register_function('${name}', function() ${body} end)`;

async function withBusyClient(start) {
  const server = await testServer({ config: { 'busy-reply-threshold': 1 } });
  const [caller, other] = [await rawClient(server), await rawClient(server)];
  await start(caller);
  await expect.poll(() => other.call('PING'), { timeout: 30_000 }).toMatch(/^-BUSY /);
  return { caller, other };
}

async function observed(directives) {
  const server = await observedServer(directives);
  const client = new EmbeddedClient(server.engine);
  return { ...server, call: (...words) => client.call(words, 'text') };
}

test('a line break in a raised error cannot pass for a second reply', async () => {
  const client = await rawClient(await testServer());
  expect(await client.call('EVAL', 'error({err = ARGV[1]})', 0, 'a\r\n+b')).toMatch(/^-a {2}\+b script: /);
  expect(await client.call('PING')).toBe('+PONG\r\n');
});

test('SCRIPT KILL ends a script that spins inside pcall, and its client goes on', async () => {
  const { caller, other } = await withBusyClient((client) => {
    client.send('EVAL', 'while true do pcall(function() while true do end end) end', 0);
    client.send('PING');
  });
  expect(await other.call('FUNCTION', 'KILL')).toMatch(/^-BUSY .* SCRIPT KILL/);
  expect(await other.call('SHUTDOWN')).toMatch(/^-BUSY /);
  expect(await other.call('SCRIPT', 'KILL')).toBe('+OK\r\n');
  expect(await caller.read()).toMatch(
    /^-ERR Script killed by user with SCRIPT KILL\.\.\. script: \w{40}, on @user_script:1\./,
  );
  expect(await caller.read()).toBe('+PONG\r\n');
  expect(await other.call('EVAL', 'return 1', 0)).toBe(':1\r\n');
});

test('a script that has written cannot be killed, but the server can be shut down', async () => {
  const { other } = await withBusyClient((client) =>
    client.send('EVAL', "redis.call('SET', 'k', 1) while true do end", 0),
  );
  expect(await other.call('SCRIPT', 'KILL')).toMatch(/^-UNKILLABLE /);
  other.send('SHUTDOWN', 'NOSAVE');
  await other.closed;
});

test('a transaction goes on after its slow function is killed', async () => {
  const { caller, other } = await withBusyClient(async (client) => {
    await client.call('FUNCTION', 'LOAD', library('spin', 'while true do end'));
    for (const words of [['MULTI'], ['FCALL', 'spin', 0], ['INCR', 'n']]) await client.call(...words);
    client.send('EXEC');
  });
  expect(await other.call('FUNCTION', 'STATS')).toContain('$4\r\nname\r\n$4\r\nspin\r\n');
  expect(await other.call('FUNCTION', 'KILL')).toBe('+OK\r\n');
  expect(await caller.read()).toMatch(/^\*2\r\n-ERR Script killed .*\r\n:1\r\n$/);
});

test('a slow script that ends gives its result, and is propagated as one transaction', async () => {
  const { call, log } = await observed({ 'busy-reply-threshold': 1 });
  const script = `redis.call('SET', 'a', 1) local start = os.clock() repeat until os.clock() > start + 0.02
    return redis.call('INCR', 'a')`;
  expect(await call('EVAL', script, 0)).toBe(2);
  expect(log).toEqual(['MULTI', 'SET a 1', 'INCR a', 'EXEC']);
});

test('set_repl keeps commands from the AOF until the script ends', async () => {
  const { call, log } = await observed();
  await call('EVAL', "redis.call('SET', 'a', 1) redis.set_repl(redis.REPL_REPLICA) redis.call('SET', 'b', 1)", 0);
  await call('SET', 'c', 1);
  expect(log.filter((line) => line.startsWith('SET'))).toEqual(['SET a 1', 'SET c 1']);
});

test('what a script wrote before its error stays, and the error is counted once', async () => {
  const { call, engine, log } = await observed();
  await expect(call('EVAL', "redis.call('SET', 'a', 'x') redis.call('INCR', 'a')", 0)).rejects.toThrow(
    'not an integer',
  );
  expect(log).toEqual(['SET a x']);
  expect(engine.stats.errorReplies).toBe(1);
  expect(await call('INFO', 'commandstats')).toMatch(/cmdstat_eval:.*failed_calls=1/);
});

test('over the memory cap, flags decide which scripts may write', async () => {
  const { call } = await observed({ maxmemory: 1 });
  const write = "return redis.call('SET', 'k', 'v')";
  await expect(call('EVAL', write, 0)).rejects.toThrow(/^OOM .* script: /);
  await expect(call('EVAL', '#!lua\nreturn 1', 0)).rejects.toThrow(/^OOM /);
  expect(await call('EVAL', '#!lua flags=no-writes\nreturn 1', 0)).toBe(1);
  expect(await call('EVAL', `#!lua flags=allow-oom\n${write}`, 0)).toBe('OK');
  expect(await call('EVAL', `redis.call('DEL', 'k') ${write}`, 0)).toBe('OK');
});

test('EVAL keeps the 500 scripts used last, and never evicts a loaded one', async () => {
  const { call } = await observed();
  const loaded = await call('SCRIPT', 'LOAD', 'return');
  const shas = [];
  for (let i = 0; i <= 500; i++) {
    await call('EVAL', `return ${i}`, 0);
    if (i < 2) shas.push(await call('SCRIPT', 'LOAD', `return ${i}`));
    if (i === 100) await call('EVALSHA', shas[0], 0);
  }
  expect(await call('SCRIPT', 'EXISTS', loaded, ...shas)).toEqual([1, 1, 0]);
  expect(await call('INFO')).toMatch(/number_of_cached_scripts:501\r.*evicted_scripts:1\r/s);
});

test('EVALSHA tells apart scripts whose SHA-1s begin alike', async () => {
  const { call } = await observed();
  const shas = [];
  for (let n = 0; n < 300; n++) shas.push(await call('SCRIPT', 'LOAD', `return ${n}`));
  expect(new Set(shas.map((sha) => sha.slice(0, 3))).size).toBeLessThan(shas.length);
  for (const [n, sha] of shas.entries()) expect(await call('EVALSHA', n % 5 ? sha : sha.toUpperCase(), 0)).toBe(n);
});

test('one redis.call in the source follows the arguments that change from run to run', async () => {
  const { call, log } = await observed();
  const script = `redis.call('RPUSH', 'list', ARGV[1], 'end')
    return {redis.call('OBJECT', ARGV[2], 'list'), redis.call(ARGV[3], 'list')}`;
  expect(await call('EVAL', script, 0, 'a', 'ENCODING', 'LLEN')).toEqual(['listpack', 2]);
  expect(await call('EVAL', script, 0, 'b', 'REFCOUNT', 'EXISTS')).toEqual([1, 1]);
  expect(log).toEqual(['RPUSH list a end', 'RPUSH list b end']);
});

test('FUNCTION RESTORE takes all of a dump or none of it', async () => {
  const server = await testServer();
  for (const name of ['one', 'two']) await server.call('FUNCTION', 'LOAD', library(name));
  const dump = await server.callBuffer('FUNCTION', 'DUMP');
  await server.call('FUNCTION', 'DELETE', 'one');
  await server.call('FUNCTION', 'LOAD', 'REPLACE', library('two', 'return 2'));
  await expect(server.call('FUNCTION', 'RESTORE', dump)).rejects.toThrow('Library two already exists');
  await expect(server.call('FCALL', 'one', 0)).rejects.toThrow('Function not found');
  await server.call('FUNCTION', 'RESTORE', dump, 'REPLACE');
  expect([await server.call('FCALL', 'one', 0), await server.call('FCALL', 'two', 0)]).toEqual([1, 1]);
});

test('a library whose body never ends is refused', async () => {
  const server = await testServer();
  await expect(server.call('FUNCTION', 'LOAD', '#!lua name=a\nwhile true do end')).rejects.toThrow(
    'FUNCTION LOAD timeout',
  );
});

test('with scripting off there is no EVAL, but libraries are kept', async () => {
  const { call, engine } = await observed({ scripting: false });
  await expect(call('EVAL', 'return 1', 0)).rejects.toThrow('unknown command');
  const libraries = engine.service(FunctionLibraries);
  for (const source of [library('one'), library('one', 'return 2')]) libraries.load(source);
  expect(libraries.sources()).toEqual([library('one', 'return 2')]);
});

test('redis.log keeps UTF-8 text as it is', async () => {
  const { call, engine } = await observed();
  const lines = [];
  engine.log.sink = (_, message) => lines.push(message);
  await call('EVAL', 'redis.log(redis.LOG_WARNING, ARGV[1], 7)', 0, 'żółw');
  expect(lines).toEqual(['żółw 7']);
});
