import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../src/util/bytes/slice.ts';
import { globMatches } from '../../src/util/glob.ts';
import { FUZZ_TIMEOUT, fuzz } from '../support/fuzz.ts';

const matches = (pattern, text, ignoreCase?) => globMatches(Slice.from(pattern), Slice.from(text), ignoreCase);

test.each([
  ['', '', true],
  ['**', '', false],
  ['a**', 'a', true],
  ['[ab', 'b', true],
  ['[^', 'x', true],
  ['[]', ']', false],
  ['[z-a]', 'm', true],
  ['[a-]', '^', true],
  ['[\\]]', ']', true],
  ['a\\', 'a\\', true],
  ['\\*', 'a', false],
  ['?', '\xff', true],
  ['[\x80-\xff]', '\xe9', true],
  ['[a-\xff]', 'z', false],
  ['[a-\xff]', 'A', true],
])('%j against %j is %j, as in Redis', (pattern, text, expected) => {
  expect(matches(pattern, text)).toBe(expected);
});

test('case can be ignored', () => {
  expect([matches('[A-C]x', 'bX', true), matches('[A-C]x', 'bX')]).toEqual([true, false]);
  expect(matches('[_-b]', 'A', true)).toBe(true);
});

test('many stars do not make the search exponential', () => {
  expect(matches(`${'a*'.repeat(200)}b`, 'a'.repeat(2000))).toBe(false);
});

const TOKENS = {
  a: 'a',
  b: 'b',
  '\xe9': '\xe9',
  '*': '.*',
  '?': '.',
  '\\*': '\\*',
  '[ab]': '[ab]',
  '[^a]': '[^a]',
  '[b-a]': '[ab]',
};
const textOf = (alphabet, minLength) => fc.string({ unit: fc.constantFrom(...alphabet), minLength, maxLength: 8 });

test('a pattern matches what the equivalent regular expression does', { timeout: FUZZ_TIMEOUT }, () => {
  const patterns = fc.array(fc.constantFrom('*', '*', ...Object.keys(TOKENS)), { maxLength: 7 });
  const property = fc.property(patterns, textOf('aab*\xe9', 1), (tokens, text) => {
    const expression = new RegExp(`^${tokens.map((token) => TOKENS[token]).join('')}$`);
    expect(matches(tokens.join(''), text)).toBe(expression.test(text));
  });
  fuzz(property, 2000);
});

test('a malformed pattern never reads the bytes around it', { timeout: FUZZ_TIMEOUT }, () => {
  const syntax = '*?[]^-\\a\xff';
  const property = fc.property(textOf(syntax, 0), textOf(syntax, 0), textOf(syntax, 2), (pattern, text, around) => {
    const amid = (inner) => Slice.from(around + inner + around).sub(around.length, around.length + inner.length);
    expect(globMatches(amid(pattern), amid(text))).toBe(matches(pattern, text));
  });
  fuzz(property, 2000);
});
