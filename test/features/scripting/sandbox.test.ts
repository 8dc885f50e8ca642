import { expect, test } from 'vitest';
import { testServer } from '../../support/server.ts';

test('a script sees only the globals that Redis offers', async () => {
  const server = await testServer();
  const names = await server.call(
    'EVAL',
    'local r = {} for k in pairs(_G) do r[#r + 1] = k end table.sort(r) return r',
    0,
  );
  expect(names.join(' ')).toBe(
    'ARGV KEYS _G _VERSION assert bit cjson cmsgpack collectgarbage coroutine error gcinfo getmetatable ipairs load ' +
      'loadstring math next os pairs pcall rawequal rawget rawset redis select setmetatable string struct table ' +
      'tonumber tostring type unpack xpcall',
  );
  expect(await server.call('EVAL', 'return {next(os), next(os, "clock") == nil}', 0)).toEqual(['clock', 1]);
});

test('every table that scripts share is read-only', async () => {
  const server = await testServer();
  const script = `local seen, writable, count = {[KEYS] = true, [ARGV] = true}, 0, 0
    local function visit(t)
      if type(t) ~= 'table' or seen[t] then return end
      seen[t], count = true, count + 1
      if pcall(rawset, t, 'x', 1) or pcall(setmetatable, t, {}) or pcall(table.insert, t, 1) then writable = writable + 1 end
      visit(getmetatable(t))
      for _, v in pairs(t) do visit(v) end
    end
    visit(_G) visit(getmetatable(''))
    return {count, writable}`;
  expect(await server.call('EVAL', script, 0)).toEqual([13, 0]);
});

test('loaded code lives in the same sandbox, and bytecode does not load', async () => {
  const server = await testServer();
  await expect(server.call('EVAL', 'loadstring("x = 1")()', 0)).rejects.toThrow('readonly table');
  expect(await server.call('EVAL', 'return loadstring(string.dump(function() end)) == nil', 0)).toBe(1);
});

test('two servers share no Lua state', async () => {
  const [first, second] = [await testServer(), await testServer()];
  await first.call('EVAL', 'cjson.encode_number_precision(2)', 0);
  expect(await first.call('EVAL', 'return cjson.encode(1 / 3)', 0)).toBe('0.33');
  expect(await second.call('EVAL', 'return cjson.encode(1 / 3)', 0)).toBe('0.33333333333333');
});
