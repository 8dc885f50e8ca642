import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import {
  addLongDouble,
  formatLongDouble,
  isFiniteLongDouble,
  isLessLongDouble,
  parseLongDouble,
} from '../../../src/util/numbers/long-double.ts';

const parse = (text) => parseLongDouble(Slice.from(text));
const sum = (a, b) => formatLongDouble(addLongDouble(parse(a), parse(b)));

test('integers of 63 bits add exactly', () => {
  const integer = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n });
  fc.assert(fc.property(integer, integer, (a, b) => sum(a, b) === String(a + b)));
});

test('a tie rounds to the even neighbour, and anything above it rounds up', () => {
  expect(sum(2n ** 64n, 1)).toBe(String(2n ** 64n));
  expect(sum(2n ** 64n, 3)).toBe(String(2n ** 64n + 4n));
  expect(sum(`${2n ** 64n + 1n}.${'0'.repeat(100)}1`, 0)).toBe(String(2n ** 64n + 2n));
});

test('order agrees with that of doubles', () => {
  const double = fc.double({ noNaN: true });
  fc.assert(fc.property(double, double, (a, b) => isLessLongDouble(parse(a), parse(b)) === a < b));
});

test('a sum may overflow, and a tiny negative number prints as plain zero', () => {
  expect(isFiniteLongDouble(addLongDouble(parse('1e4932'), parse('1e4932')))).toBe(false);
  expect(sum('-2e-4951', 0)).toBe('0');
});

test.each(['', '.', '1e', '0x', ' 1', '1\n', 'nan', '1.2e4932', '1e-4951', '1e999999999999'])(
  '%j is refused',
  (text) => {
    expect(parse(text)).toBeUndefined();
  },
);

test('a plain decimal reads as the same one with an exponent does', () => {
  const digits = (maxLength) => fc.stringMatching(new RegExp(`^[0-9]{1,${maxLength}}$`), { size: 'max' });
  fc.assert(
    fc.property(digits(16), digits(18), (whole, fraction) => {
      const [plain, scientific] = [parse(`${whole}.${fraction}`), parse(`${whole}.${fraction}e0`)];
      return !isLessLongDouble(plain, scientific) && !isLessLongDouble(scientific, plain);
    }),
  );
});
