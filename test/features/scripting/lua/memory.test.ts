import { expect, test } from 'vitest';
import { useProgram } from '../../../support/program.ts';
import { freePort } from '../../../support/redis-process.ts';
import { rawClient } from '../../../support/server.ts';

const REFUSED = /^-ERR not enough memory( script: \w+, on @user_(script|function):\d+\.)?\r\n$/;
const run = useProgram();

/** A server in a process of its own, which a fault here would abort. */
async function smallHeapClient(megabytes = 256) {
  const port = await freePort();
  const words = ['--port', port, '--save', '', '--appendonly', 'no'];
  await run(words, undefined, '', [`--max-old-space-size=${megabytes}`]).prints('Ready to accept');
  return rawClient({ port });
}

const MEGABYTE = "local mb = string.rep('x', 2^20)";
const keeping = (count, value, setUp = '') =>
  `${MEGABYTE} ${setUp} local t = {} for i = 1, ${count} do t[i] = ${value} end`;
const ROPES = keeping(400, 'mb .. (1000 + i)');
const withEachRope = (statement) => `${ROPES} for i, s in ipairs(t) do ${statement} end`;
const HUGE = "local huge = string.rep('x', 4e8)";
const NESTED = 'local t = {1} for i = 1, 15 do t = {t, t, t, t} end';

test.each([
  ['400 strings of 1 MB', keeping(400, '(mb .. i):upper()')],
  ['fifty decoded documents', keeping(50, 'cjson.decode(s)', `local s = '[' .. ('{"a":[1]},'):rep(2e5) .. '1]'`)],
])('a script that keeps %s ends with an error, and the server goes on', async (_, script) => {
  const client = await smallHeapClient();
  expect(await client.call('EVAL', script, 0)).toMatch(REFUSED);
  expect(await client.call('EVAL', `${keeping(20, '(mb .. i):upper()')} return #t`, 0)).toBe(':20\r\n');
});

test.each([
  ['joined strings, searched', withEachRope("s:find('y', 1, true)")],
  ['joined strings, compared for equality', withEachRope('local same = s == t[1]')],
  ['joined strings, compared raw', withEachRope('rawequal(s, t[1])')],
  ['joined strings, sorted', `${ROPES} table.sort(t)`],
  ['joined strings, used as keys', withEachRope('local found = rawget(_G, s)')],
  ['joined strings, read as numbers', withEachRope('tonumber(s)')],
  ['joined strings, given to a command', withEachRope("redis.call('EXISTS', s)")],
  ['joined strings, returned', `${ROPES} return t`],
  ['joined strings, returned as statuses', `${withEachRope('t[i] = {ok = s}')} return t`],
  ['a doubled string', "local s = 'x' for i = 1, 28 do s = s .. s end return s:byte(1)"],
  ['a string that grows without end', "local s = '' while true do s = s .. 'x' end"],
  ['string.rep', `${HUGE} return huge:sub(1, 1)`],
  ['string.reverse', keeping(400, 'mb:reverse()')],
  ['string.gsub with a long replacement', `${MEGABYTE} return #(('x'):rep(400):gsub('x', mb))`],
  ['string.gsub with many captures', `${MEGABYTE} return #(mb:gsub('.+', ('%0'):rep(400)))`],
  ['string.format', `${keeping(400, 'mb')} return #string.format(('%s'):rep(400), unpack(t))`],
  ['table.concat', `${keeping(400, 'mb')} return #table.concat(t)`],
  ['table.concat with a long separator', `${keeping(400, 'i')} return #table.concat(t, mb)`],
  ['redis.log', `${keeping(400, 'mb')} redis.log(redis.LOG_DEBUG, unpack(t))`],
  ['cjson.encode', `${NESTED} return #cjson.encode(t)`],
  ['cjson.encode of escapes', "return #cjson.encode(('\\0'):rep(1.2e7))"],
  ['cjson.decode', "return #cjson.decode('[' .. ('{},'):rep(3e6) .. '1]')"],
  ['cjson.decode of escapes', `return #cjson.decode('"' .. ('\\\\n'):rep(5e6) .. '"')`],
  ['cmsgpack.pack', `${NESTED} return #cmsgpack.pack(t)`],
  ['cmsgpack.unpack', "return #cmsgpack.unpack('\\221\\0\\64\\0\\0' .. ('\\144'):rep(2^22))"],
  ['struct.pack', "return #struct.pack(('x'):rep(1e7))"],
  ['long replies', keeping(400, "redis.call('GET', 'k')", "redis.call('SET', 'k', mb .. mb)")],
  [
    'wide replies',
    keeping(400, "redis.call('LRANGE', 'k', 0, -1)", "for i = 1, 5e4 do redis.call('RPUSH', 'k', i) end"),
  ],
  ['an array', keeping(1e9, 'true')],
  ['a hash table', 'local t = {} for i = 1, 1e9 do t[-i] = i end'],
  ['linked tables', 'local t while true do t = {t} end'],
  ['unpacked tables', keeping(1e6, '{unpack(list)}', 'local list = {mb:byte(1, 7000)}')],
  ['closures', 'local f while true do local g = f f = function() return g end end'],
  ['coroutines', keeping(1e9, 'coroutine.wrap(f) t[i]()', 'local function f() coroutine.yield() end')],
  ['arguments', `${MEGABYTE} local function f(...) return 1 + f(...) end f(mb:byte(1, 7000))`],
  ['loadstring', "loadstring(('f(a + b) '):rep(1e6))"],
  ['an error inside pcall', `${HUGE} pcall(string.upper, huge) return 1`],
  ['the text of an error', `${HUGE} error(huge)`],
])('%s cannot fill the heap', async (_, script) => {
  const client = await smallHeapClient(64);
  expect(await client.call('EVAL', script, 0)).toMatch(REFUSED);
  expect(await client.call('EVAL', 'return 1', 0)).toBe(':1\r\n');
});

