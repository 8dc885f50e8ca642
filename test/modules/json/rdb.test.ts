import fc from 'fast-check';
import { expect, test } from 'vitest';
import { halfFromBits, halfToBits } from '../../../src/modules/json/cbor/format.ts';
import { JsonDocument } from '../../../src/modules/json/document.ts';
import { compilePath } from '../../../src/modules/json/path/compiler.ts';
import { RdbType } from '../../../src/rdb/format.ts';
import { ModuleWriter } from '../../../src/rdb/module-format.ts';
import { isBadInput, sealPayload } from '../../../src/rdb/payload.ts';
import { RdbReader } from '../../../src/rdb/reader.ts';
import { SlicedWriter } from '../../../src/rdb/sliced-writer.ts';
import { beginValue, dumpValue } from '../../../src/rdb/values.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { liveBytes, testStore } from '../../support/store.ts';
import { parse, print } from './support.ts';

const TEXT =
  '{"a":[1,-200],"h":[0.5,-2.0],"f":[0.1,0.2],"m":[null,true,"é",1.0,0.1,-9223372036854775808,18446744073709551615],"o":{}}';
// What RedisJSON 8.8 gave for DUMP of that text, without the type and the footer.
const VALUE = Buffer.from(
  'B4FF4lI435EsBAXDQEdAURmlYWHYTUQBADj/YWjYVEQAOADAYWbYVlCamUAAAbk/gAcPyT9hbYf29WLDqfk8APs/uUAbBJmaO3//gAAAG4AGBP//YW+gAA4AsDOfx+MLq7g=',
  'base64',
).subarray(1, -10);

const read = (bytes, store = testStore()) => beginValue(new RdbReader(Slice.of(bytes)), RdbType.module, 14, store);
const framed = (version, save) =>
  sealPayload(14, false, (writer) => ModuleWriter.frame(writer, 'ReJSON-RL', version, save)).subarray(0, -10);

const AS_TEXT = framed(2, (fields) => {
  fields.string('{"a":[7,0.5,true]}');
  fields.unsigned(0);
});
const AS_NODES = framed(0, (fields) => {
  for (const number of [32, 1, 128]) fields.unsigned(number);
  fields.string('a');
  for (const number of [64, 3, 8, 7, 4]) fields.unsigned(number);
  fields.double(0.5);
  fields.unsigned(16);
  fields.string('1');
});

test("RedisJSON's bytes are read, and the same are written", () => {
  expect(print(read(VALUE).root)).toBe(TEXT);
  expect([...dumpValue(new JsonDocument(testStore(), parse(TEXT)), true).subarray(1, -10)]).toEqual([...VALUE]);
});

test('the forms of earlier versions are read', () => {
  for (const bytes of [AS_NODES, AS_TEXT, framed(3, (fields) => fields.string('{"a":[7,0.5,true]}'))]) {
    expect(print(read(bytes).root)).toBe('{"a":[7,0.5,true]}');
  }
});

test.each(['F16', 'BF16'])('every finite %s survives conversion', (precision) => {
  const finite = Array.from({ length: 2 ** 16 }, (_, bits) => bits).filter((bits) =>
    Number.isFinite(halfFromBits(bits, precision)),
  );
  expect(finite.length).toBe(2 ** 16 - (precision === 'F16' ? 2048 : 256));
  expect(finite.filter((bits) => halfToBits(halfFromBits(bits, precision), precision) !== bits)).toEqual([]);
});

test.each([false, true])('a large document is saved in steps, as it was at the start (edited: %s)', (isEdited) => {
  const text = JSON.stringify(Array.from({ length: 10_000 }, (_, id) => ({ id, name: `user ${id}` })));
  const document = new JsonDocument(testStore(), parse(text));
  const writer = new SlicedWriter(true);
  ModuleWriter.frame(writer, 'ReJSON-RL', 4, (fields) => JsonDocument.rdb.save(fields, document));
  const chunks = [];
  for (const chunk of writer.chunks()) {
    if (chunks.push(chunk) === 3 && isEdited) document.revise(compilePath('$..id'), () => 0);
  }
  expect(chunks.length).toBeGreaterThan(10);
  expect(print(read(Buffer.concat(chunks.filter(Boolean))).root)).toBe(text);
});

test('a damaged value is refused, or loads as valid JSON, and leaks nothing', { timeout: FUZZ_TIMEOUT }, () => {
  const store = testStore();
  const before = liveBytes(store);
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  fuzz(
    fc.property(fc.constantFrom(VALUE, AS_TEXT, AS_NODES), edits, (original, changes) => {
      const bytes = Buffer.from(original);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      try {
        const document = read(bytes, store);
        JSON.parse(print(document.root));
        document.dispose();
      } catch (error) {
        if (!isBadInput(error)) throw error;
      }
      expect(liveBytes(store)).toBe(before);
    }),
  );
});

test('the plain form is the value itself, with a bigint beyond 2^53', () => {
  const plain = { name: 'é', list: [1, 0.5, null, true, 2n ** 63n], inner: {} };
  const document = JsonDocument.fromPlain(testStore(), plain);
  expect(print(document.root)).toBe('{"name":"é","list":[1,0.5,null,true,9223372036854775808],"inner":{}}');
  expect(document.toPlain()).toEqual(plain);
});

test.each([Number.NaN, 2n ** 64n, new Date(0), [undefined]])('%s is not a plain document', (plain) => {
  expect(() => JsonDocument.fromPlain(testStore(), plain)).toThrow(TypeError);
});
