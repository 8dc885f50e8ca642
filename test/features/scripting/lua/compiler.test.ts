import { expect, test } from 'vitest';
import { compile, prepare } from '../../../../src/features/scripting/lua/compiler.ts';
import { PAUSED } from '../../../../src/features/scripting/lua/machine.ts';
import { LuaTable } from '../../../../src/features/scripting/lua/table.ts';
import { Closure } from '../../../../src/features/scripting/lua/values.ts';
import { luaError, luaMachine, runLua, runSealed } from '../../../support/lua.ts';

/** The JavaScript of all the chunk's functions. */
function generated(source, seal) {
  const { chunk, main } = prepare(source, '=secretChunk', seal);
  chunk.prototypeOf(main);
  return Array.from(chunk.prototypes.keys(), chunk.translate).join('\n');
}

test('a function is compiled when it is first called', () => {
  const source =
    'local function rare() return 1 end local function usual() return 2 end return ... and rare() or usual()';
  const { chunk, main } = prepare(source, '=test', { libraries: [] });
  const body = new Closure(chunk.prototypeOf(main), []);
  const compiled = () => Array.from(chunk.prototypes.values(), ({ code }) => code !== undefined);
  expect(compiled()).toEqual([false]);
  expect(luaMachine().start(body, [false])).toBe(2);
  expect(compiled()).toEqual([true, false, true]);
  expect(luaMachine().start(body, [true])).toBe(1);
  expect(compiled()).toEqual([true, true, true]);
});

test('a syntax error in a function that is never called shows as the chunk loads', () => {
  expect(luaError('local function rare() return + end', (source) => compile(source, '=test'))).toBe(
    "test:1: unexpected symbol near '+'",
  );
});

test('a sort by a function that never yields can be paused', () => {
  const machine = luaMachine(() => true);
  const items = new LuaTable(Array.from({ length: 10_000 }, (_, i) => i));
  const body = compile('table.sort(..., function(a, b) return a > b end)', '=test', { libraries: [] });
  expect(machine.start(body, [items])).toBe(PAUSED);
  // The first pass over the items has not reached their middle.
  expect(items.get(4000)).toBe(3999);
});

test('an error in a function that never yields names its line, and pcall goes on after it', () => {
  const source = `local function f(t)\nreturn math.floor(t)\nend\nlocal _, first = pcall(f)\nreturn first .. select(2, pcall(f))`;
  expect(runSealed(source)).toBe("test:2: bad argument #1 to 'floor' (number expected, got nil)".repeat(2));
});

test('no name or string of a script appears in the generated code', () => {
  const source = `local secretLocal = {secretField = 'secretText'}
    for secretKey in pairs(secretLocal) do secretGlobal = secretLocal:secretMethod(secretKey, [[secretLong]]) end
    local function secretFunction(secretParameter) return secretParameter .. 'secretSuffix' end secretFunction(1)`;
  for (const seal of [undefined, { libraries: [], globals: luaMachine().globals.freeze() }]) {
    expect(generated(source, seal)).not.toContain('secret');
  }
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
  const yields = (source) => generated(source, { libraries: [] }).match(/yield/g)?.length ?? 0;
  expect(yields('local floor = math.floor local t = ... t.x = floor(t.y + 1) .. tostring(t)')).toBe(0);
  expect(yields('local floor = math.floor floor = ... floor(1)')).toBe(1);
  expect(yields('table.sort(...) string.gsub(...)')).toBe(2);
  expect(yields('return _G.x')).toBe(2);
  expect(yields('local function f(x) return x + 1 end local g = function(x) return f(x) end g(1)')).toBe(0);
  expect(yields('local function f() while true do end end f()')).toBe(2);
});

test('a script with no loop, whose calls multiply, can be paused', () => {
  const doublings = Array.from({ length: 60 }, (_, i) => `local function f${i + 1}() f${i}() f${i}() end`);
  const body = compile(`local function f0() end ${doublings.join(' ')} f60()`, '=test', { libraries: [] });
  expect(luaMachine(() => true).start(body, [])).toBe(PAUSED);
});

test('a function that is called directly takes and gives values as any other', () => {
  const source = `local count = 0
    local function pair(a, b) count = count + 1 return a, b end
    local function keeper(x) return function() x = x + 1 return x end end
    local next = keeper(5)
    local a, b, c = pair(pair(1, 2, pair()))
    return table.concat({a, b, tostring(c), select('#', pair(1)), (pair(7, 8)), count, next(), next()}, ' ')`;
  expect(runSealed(source)).toBe('1 2 nil 2 7 5 6 7');
});

test('an error in a function that is called directly names the right line', () => {
  const failing = (statement) => luaError(`local function f(t)\n${statement}\nend\nf()`, runSealed);
  expect(failing('return t.x')).toBe("test:2: attempt to index local 't' (a nil value)");
  expect(failing("error('here')")).toBe('test:2: here');
  expect(failing("error('there', 2)")).toBe('test:4: there');
  expect(failing("error(unpack({'there', 2}))")).toBe('test:4: there');
});

test('each evaluation of a function expression gives a new function', () => {
  expect(runSealed('local t = {} for i = 1, 2 do t[i] = function() end end return t[1] == t[2]')).toBe(false);
  expect(runSealed('local function make() return function() end end return make() == make()')).toBe(false);
  expect(runSealed("local make = loadstring('return function() end') return make() == make()")).toBe(false);
});

test("JavaScript's own limits surface as Lua errors", () => {
  expect(runLua("return select(2, pcall(string.rep, 'x', 2 ^ 30))")).toBe('not enough memory');
  expect(luaError("local s = 'x' while true do s = s .. s end")).toBe('not enough memory');
  expect(luaError("string.find(('a'):rep(1e6), ('a?'):rep(1e6))")).toBe('stack overflow');
});

test('any operand can stand on the left of a test for equality', () => {
  const source = 'local a, b = ... return (1) == a or (nil) == b or -1 == a or 1e999 == a or (1 or a) == b or ... == b';
  expect(runLua(source, [2, 3])).toBe(false);
});
