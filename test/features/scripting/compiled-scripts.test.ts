import { expect, test } from 'vitest';
import { compileScript, MAX_SHARED_BYTES } from '../../../src/features/scripting/compiled-scripts.ts';
import { sha1 } from '../../../src/features/scripting/redis-library.ts';
import { testServer } from '../../support/server.ts';

const compiled = ({ engine }, source) => compileScript(engine, sha1(source), source);

test('servers share a compiled script, but each knows only those that it was sent', async () => {
  const [first, second] = [await testServer(), await testServer()];
  const sha = await first.call('SCRIPT', 'LOAD', 'return 1');
  expect(await second.call('SCRIPT', 'EXISTS', sha)).toEqual([0]);
  await expect(second.call('EVALSHA', sha, 0)).rejects.toThrow('NOSCRIPT');
  expect(compiled(first, 'return 1')).toBe(compiled(second, 'return 1'));
});

test('a shared script finds the data, settings and random numbers of the server that runs it', async () => {
  const script = `local before = cjson.encode(1 / 3) cjson.encode_number_precision(2)
    return {redis.call('INCR', KEYS[1]), before, math.random(1e6), tostring({}), collectgarbage('setpause', 7)}`;
  const [first, second] = [await testServer(), await testServer()];
  const fresh = await first.call('EVAL', script, 1, 'n');
  const again = await first.call('EVAL', script, 1, 'n');
  for (const [i, value] of again.entries()) expect(value).not.toBe(fresh[i]);
  expect(await second.call('EVAL', script, 1, 'n')).toEqual(fresh);
});

test('a shared script cannot call a command that its server has taken away', async () => {
  const script = "return redis.call('DBSIZE')";
  const [plain, renaming] = [await testServer(), await testServer({ config: { 'rename-command': 'DBSIZE COUNT' } })];
  expect(await plain.call('EVAL', script, 0)).toBe(0);
  await expect(renaming.call('EVAL', script, 0)).rejects.toThrow('Unknown Redis command');
  expect(await plain.call('EVAL', script, 0)).toBe(0);
});

test('two servers can be in the middle of one script at once', async () => {
  const script = "local n = 0 for i = 1, 3e5 do n = n + ARGV[1] end return n + redis.call('INCR', 'n')";
  const config = { 'busy-reply-threshold': 1 };
  const servers = [await testServer({ config }), await testServer({ config })];
  const results = servers.map((server, i) => server.call('EVAL', script, 0, i + 1));
  expect(await Promise.all(results)).toEqual([300_001, 600_001]);
});

test('only so much is kept, and what is still in use stays', async () => {
  const server = await testServer();
  const [idle, busy] = [compiled(server, 'return "idle"'), compiled(server, 'return "busy"')];
  for (let bytes = 0; bytes <= MAX_SHARED_BYTES; ) {
    bytes += compiled(server, `return ${bytes} --${'x'.repeat(100_000)}`).bytes;
    expect(compiled(server, 'return "busy"')).toBe(busy);
  }
  expect(compiled(server, 'return "idle"')).not.toBe(idle);
});
