import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { formatDouble, formatFixed, parseDouble, parseLooseDouble } from '../../../src/util/numbers/double.ts';
import { Decimal, grisuDigits } from '../../../src/util/numbers/grisu.ts';

test.each([
  [-0, '-0'],
  [1e17, '100000000000000000'],
  [2 ** 62, '4611686018427387904'],
  [2 ** 62 + 1024, '4611686018427389000'],
  [5e18, '5e+18'],
  [1e20, '1e+20'],
  [0.000001, '0.000001'],
  [1e-7, '1e-7'],
  [0.0012345678912, '0.0012345678912'],
  [0.00012345678912, '1.2345678912e-4'],
  [1234567.12345678, '1.23456712345678e+6'],
  [-(0.1 + 0.2), '-0.30000000000000004'],
  [Number.MIN_VALUE, '5e-324'],
  [Number.MAX_VALUE, '1.7976931348623157e+308'],
  [-Infinity, '-inf'],
])('%d is printed as %s', (value, text) => {
  expect(formatDouble(value)).toBe(text);
});

test("the digits are Redis's, even where shorter ones exist", () => {
  expect(formatDouble(1e23)).toBe('99999999999999990000000');
});

test('every double reads back from its text', () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true }), (value) => Object.is(parseDouble(Slice.from(formatDouble(value))), value)),
    { numRuns: 3000 },
  );
});

test('integers on either side of 2^53 are read to the nearest double', () => {
  for (let n = 2n ** 53n - 3n; n < 2n ** 53n + 30n; n++) {
    for (const text of [`${n}`, `${n}7`, `${n / 10n}.${n % 10n}`])
      expect(parseDouble(Slice.from(text))).toBe(Number(text));
  }
});

test('short decimals are read to the nearest double', () => {
  fc.assert(
    fc.property(fc.integer(), fc.nat(), (whole, fraction) => {
      const text = `${whole}.${fraction}`;
      return parseDouble(Slice.from(text)) === Number(text);
    }),
    { numRuns: 1000 },
  );
});

test.each([
  ['+1', 1, 1],
  ['010', 10, 10],
  ['1.', 1, 1],
  ['.5', 0.5, 0.5],
  ['-0', -0, -0],
  ['INFINITY', Infinity, Infinity],
  ['-0x1.8p1', -3, -3],
  ['0x1.1p-1075', 5e-324, 5e-324],
  ['0x20000000000001', 2 ** 53, 2 ** 53],
  ['0x20000000000003', 2 ** 53 + 4, 2 ** 53 + 4],
  ['1e-342', 0, 0],
  ['0e-400', 0, 0],
  ['1e-343', undefined, 0],
  ['0x1p-1075', undefined, 0],
  ['1e309', undefined, Infinity],
  ['0x1p99999999999999999999', undefined, Infinity],
  ['', undefined, 0],
  [' 1', undefined, 1],
  ['1\0a', undefined, 1],
  ...['1 ', ' ', '-', '.', '1e', '0x', '0x1p', 'nan', '1.2.3', '0b1', '1_0'].map((text) => [
    text,
    undefined,
    undefined,
  ]),
])('%j is %s as a score, and %s as a bound', (text, score, bound) => {
  expect([parseDouble(Slice.from(text)), parseLooseDouble(Slice.from(text))]).toEqual([score, bound]);
});

test.each([
  [0.5, 0, '0'],
  [1.5, 0, '2'],
  [2.5, 0, '2'],
  [0.125, 2, '0.12'],
  [-0, 1, '-0.0'],
  [1e30, 2, '1000000000000000019884624838656.00'],
  [Infinity, 6, 'inf'],
])('%d to %d decimals is %s, as in C', (value, decimals, text) => {
  expect(formatFixed(value, decimals)).toBe(text);
});

test('a short decimal gets the digits that Grisu gives it', () => {
  const decimal = new Decimal();
  for (let n = 1; n < 30_000; n++) {
    const value = (n * 7919 + (n % 3) * 1e11) / 10 ** (n % 7);
    grisuDigits(value, decimal);
    const digits = String.fromCharCode(...decimal.digits.subarray(0, decimal.count));
    const significant = formatDouble(value)
      .replace(/e.*|\./g, '')
      .replace(/^0+|0+$/g, '');
    if (!Number.isInteger(value) && significant !== digits) expect.fail(`${value} is not printed as ${digits}`);
  }
});
