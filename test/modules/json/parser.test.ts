import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonParser } from '../../../src/modules/json/parser.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { attempt } from '../../../src/util/errors.ts';
import { ReplyError } from '../../../src/util/reply-error.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { damaged, parse, print, texts } from './support.ts';

test.each([
  '[1,1.0,-0.0,"1"]',
  '[9007199254740993,-9223372036854775808,18446744073709551615]',
  '[1000000000000000.0,1e16,0.00001,1e-6,5e-324,1.7976931348623157e308]',
  '{"b":1,"7":2,"__proto__":3,"":4}',
  '"é😀\\"\\\\\\n\\u0001"',
])('%s comes back as it was written', (text) => {
  expect(print(parse(text))).toBe(text);
});

test.each([
  ['-0', '-0.0'],
  ['1E+2', '100.0'],
  ['18446744073709551616', '1.8446744073709552e19'],
  ['123456789012345678901234', '1.2345678901234567e23'],
  [' { "a" : 1 , "b" : [ ] , "a" : 2 }\r\n', '{"a":2,"b":[]}'],
  ['"\\ud83d\\ude00\\u00e9\\/"', '"😀é/"'],
  ['[0.10000000149011612,0.5]', '[0.1,0.5]'],
  ['[0.10000000149011612,5]', '[0.10000000149011612,5]'],
])('%s is read as %s', (text, expected) => {
  expect(print(parse(text))).toBe(expected);
});

test.each([
  ['F16', '[3.14,1.0]'],
  ['BF16', '[3.14,1.0]'],
  ['F32', '[3.1415927,1.0]'],
  ['F64', '[3.14159265,1.0]'],
])('an array of numbers is rounded to %s on request', (precision, expected) => {
  expect(print(parse('[3.14159265,1]', precision))).toBe(expected);
});

test.each([
  ['', 'EOF while parsing a value at line 1 column 0'],
  ['[1,]', 'trailing comma at line 1 column 4'],
  ['{"a":1 2}', 'expected `,` or `}` at line 1 column 8'],
  ['\n\n x', 'expected value at line 3 column 2'],
  ['01', 'invalid number at line 1 column 2'],
  ['[1e999]', 'number out of range at line 1 column 6'],
  ['"\\udc00"', 'lone leading surrogate in hex escape at line 1 column 7'],
  ['['.repeat(128), 'recursion limit exceeded at line 1 column 128'],
])('malformed text %# is refused, with its position', (text, message) => {
  expect(() => parse(text)).toThrow(expect.objectContaining({ text: message }));
});

test('objects with the same names share them, across documents too', () => {
  const parser = new JsonParser();
  const [first, second] = ['{"id":1,"n":2}', '{"id":3,"n":4}'].map((text) => parser.parse(Slice.from(text)));
  expect(second.names).toBe(first.names);
  second.set('x', 5);
  second.delete('id');
  expect([print(first), print(second)]).toEqual(['{"id":1,"n":2}', '{"x":5,"n":4}']);
});

test('a large text asks for room while it is read', () => {
  const full = new ReplyError('OOM');
  const parser = new JsonParser(() => {
    throw full;
  });
  expect(() => parser.parse(Slice.from(`[${'[],'.repeat(100_000)}0]`))).toThrow(expect.objectContaining(full));
});

test('damaged text is accepted exactly when JSON.parse accepts it, and has the same shape', {
  timeout: FUZZ_TIMEOUT,
}, () => {
  const parser = new JsonParser();
  const shapeOf = (text) => JSON.stringify(JSON.parse(text), (_, value) => (typeof value === 'number' ? 0 : value));
  fuzz(
    fc.property(damaged(texts, '[]{}",:\\-.e07 u\t'), (text) => {
      const expected = attempt(() => shapeOf(text));
      try {
        const printed = print(parser.parse(Slice.of(Buffer.from(text))));
        expect(shapeOf(printed)).toBe(expected);
      } catch (error) {
        if (!(error instanceof ReplyError)) throw error;
        if (!error.text.startsWith('number out of range')) expect(expected).toBeUndefined();
      }
    }),
  );
});

test('a number of up to 15 digits is read exactly', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e15 - 1 }), fc.integer({ min: -22, max: 22 }), (digits, exponent) => {
      expect(Number(print(parse(`${digits}e${exponent}`)))).toBe(Number(`${digits}e${exponent}`));
    }),
  );
});
