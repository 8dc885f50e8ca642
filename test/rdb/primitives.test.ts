import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Crc64 } from '../../src/rdb/crc64.ts';
import { checkedListpack, isPortable, listpackElements, pack } from '../../src/rdb/listpacks.ts';
import { ziplistElements, zipmapElements } from '../../src/rdb/old-encodings.ts';
import { OUT_OF_INPUT, RdbReader } from '../../src/rdb/reader.ts';
import { RdbWriter } from '../../src/rdb/writer.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { toInt64 } from '../../src/util/numbers/int64.ts';

const hex = (text) => Slice.of(Buffer.from(text.replaceAll(' ', ''), 'hex'));

function written(write) {
  const chunks = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), true);
  write(writer);
  writer.flush();
  return Slice.of(Buffer.concat(chunks));
}

const text = fc.oneof(
  fc.bigInt(-(2n ** 65n), 2n ** 65n).map(String),
  fc.integer().map(String),
  fc.uint8Array({ maxLength: 300 }).map((bytes) => Buffer.from(bytes).toString('latin1')),
  fc
    .array(fc.tuple(fc.string({ maxLength: 40 }), fc.nat(400)))
    .map((runs) => runs.map(([run, count]) => run.repeat(count)).join('')),
);

test('the checksum of 123456789 is the published one, wherever the input is cut', () => {
  const input = Buffer.from('123456789');
  for (let cut = 0; cut <= input.length; cut++) {
    expect(new Crc64().add(input, 0, cut).add(input, cut).digest().readBigUInt64LE()).toBe(0xe9c6d914c4b8d9can);
  }
});

test('strings, lengths and times read back as they were written', () => {
  const record = fc.tuple(text, fc.bigInt(0n, 2n ** 64n - 1n), fc.nat(63), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n));
  fc.assert(
    fc.property(fc.array(record), (records) => {
      const rows = records.map(([string, length, shift, time]) => [
        string,
        length >> BigInt(shift),
        toInt64(time >> BigInt(shift)),
      ]);
      const reader = new RdbReader(
        written((writer) => {
          for (const [string, length, time] of rows) {
            writer.string(Slice.from(string));
            writer.length(length);
            writer.int64(time);
          }
        }),
      );
      const read = rows.map(() => [reader.string(), BigInt(reader.uint64()), reader.int64()]);
      expect(read.map((row) => row.with(0, row[0].toString()))).toEqual(rows);
      expect(reader.remaining).toBe(0);
    }),
  );
});

test('a repetitive string is compressed, to the same bytes each time', () => {
  const string = Slice.from('to be or not '.repeat(1000));
  const once = written((writer) => writer.string(string));
  expect(once.length).toBeLessThan(200);
  expect(String(written((writer) => [writer.string(string), writer.string(string)]))).toBe(String(once).repeat(2));
});

test('a declared length is not believed', () => {
  expect(() => new RdbReader(hex('c3 02 80 7f000000 00 61')).string()).toThrow('impossible length');
  expect(() => new RdbReader(hex('81 0000100000000000')).string()).toThrow('over the limit');
  expect(() => new RdbReader(hex('c3 02 05 20 00')).string()).toThrow('malformed');
  expect(() => new RdbReader(hex('80 7f000000 61')).string()).toThrow(
    expect.toSatisfy((error) => error === OUT_OF_INPUT),
  );
});

test("Redis 7.2's longer back length is read, and repacked", () => {
  const element = Slice.from('x'.repeat(16378));
  const { bytes } = pack([element]);
  const old = Buffer.concat([bytes.view().subarray(0, -3), hex('00 ff ff ff').view()]);
  old.writeUInt32LE(old.length);
  expect(bytes.view().subarray(-3).toString('hex')).toBe('7fffff');
  expect(checkedListpack(Slice.of(old)).bytes.equals(bytes)).toBe(true);
  expect(isPortable(bytes)).toBe(false);
  expect(isPortable(pack([element.sub(1), 5]).bytes)).toBe(true);
});

test('an integer that a listpack spells out is repacked, so that searches find it', () => {
  expect(listpackElements(checkedListpack(hex('0b000000 0100 82 3132 03 ff')).bytes)).toEqual([12]);
});

test.each([
  ['a wrong total', '0a000000 0100 0501 ff'],
  ['a wrong count', '09000000 0200 0501 ff'],
  ['a wrong back length', '09000000 0100 0502 ff'],
  ['a string that runs out', '09000000 0100 8501 ff'],
  ['an unknown tag', '09000000 0100 f501 ff'],
  ['no terminator', '09000000 0100 0501 00'],
])('a listpack with %s is refused', (_, bytes) => {
  expect(() => listpackElements(hex(bytes))).toThrow('a listpack is malformed');
});

test('a ziplist yields its strings and integers, and is checked', () => {
  const entries = '00 02 6162  04 f3  02 fe 80  03 f0 ffff7f ff';
  expect(ziplistElements(hex(`19000000 13000000 0400 ${entries}`)).map(String)).toEqual(['ab', '2', '-128', '8388607']);
  expect(() => ziplistElements(hex(`19000000 12000000 0400 ${entries}`))).toThrow('malformed');
  expect(() => ziplistElements(hex(`19000000 13000000 0300 ${entries}`))).toThrow('malformed');
});

test('a zipmap yields its fields and values, without the spare bytes', () => {
  expect(zipmapElements(hex('02  01 61 01 02 62 0000  01 63 00 00  ff')).map(String)).toEqual(['a', 'b', 'c', '']);
  expect(() => zipmapElements(hex('01  01 61 09 00 62 ff'))).toThrow('malformed');
});
