import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Slice, widen } from '../../../src/util/bytes/slice.ts';
import {
  addInt64,
  INT64_MAX,
  INT64_MIN,
  parseInt64,
  readInt64,
  toInt64,
  writeDecimal,
  writeInt64,
} from '../../../src/util/numbers/int64.ts';

const int64 = fc.oneof(fc.bigInt(INT64_MIN, INT64_MAX), fc.maxSafeInteger().map(BigInt), fc.integer().map(BigInt));

it('reads back what it writes, as a number wherever that is exact', () => {
  fc.assert(
    fc.property(int64, (value) => {
      const buffer = widen(Buffer.alloc(20));
      const text = new Slice(buffer, 0, writeDecimal(buffer, 0, toInt64(value)));
      expect(text.toString()).toBe(String(value));
      expect(parseInt64(text)).toBe(Number.isSafeInteger(Number(value)) ? Number(value) : value);
    }),
  );
});

it('adds exactly, or reports the overflow', () => {
  fc.assert(fc.property(int64, int64, (a, b) => addInt64(toInt64(a), toInt64(b)) === toInt64(a + b)));
  expect(addInt64(2 ** 53 - 1, 2)).toBe(2n ** 53n + 1n);
  expect(addInt64(INT64_MAX, 1)).toBeUndefined();
});

it.each([
  '',
  '-',
  '+1',
  '01',
  '-0',
  ' 1',
  '1 ',
  '1.0',
  '9223372036854775808',
  '-9223372036854775809',
  '9999999999999999999',
  '18446744073709551617',
])('refuses %j', (text) => {
  expect(parseInt64(Slice.from(text))).toBeUndefined();
});

it('writes the integers around each power of ten', () => {
  const buffer = widen(Buffer.alloc(21));
  for (let power = 1n; power < INT64_MAX; power *= 10n) {
    for (const value of [power - 1n, power, power * 9n - 1n, -power].map(toInt64)) {
      expect(buffer.toString('latin1', 1, writeDecimal(buffer, 1, value))).toBe(String(value));
    }
  }
});

it('writes every group of four digits, first in a number and later in it', () => {
  const buffer = widen(Buffer.alloc(20));
  const values = Array.from({ length: 10_000 }, (_, group) => [group, group * 100_010_001 + 1e12]).flat();
  const written = values.map((value) => buffer.toString('latin1', 0, writeDecimal(buffer, 0, value)));
  expect(written).toEqual(values.map(String));
});

it('stores an integer in eight bytes as a bigint is stored, and reads it back in its one form', () => {
  const edges = [2n ** 53n - 1n, 2n ** 53n, 2n ** 53n + 1n].flatMap((value) => [[value], [-value]]);
  fc.assert(
    fc.property(int64, (value) => {
      const buffer = widen(Buffer.alloc(9));
      writeInt64(buffer, 1, toInt64(value));
      expect([buffer.readBigInt64LE(1), readInt64(buffer, 1)]).toEqual([value, toInt64(value)]);
    }),
    { examples: edges },
  );
});
