import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VectorSet } from '../../../src/modules/vector-sets/vector-set.ts';
import { RdbError, RdbType } from '../../../src/rdb/format.ts';
import { OUT_OF_INPUT, RdbReader } from '../../../src/rdb/reader.ts';
import { SlicedWriter } from '../../../src/rdb/sliced-writer.ts';
import { beginValue, dumpValue, writeValue } from '../../../src/rdb/values.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { rawClient, testServer } from '../../support/server.ts';
import { liveBytes, testStore } from '../../support/store.ts';
import { embeddings, faultsOf } from './support.ts';

// What Redis 8.8 gave for DUMP, after three VADDs with REDUCE 3, one of them with attributes.
const DUMP = Buffer.from(
  'B4G95y2iux60AAIDAgMCUAECAwIEBcMWMAQAAAA/AOAJAwC/oBPAB0AjIAsBAL8FAWMFAAUDKqt/AggCAwKAAQAAAAICAiACAQICAoE/0pv0AA' +
    'AAAQKBP01BskBvd1EFAWIFAAUDWzaBAgsCAgKAAQAAAQICAiACAQIDAoE/0pv0AAAAAQIAAhACAAKBP0Syk0ARxFYFAWEFB3sibiI6MX0FA3/n' +
    'zQIIAgECgAEAAAACAgIgAgICAwKBP3SXjAAAAAECgT9psehAr0VvAA4AeF1VcmGQ36A=',
  'base64',
);

const read = (bytes, store = testStore()) => beginValue(new RdbReader(Slice.of(bytes)), RdbType.module, 14, store);
const bytesOf = (set) => dumpValue(set, false).subarray(1, -10);
const linksOf = ({ elements: { graph } }) =>
  Array.from({ length: graph.size }, (_, node) => graph.layers[0].neighbours(node).sort());

function sample(count, quantization, store = testStore()) {
  const next = embeddings(9);
  const element = (i) => [`e${i}`, { vector: [...next()], attributes: i % 2 ? `{"n":${i}}` : '' }];
  const elements = new Map(Array.from({ length: count }, (_, i) => element(i)));
  return VectorSet.fromPlain(store, { quantization, m: 4, elements });
}

test("a set that Redis saved has Redis's digest and scores", async () => {
  const client = await rawClient(await testServer({ config: { 'enable-debug-command': 'yes' } }));
  await client.call('RESTORE', 's', 0, DUMP.toString('latin1'));
  expect(await client.call('DEBUG', 'DIGEST-VALUE', 's')).toContain('00d080de0ddad3e665a8ac9a1f3387a03432bfae');
  const reply = await client.call(...'VSIM s VALUES 4 1 1 1 0 WITHSCORES'.split(' '));
  expect(reply.match(/^[\w.]+/gm).join(' ')).toBe('a 0.8311543166637421 b 0.6829385757446289 c 0.6595808267593384');
});

test.each(['f32', 'int8', 'bin'])('a set of %s comes back with its vectors, attributes and links', (quantization) => {
  const set = sample(150, quantization);
  const loaded = read(bytesOf(set));
  expect(loaded.toPlain()).toEqual(set.toPlain());
  expect(linksOf(loaded)).toEqual(linksOf(set));
  expect(faultsOf(loaded.elements.graph)).toEqual([]);
});

test('nodes with more links than fit are loaded into a sound graph', () => {
  const store = testStore();
  const { elements } = sample(300, 'int8').toPlain();
  const crowded = VectorSet.fromPlain(store, { m: 6, elements });
  crowded.elements.graph.m = 4;
  expect(faultsOf(read(bytesOf(crowded)).elements.graph)).toEqual([]);
});

test('the plain form keeps a projection, and a wrong one is refused', () => {
  const plain = read(DUMP.subarray(1, -10)).toPlain();
  expect(VectorSet.fromPlain(testStore(), plain).toPlain().projection).toEqual(plain.projection);
  const elements = { a: { vector: [1] }, b: { vector: [1, 2] } };
  expect(() => VectorSet.fromPlain(testStore(), { elements })).toThrow('vectors must be all of one length');
  expect(() => VectorSet.fromPlain(testStore(), { elements: {} })).toThrow(TypeError);
});

test('a sliced save has the set as it was, whatever is done to it meanwhile', () => {
  const set = sample(200, 'int8');
  const before = bytesOf(set);
  const writer = new SlicedWriter(false);
  writeValue(writer, set, RdbType.module);
  const chunks = [];
  for (const chunk of writer.chunks()) {
    if (chunk !== undefined) chunks.push(chunk);
    set.edit((elements) => elements.delete(elements.graph.labelOf(0)));
  }
  expect(set.elements.graph.size).toBeLessThan(197);
  expect(Buffer.concat(chunks).equals(before)).toBe(true);
});

test(
  'a damaged value is refused or usable, and leaks nothing',
  () => {
    const store = testStore();
    const sound = [DUMP.subarray(1, -10), bytesOf(sample(12, 'f32')), bytesOf(sample(30, 'bin'))];
    const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(32), fc.nat(255))), { minLength: 1, maxLength: 3 });
    const property = fc.property(fc.constantFrom(...sound), damage, (original, edits) => {
      const bytes = Buffer.from(original);
      for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
      let set;
      try {
        set = read(bytes, store);
      } catch (error) {
        if (error !== OUT_OF_INPUT && !(error instanceof RdbError)) throw error;
      }
      set?.edit((elements) => {
        const { graph } = elements;
        elements.put('new', graph.space.read(0));
        while (graph.size > 1) elements.delete(graph.labelOf(0));
        expect(graph.nearest(graph.space.read(0), 5)).toHaveLength(1);
      });
      set?.dispose();
      expect(liveBytes(store)).toBe(0);
    });
    fuzz(property);
  },
  FUZZ_TIMEOUT,
);
