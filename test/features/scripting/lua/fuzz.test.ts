// Whatever the input, the only thing that may come out is a value or a Lua error.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../../../src/features/scripting/lua/compiler.ts';
import { LuaError } from '../../../../src/features/scripting/lua/errors.ts';
import { Draw } from '../../../reference/draw.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../../support/fuzz.ts';
import { luaMachine, runLua, runSealed } from '../../../support/lua.ts';
import {
  damagedSource,
  formatSnippet,
  json,
  packedBytes,
  patternSnippet,
  program,
  SHOW,
} from '../../../support/lua-source.ts';

const draws = fc.noBias(fc.integer()).map((seed) => new Draw(seed));
const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array).toString('latin1'));

function outcome(work) {
  try {
    return work();
  } catch (thrown) {
    expect(thrown).toBeInstanceOf(LuaError);
    return thrown.value;
  }
}

test('faulty source gets a syntax error with its line', { timeout: FUZZ_TIMEOUT }, () => {
  fuzz(
    fc.property(fc.oneof(draws.map(damagedSource), bytes), (source) => {
      const result = outcome(() => compile(source, '=test'));
      if (typeof result === 'string') expect(result).toMatch(/^test:\d+: /);
    }),
  );
});

test('a program gives the same result however often it is paused', { timeout: FUZZ_TIMEOUT }, () => {
  fuzz(
    fc.property(draws, (draw) => {
      const source = SHOW + draw.pick([program, program, patternSnippet, formatSnippet])(draw);
      let isPaused = false;
      const restless = luaMachine(() => {
        isPaused = !isPaused;
        restless.fuel = isPaused ? 0 : 2;
        return isPaused;
      });
      const warmUp = 'for i = 1, 3000 do end ';
      expect(outcome(() => runLua(warmUp + source, [], restless))).toBe(outcome(() => runLua(source)));
    }),
    100,
  );
});

test('a program gives the same result whether or not it is compiled as sealed', { timeout: FUZZ_TIMEOUT }, () => {
  fuzz(
    fc.property(draws.map(program), (source) => {
      const sealed = outcome(() => runSealed(source));
      expect(sealed).toBe(outcome(() => runLua(source)));
    }),
    100,
  );
});

const REENCODE = `local codec, input = ...
  local encode, decode = cjson.encode, cjson.decode
  if codec == 'cmsgpack' then encode, decode = cmsgpack.pack, cmsgpack.unpack end
  local function same(a, b)
    if type(a) ~= 'table' then return tostring(a) == tostring(b) or a == b end
    for k, v in pairs(a) do if type(k) ~= 'table' and not same(v, b[k]) then return false end end
    return true
  end
  local decoded, value = pcall(decode, input)
  local encoded, text = pcall(encode, value)
  return not decoded or not encoded or same(value, (decode(text)))`;

test.each([
  ['cjson', (draw) => json(draw)],
  ['cmsgpack', packedBytes],
])('what %s decodes survives a round trip', { timeout: FUZZ_TIMEOUT }, (codec, generate) => {
  const machine = luaMachine();
  const check = compile(REENCODE, '=test');
  fuzz(
    fc.property(fc.oneof(draws.map(generate), bytes), (input) => {
      expect(machine.start(check, [codec, input])).toBe(true);
    }),
  );
});

test('cjson reads and writes what JSON.parse does', { timeout: FUZZ_TIMEOUT }, () => {
  const value = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.integer(), fc.boolean(), fc.constant(null), fc.string({ unit: 'binary' })),
      fc.array(tie('value'), { minLength: 1, maxLength: 4 }),
      fc.dictionary(fc.string(), tie('value'), { maxKeys: 4 }),
    ),
  })).value;
  fuzz(
    fc.property(value, (data) => {
      const text = JSON.stringify(data);
      const again = runLua('return cjson.encode(cjson.decode(...))', [Buffer.from(text).toString('latin1')]);
      expect(JSON.parse(Buffer.from(again, 'latin1').toString())).toEqual(JSON.parse(text));
    }),
    100,
  );
});