test('a script too large to compile is refused', async () => {
  const client = await smallHeapClient(64);
  expect(await client.call('EVAL', 'f(a + b) '.repeat(1e6), 0)).toMatch(/^-OOM .* heap is nearly full/);
});

test('a library cannot fill the heap as it loads, nor a little in each call', async () => {
  const client = await smallHeapClient(64);
  expect(await client.call('FUNCTION', 'LOAD', "#!lua name=a\nlocal s = ('x'):rep(4e8):upper()")).toMatch(
    /^-ERR Error registering functions: ERR not enough memory/,
  );
  const body = "kept[#kept + 1] = ('x'):rep(1.3e5):upper() return 1";
  await client.call(
    'FUNCTION',
    'LOAD',
    `#!lua name=a\nlocal kept = {} redis.register_function('f', function() ${body} end)`,
  );
  let reply = ':1\r\n';
  while (reply === ':1\r\n') reply = await client.call('FCALL', 'f', 0);
  expect(reply).toMatch(REFUSED);
  await client.call('FUNCTION', 'FLUSH');
  expect(await client.call('EVAL', `${keeping(10, '(mb .. i):upper()')} return #t`, 0)).toBe(':10\r\n');
});

test.each([
  ['strings', 'for i = 1, 400 do local s = (mb .. i):upper() end'],
  ['tables that live for a while', 'for i = 1, 20 do local t = {} for j = 1, 5e4 do t[j] = {j} end end'],
  ['replies', "redis.call('SET', 'k', mb .. mb) for i = 1, 200 do redis.call('GET', 'k') end"],
  ['appended text', "local s = '' for i = 1, 1e5 do s = s .. 'some text' end for i = 1, 1e5 do s:byte(i) end"],
])('garbage of %s is not held against a script that keeps a third of the heap', async (_, work) => {
  const client = await smallHeapClient(64);
  expect(await client.call('EVAL', `${keeping(20, '(mb .. i):upper()')} ${work} return #t`, 0)).toBe(':20\r\n');
});
