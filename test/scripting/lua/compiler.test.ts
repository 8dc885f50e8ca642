import { expect, test } from 'vitest';
import { compile } from '../../../src/scripting/lua/compiler.ts';
import { PAUSED } from '../../../src/scripting/lua/machine.ts';
import { luaError, luaMachine, runLua } from '../../support/lua.ts';

test('no name or string of a script appears in the generated code', () => {
  const source = `local secretLocal = {secretField = 'secretText'}
    for secretKey in pairs(secretLocal) do secretGlobal = secretLocal:secretMethod(secretKey, [[secretLong]]) end`;
  expect(String(compile(source, '=secretChunk').prototype.code)).not.toContain('secret');
});

test('words that mean something to JavaScript are ordinary names and keys', () => {
  const source = `local this, yield, m, k = {}, 'constructor', '__proto__', 'length'
    this[m] = 1 this.toString = 2
    return tostring(this[yield]) .. tostring(this[k]) .. this.__proto__ + this.toString .. tostring(('')[yield])`;
  expect(runLua(source)).toBe('nilnil3nil');
  expect(luaError('return type.constructor')).toBe("test:1: attempt to index global 'type' (a function value)");
});

test.each([
  ['sum', `local a = 1 return a${' + a'.repeat(9999)}`],
  ['chain of fields', `local t = {n = 10000} t.t = t return t${'.t'.repeat(10_000)}.n`],
  ['run of elseif', `local a = 5 if a == 0 then ${'elseif a == 1 then '.repeat(3000)} else return 10000 end`],
  ['constructor', `return #{${'1, '.repeat(10_000)}}`],
])('a very long %s compiles', (_, source) => {
  expect(runLua(source)).toBe(10_000);
});

test.each([
  [`return ${'('.repeat(100_000)}`, 'chunk has too many syntax levels'],
  ['local a '.repeat(201), 'main function has more than 200 local variables'],
  [`f(${'1, '.repeat(300)}1)`, "function or expression too complex near '1'"],
])("source past one of Lua's limits is refused", (source, message) => {
  expect(luaError(source)).toBe(`test:1: ${message}`);
});

test('a variable is read before a later call in the same list changes it', () => {
  const source = `local n = 1 local function bump() n = n + 1 return n end
    return table.concat({n, bump(), n .. bump()}, ' ')`;
  expect(runLua(source)).toBe('1 2 23');
});

test.each([
  ['a loop', 'repeat until false'],
  ['tail calls', 'local function f() return f() end f()'],
  ['pcall', 'while true do pcall(function() while true do end end) end'],
  ['a metamethod', 'return setmetatable({}, {__index = function() while true do end end}).x'],
  ['a sort', 'table.sort({1, 2}, function() while true do end end)'],
  ['a substitution', "string.gsub('a', 'a', function() while true do end end)"],
  ['a coroutine', 'coroutine.wrap(function() for i = 1, math.huge do end end)()'],
])('a script that spins in %s can be paused', (_, source) => {
  expect(luaMachine(() => true).start(compile(source, '=test'), [])).toBe(PAUSED);
});

test('a sealed chunk yields only where it may call Lua', () => {
  const yields = (source) =>
    String(compile(source, '=test', { libraries: [] }).prototype.code).match(/yield/g)?.length ?? 0;
  expect(yields('local floor = math.floor local t = ... t.x = floor(t.y + 1) .. tostring(t)')).toBe(0);
  expect(yields('local floor = math.floor floor = ... floor(1)')).toBe(1);
  expect(yields('table.sort(...) string.gsub(...)')).toBe(2);
  expect(yields('return _G.x')).toBe(2);
});

test("JavaScript's own limits surface as Lua errors", () => {
  expect(runLua("return select(2, pcall(string.rep, 'x', 2 ^ 30))")).toBe('not enough memory');
  expect(luaError("local s = 'x' while true do s = s .. s end")).toBe('not enough memory');
  expect(luaError("string.find(('a'):rep(1e6), ('a?'):rep(1e6))")).toBe('stack overflow');
});
