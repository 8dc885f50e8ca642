import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ArrayValue } from '../../../src/modules/arrays/array-value.ts';
import { canonical, END } from '../../../src/modules/arrays/indexes.ts';
import { isBadInput, openPayload } from '../../../src/rdb/payload.ts';
import { RdbReader } from '../../../src/rdb/reader.ts';
import { dumpValue, restoreValue } from '../../../src/rdb/values.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { observedServer } from '../../support/observed-server.ts';
import { liveBytes, testStore } from '../../support/store.ts';

const index = fc
  .tuple(fc.constantFrom(0n, 0n, 200n, 2n ** 53n - 100n, END - 400n), fc.bigInt(0n, 300n))
  .map(([base, offset]) => base + offset);
const element = fc.oneof(fc.string({ maxLength: 9 }), fc.integer().map(String));
const edit = fc.oneof(
  fc.record({ start: index, run: fc.array(element, { minLength: 1, maxLength: 40, size: 'max' }) }),
  fc.record({ low: index, width: fc.constantFrom(0n, 5n, 90n) }),
);

function entriesOf({ elements }, from, to) {
  const entries = [];
  elements.scan(from, to, (at, bytes) => void entries.push([BigInt(at), String(bytes)]));
  return entries;
}

test(
  'an array, its copy and its dump hold what a Map would, and give all their memory back',
  () =>
    fuzz(
      fc.property(fc.constantFrom(0, 10), fc.array(edit, { maxLength: 30, size: 'max' }), (maxSparse, edits) => {
        const store = testStore({ 'array-slice-size': 256, 'array-sparse-kmax': maxSparse });
        const before = liveBytes(store);
        const array = new ArrayValue(store);
        const model = new Map();
        for (const { start, run, low, width } of [...edits, { start: 0n, run: ['first'] }]) {
          if (run) {
            array.setRun(canonical(start), run.map(Slice.from));
            for (const [i, text] of run.entries()) model.set(start + BigInt(i), text);
          } else {
            const deleted = [...model.keys()].filter((at) => at >= low && at <= low + width && model.delete(at));
            expect(array.delete(canonical(low), canonical(low + width))).toBe(deleted.length);
          }
        }
        const expected = [...model].sort(([a], [b]) => (a < b ? -1 : 1));
        expect(array.memoryUsage).toBe(liveBytes(store) - before);
        expect(BigInt(array.elements.length)).toBe(expected.at(-1)[0] + 1n);
        expect(expected.map(([at]) => [at, String(array.elements.get(canonical(at)))])).toEqual(expected);
        expect(entriesOf(array, END, 0)).toEqual(expected.toReversed());
        const { reader, version } = openPayload(Slice.of(dumpValue(array, true)));
        const plain = ArrayValue.fromPlain(store, array.toPlain());
        for (const each of [array.clone(), restoreValue(reader, version, store), plain, array]) {
          expect(entriesOf(each, 0, END)).toEqual(expected);
          each.dispose();
        }
        expect(liveBytes(store)).toBe(before);
      }),
      60,
    ),
  FUZZ_TIMEOUT,
);

/** As Redis writes an integer, a float, a short string and a long one, with the cursor after index 2. */
const TAGGED = Buffer.from(
  '1c040102' + '0001f9ffffffffffffff' + '01020000000000000040' + '0203026869' + '4100000c' + '6120626967676572206f6e65',
  'hex',
);
const load = (bytes, store) => restoreValue(new RdbReader(Slice.of(bytes)), 14, store);

test("each of Redis's four kinds of element is read", () => {
  expect(load(TAGGED, testStore()).toPlain()).toEqual({
    elements: { 0: '-7', 1: '2.0', 2: 'hi', 256: 'a bigger one' },
    next: 3,
  });
});

test(
  'a damaged array is refused or loaded, and leaks nothing',
  () => {
    const store = testStore();
    const before = liveBytes(store);
    const damage = fc.array(fc.tuple(fc.integer({ min: 1, max: TAGGED.length - 1 }), fc.nat(255)), { maxLength: 4 });
    fuzz(
      fc.property(damage, fc.nat(2 * TAGGED.length), (changes, length) => {
        const bytes = Buffer.from(TAGGED);
        for (const [at, byte] of changes) bytes[at] = byte;
        try {
          load(bytes.subarray(0, length), store).dispose();
        } catch (error) {
          if (!isBadInput(error)) throw error;
        }
        expect(liveBytes(store)).toBe(before);
      }),
    );
  },
  FUZZ_TIMEOUT,
);

test('an element too long for the length in its cell is read whole', () => {
  const array = new ArrayValue(testStore());
  const lengths = [2 ** 24 - 1, 2 ** 24 + 3];
  array.append(lengths.map((length) => Slice.of(Buffer.alloc(length))));
  expect(lengths.map((_, at) => array.elements.get(at).length)).toEqual(lengths);
});

test('a plain form with a bad index is refused, and leaks nothing', () => {
  const store = testStore();
  const before = liveBytes(store);
  expect(() => ArrayValue.fromPlain(store, { elements: { 0: 'a', '-1': 'b' } })).toThrow('an index must be');
  expect(liveBytes(store)).toBe(before);
});

test('writes are announced and propagated, and one that changes nothing is not', async () => {
  const { run, log, events } = await observedServer();
  const writes = ['ARINSERT a x', 'ARSEEK a 0', 'ARDELRANGE a 0 9'];
  for (const line of [writes[0], 'ARDEL a 7', ...writes.slice(1)]) await run(line);
  expect(log).toEqual(writes);
  expect(events).toEqual(['new a', 'arinsert a', 'arseek a', 'ardelrange a', 'del a']);
});

test('a digest tells indexes apart without walking a huge gap', async () => {
  const { run } = await observedServer({ 'enable-debug-command': 'yes' });
  await run('ARSET a 18446744073709551614 x');
  await run('ARSET b 18446744073709551613 x');
  expect(new Set(await run('DEBUG DIGEST-VALUE a b')).size).toBe(2);
});
