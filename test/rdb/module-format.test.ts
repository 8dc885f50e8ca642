import { expect, test } from 'vitest';
import { ModuleReader, ModuleWriter } from '../../src/rdb/module-format.ts';
import { RdbReader } from '../../src/rdb/reader.ts';
import { RdbWriter } from '../../src/rdb/writer.ts';
import { Slice } from '../../src/util/bytes/slice.ts';

const FIELDS = [
  ['unsigned', 5, '0205'],
  ['signed', -1, '0281ffffffffffffffff'],
  ['signed', -(2n ** 63n), '02818000000000000000'],
  ['float', 1.5, '030000c03f'],
  ['double', 1.5, '04000000000000f83f'],
  ['string', 'ab', '05026162'],
];

function framed(save, name = 'AAAAAAAAB') {
  const chunks = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), false);
  ModuleWriter.frame(writer, name, 3, save);
  writer.flush();
  return Buffer.concat(chunks);
}

const opened = (bytes) => new ModuleReader(new RdbReader(Slice.of(bytes)));

test.each(FIELDS)('a field of the kind %s is framed as Redis frames it, and comes back', (kind, value, hex) => {
  const bytes = framed((writer) => writer[kind](value));
  expect(bytes.toString('hex')).toBe(`4403${hex}00`);
  const reader = opened(bytes);
  expect([reader.name, reader.version, String(reader[kind]())]).toEqual(['AAAAAAAAB', 3, String(value)]);
});

test('a field of another kind, an unknown version and a malformed name are refused', () => {
  const reader = opened(framed((writer) => writer.double(1)));
  expect(() => reader.requireVersion(1, 2)).toThrow('version 3 of its format, and resplica reads 1 to 2');
  expect(() => reader.unsigned()).toThrow('a field of the wrong kind');
  expect(() => framed(() => undefined, 'short')).toThrow('nine');
});
