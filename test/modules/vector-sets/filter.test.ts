import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldOf } from '../../../src/modules/vector-sets/filter/attributes.ts';
import { Filter } from '../../../src/modules/vector-sets/filter/filter.ts';
import { ReplyError } from '../../../src/util/reply-error.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';

const FILM =
  '{"crew": {"year": ["}"]}, "year": 1984, "genre": "science fiction", "tags": ["a", 2], "seen": true, "x": null}';

test.each([
  ['.year >= 1980 and .year < 1990', true],
  ['1 + 2 * 3 ** 2 ** 0 == 7', true],
  ['(.year - 4) % 10 == 0 && !(.year == -1)', true],
  ['"fiction" in .genre and "2" in .tags and not (3 in .tags)', true],
  ['.seen and .x == null and .year == "1984"', true],
  ['.year in [1, "x"]', false],
  ['.year == 1984 or .missing == 1', false],
  ['.crew', false],
])('%s is %s', (expression, expected) => {
  expect(new Filter(expression).matches(FILM)).toBe(expected);
});

test('deep nesting exhausts no stack, and a long expression is refused', () => {
  const depth = 100_000;
  expect(new Filter(`${'('.repeat(depth)}.year${')'.repeat(depth)}`).matches(FILM)).toBe(true);
  expect(new Filter('.a').matches(`{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`)).toBe(false);
  expect(() => new Filter(`1${' '.repeat(2 ** 20)}`)).toThrow(ReplyError);
});

test('a field is what JSON.parse finds, whatever comes before it', () => {
  const scalar = fc.oneof(fc.string(), fc.integer(), fc.constant(null));
  fc.assert(
    fc.property(fc.jsonValue(), fc.oneof(scalar, fc.array(scalar)), fc.nat(2), (before, wanted, indent) => {
      expect(fieldOf(JSON.stringify({ before, wanted }, null, indent), 'wanted')).toEqual(wanted);
    }),
  );
});

test(
  'any expression is refused or gives an answer, on any attributes',
  () => {
    const text = (pieces, maxLength) => fc.array(fc.constantFrom(...pieces), { maxLength }).map((all) => all.join(''));
    const expression = text([...' ()[],"\'\\.-+*/%!<>=&|1e', '.a', '.a', ' in ', ' or ', 'null', '"a"', '[1]'], 7);
    const json = text([...' {}[],:"\\-1e.', '"a":', 'true', 'null', '"x"'], 12).map((rest) => `{"b":1,${rest}`);
    const property = fc.property(expression, json, (source, attributes) => {
      try {
        expect(new Filter(source).matches(attributes)).toBeTypeOf('boolean');
      } catch (error) {
        if (!(error instanceof ReplyError)) throw error;
        expect(source.endsWith(error.text.split('near: ')[1])).toBe(true);
      }
    });
    fuzz(property, 1000);
  },
  FUZZ_TIMEOUT,
);
