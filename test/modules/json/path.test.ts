import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compilePath } from '../../../src/modules/json/path/compiler.ts';
import { findMatches, findValues } from '../../../src/modules/json/path/evaluator.ts';
import { ArrayNode } from '../../../src/modules/json/tree.ts';
import { weigh } from '../../../src/modules/json/walks.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { damaged, parse, paths, print, texts } from './support.ts';

const SHOP = parse(`{"max":5,"a b":1,"n":[0,1,2,3,4],"items":[
  {"id":"ab","qty":2,"tags":["x"]},{"id":"éb","qty":5.0,"tags":[]},{"id":"c","qty":9007199254740993,"off":null}]}`);

const select = (path, root = SHOP) => print(new ArrayNode(findValues(compilePath(path), root, weigh(root))));
const refusal = (text) => expect.objectContaining({ text: expect.stringContaining(text) });

test.each([
  ['max', '[5]'],
  ['.n[1]', '[1]'],
  [`$["a b", 'max','none']`, '[1,5]'],
  ['$.n[-1,0,-99,5]', '[4,0,0]'],
  ['$.n[1:-1:2]', '[1,3]'],
  ['$.n[:2]', '[0,1]'],
  ['$..tags.*', '["x"]'],
  ['$.items[?(@.qty==$.max)].id', '["éb"]'],
  ['$.items[?(@.qty>9007199254740992)].id', '["c"]'],
  ['$.items[?(@.off)].id', '["c"]'],
  ['$.items[?(@.off!=null)].id', '["ab","éb"]'],
  ['$.items[?(@.id=~"^.b$")].qty', '[2,5.0]'],
  ['$.items[?(@.id=~"(")].qty', '[]'],
  ['$.items[?(@.id=~"\\\\w")].qty', '[]'],
  ['$.items[?(@.tags[*]=="x")].id', '["ab"]'],
  ['$.n[?@==0||@>1&&@<3]', '[0,2]'],
  ['$.n[?(@==0||@>1)&&@>=3]', '[3,4]'],
  ['$.n[?(@<"9")]', '[]'],
])('%s matches %s', (path, expected) => {
  expect(select(path)).toBe(expected);
});

test.each(['$.', '$[1', '$.a b', '$[::0]', '$[?(@>)]', '$["a]'])('%s does not compile', (path) => {
  expect(() => select(path)).toThrow(refusal('Error occurred at position'));
});

test('a path that nests too deeply is refused', () => {
  expect(() => select(`$[?${'('.repeat(100_000)}`)).toThrow(refusal('a path can be at most'));
  expect(() => select(`$${'[?@'.repeat(100_000)}`)).toThrow(refusal('a path can be at most'));
});

test('a path with exponentially many matches is refused', () => {
  const nested = parse(`${'['.repeat(60)}${']'.repeat(60)}`);
  expect(() => select(`$${'[0,0]'.repeat(50)}`, nested)).toThrow(refusal('too many times'));
});

test('a path that matches a large value over and over is refused', () => {
  const wide = parse(`[[${'0,'.repeat(50_000)}0]]`);
  expect(() => select(`$[${'0,'.repeat(5000)}0]`, wide)).toThrow(refusal('too many times'));
});

test('a pattern that would make a backtracking engine hang is answered', () => {
  expect(select('$[?(@=~"^(a+)+$")]', parse(`["${'a'.repeat(5000)}b"]`))).toBe('[]');
});

test('a damaged path is refused, or finds the same values for reading as for editing', {
  timeout: FUZZ_TIMEOUT,
}, () => {
  fuzz(
    fc.property(damaged(paths, `$@.*[]()?:,'"\\-0=~ &`), texts, (text, document) => {
      const path = compilePath(text);
      if (path.error !== undefined) return path.error.text.startsWith('Error occurred');
      const root = parse(document);
      return print(new ArrayNode(findMatches(path, root, 0).map(({ value }) => value))) === select(text, root);
    }),
  );
});
