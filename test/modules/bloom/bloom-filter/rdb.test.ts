import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BloomFilter } from '../../../../src/modules/bloom/bloom-filter/bloom-filter.ts';
import { decodeDumpHeader, encodeDumpHeader } from '../../../../src/modules/bloom/bloom-filter/rdb.ts';
import { Bloom } from '../../../../src/modules/bloom/bloom-filter/scalable-bloom.ts';
import { RdbError, RdbType } from '../../../../src/rdb/format.ts';
import { OUT_OF_INPUT, RdbReader } from '../../../../src/rdb/reader.ts';
import { beginValue, dumpValue } from '../../../../src/rdb/values.ts';
import { Slice } from '../../../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../../../support/store.ts';

// What RedisBloom gave for DUMP and for the first BF.SCANDUMP, after `BF.RESERVE f 0.01 2` and `BF.MADD f a b c`.
const DUMP = Buffer.from(
  'B4EwFuWiib74BAIDAgICBQICAgIEexSuR+F6dD8CCATphi+yNQ4mQAJAQAIABQgCRCCMEFIJIQICAgQEexSuR+F6ZD8CCQRK99Se3vAoQAJAQAIABQg4' +
    'AAAHAMABAAIBAA4AOXHN9ZuvZw0=',
  'base64',
);
const HEADER = Buffer.from(
  'AwAAAAAAAAACAAAABQAAAAIAAAAIAAAAAAAAAEAAAAAAAAAAAgAAAAAAAAB7FK5H4Xp0P+mGL7I1DiZACAAAAAIAAAAAAAAAAAgAAAAAAAAAQAAAAAAA' +
    'AAABAAAAAAAAAHsUrkfhemQ/SvfUnt7wKEAJAAAABAAAAAAAAAAA',
  'base64',
);
const VALUE = DUMP.subarray(1, -10);

const read = (bytes, store = testStore()) => beginValue(new RdbReader(Slice.of(bytes)), RdbType.module, 14, store);
const damaged = (bytes) =>
  fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)).map(([at, byte]) => Buffer.from(bytes).fill(byte, at, at + 1));

test("the same commands give RedisBloom's bytes", () => {
  const bloom = Bloom.create(2, 0.01, 2, true);
  for (const item of 'abc') bloom.add(Slice.from(item));
  expect(dumpValue(new BloomFilter(testStore(), bloom), true).subarray(1, -10)).toEqual(VALUE);
  expect(encodeDumpHeader(bloom).view()).toEqual(HEADER);
});

test('a filter that RedisBloom saved knows its items', () => {
  const { bloom } = read(VALUE);
  expect([...'abcd'].map((item) => bloom.has(Slice.from(item)))).toEqual([true, true, true, false]);
  expect([bloom.count, bloom.capacity, bloom.expansion]).toEqual([3, 6, 2]);
});

test("another module's value is refused by name", () => {
  expect(() => read(Buffer.from(VALUE).fill(0x34, 1, 2))).toThrow(/module type NBbloom--/);
});

test('a damaged value is refused or usable, and leaks nothing', () => {
  const store = testStore();
  fc.assert(
    fc.property(damaged(VALUE), (bytes) => {
      try {
        const filter = read(bytes, store);
        filter.add(Slice.from('x'));
        filter.dispose();
      } catch (error) {
        if (error !== OUT_OF_INPUT && !(error instanceof RdbError)) throw error;
      }
      expect(liveBytes(store)).toBe(0);
    }),
  );
});

test('a header that declares a terabyte, or endless probes, is refused', () => {
  const huge = Buffer.from(HEADER);
  huge.writeBigUInt64LE(2n ** 40n, 20);
  huge.writeBigUInt64LE(2n ** 43n, 28);
  const endless = Buffer.from(HEADER);
  endless.writeDoubleLE(1e9, 52);
  endless.writeUInt32LE(Math.ceil(1e9 * Math.LN2), 60);
  expect(decodeDumpHeader(Slice.of(HEADER))?.count).toBe(3);
  expect(decodeDumpHeader(Slice.of(huge))).toBeUndefined();
  expect(decodeDumpHeader(Slice.of(endless))).toBeUndefined();
});
