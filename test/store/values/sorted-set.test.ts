import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SortedSet } from '../../../src/store/values/sorted-set.ts';
import { Listpack } from '../../../src/structures/listpack.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../../support/store.ts';

const LISTPACK = { 'zset-max-listpack-entries': '1000' };
const SKIPLIST = { 'zset-max-listpack-entries': '0' };
const CONVERTING = { 'zset-max-listpack-entries': '8' };

const member = fc.oneof(fc.nat(60).map(String), fc.constantFrom('', 'a', 'ab', '\xff', '01'));
const score = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.constantFrom(0.1, -Infinity, Infinity, 2 ** 60, 1e23));
const edit = fc.oneof(
  { weight: 12, arbitrary: fc.record({ set: member, score }) },
  { weight: 3, arbitrary: fc.record({ remove: member }) },
  { weight: 1, arbitrary: fc.record({ from: fc.nat(30), count: fc.nat(5) }) },
);
const edits = fc.array(edit, { maxLength: 150, size: 'max' });

const inOrder = (model) => [...model].sort(([a, x], [b, y]) => (x !== y ? x - y : a < b ? -1 : 1));

function entriesOf(zset, run = { from: 0, to: zset.size }, reverse = false) {
  const entries = [];
  zset.walk(run, reverse, (name, value) => entries.push([name.toString(), value]));
  return entries;
}

function build(store, steps) {
  const zset = new SortedSet(store);
  const model = new Map();
  for (const step of steps) {
    if ('set' in step) {
      expect(zset.set(Slice.from(step.set), step.score)).toBe(!model.has(step.set));
      model.set(step.set, step.score);
    } else if ('remove' in step) {
      expect(zset.delete(Slice.from(step.remove))).toBe(model.delete(step.remove));
    } else {
      const to = Math.min(step.from + step.count, model.size);
      zset.deleteRun({ from: step.from, to });
      for (const [name] of inOrder(model).slice(step.from, to)) model.delete(name);
    }
  }
  return { zset, expected: inOrder(model) };
}

function filled(store, count) {
  const zset = new SortedSet(store);
  for (let i = 0; i < count; i++) zset.set(Slice.from(i), (i * 7919) % count);
  return zset;
}

test.each([LISTPACK, SKIPLIST, CONVERTING])(
  'order, ranks and scores follow a model, and nothing leaks: %j',
  (config) => {
    const store = testStore(config);
    fc.assert(
      fc.property(edits, (steps) => {
        const { zset, expected } = build(store, steps);
        expect(entriesOf(zset)).toEqual(expected);
        expect(entriesOf(zset, undefined, true)).toEqual(expected.toReversed());
        expect(expected.map(([name]) => [zset.rank(Slice.from(name)), zset.score(Slice.from(name))])).toEqual(
          expected.map(([, value], rank) => [rank, value]),
        );
        expect(expected.flatMap((_, from) => entriesOf(zset, { from, to: from + 1 }))).toEqual(expected);
        expect(zset.memoryUsage).toBe(liveBytes(store));
        const copy = zset.clone();
        expect(copy.encoding).toBe(zset.encoding);
        zset.dispose();
        expect(entriesOf(copy)).toEqual(expected);
        copy.dispose();
        expect(liveBytes(store)).toBe(0);
      }),
      { numRuns: 60 },
    );
  },
);

test.each([LISTPACK, SKIPLIST])('an interval holds just the members between its cuts: %j', (config) => {
  const store = testStore(config);
  const cutsOf = (at) =>
    fc.record({ min: fc.record({ at, after: fc.boolean() }), max: fc.record({ at, after: fc.boolean() }) });
  const cuts = fc.oneof(cutsOf(score), cutsOf(member));
  fc.assert(
    fc.property(edits, cuts, fc.boolean(), fc.nat(3), (steps, { min, max }, reverse, offset) => {
      const byName = typeof min.at === 'string';
      const { zset, expected } = build(store, byName ? steps.map((step) => ({ ...step, score: 0 })) : steps);
      const isBefore = ({ at, after }, entry) => (after ? entry[byName ? 0 : 1] <= at : entry[byName ? 0 : 1] < at);
      const inside = expected.filter((entry) => !isBefore(min, entry) && isBefore(max, entry));
      const real = (cut) => (byName ? { ...cut, at: Slice.from(cut.at) } : cut);
      const run = zset.locate({ min: real(min), max: real(max) }, reverse, offset);
      expect(entriesOf(zset, run, reverse)).toEqual((reverse ? inside.toReversed() : inside).slice(offset));
      zset.dispose();
    }),
    { numRuns: 150 },
  );
});

test('a tall skiplist keeps its ranks, is scanned whole, and gives all its memory back', () => {
  const store = testStore();
  const zset = filled(store, 20_000);
  zset.deleteRun({ from: 100, to: 10_100 });
  const misranked = entriesOf(zset).filter(
    ([name, value]) => zset.rank(Slice.from(name)) !== (value < 100 ? value : value - 10_000),
  );
  expect(misranked).toEqual([]);
  const seen = new Set();
  let cursor = 0;
  do cursor = zset.scan(cursor, (name) => seen.add(name.toString()));
  while (cursor !== 0);
  expect(seen.size).toBe(10_000);
  zset.dispose();
  expect(liveBytes(store)).toBe(0);
});

test('a tall skiplist keeps its ranks while its members move, leave and return', () => {
  const store = testStore();
  const zset = filled(store, 3000);
  const model = new Map(entriesOf(zset));
  for (let step = 0; step < 30_000; step++) {
    const name = String(store.random.below(3000));
    if (step % 4 === 0) {
      expect(zset.delete(Slice.from(name))).toBe(model.delete(name));
    } else {
      model.set(name, store.random.below(3000));
      zset.set(Slice.from(name), model.get(name));
    }
  }
  const expected = inOrder(model);
  expect(entriesOf(zset, undefined, true)).toEqual(expected.toReversed());
  expect(expected.filter(([name], rank) => zset.rank(Slice.from(name)) !== rank)).toEqual([]);
});

test.each([1, 5, 100_000])('nodes of any height split and join, among %i different scores', (scores) => {
  const store = testStore(SKIPLIST);
  let draws = 0;
  store.random.int32 = () => (2 ** 30) >>> ((draws++ % 17) * 2);
  const burst = fc.record({
    kind: fc.constantFrom('scatter', 'scatter', 'append', 'remove', 'cut'),
    start: fc.nat(1000),
    stride: fc.integer({ min: 1, max: 7 }),
    count: fc.nat(400),
  });
  const stepsOf = ({ kind, start, stride, count }) =>
    kind === 'cut'
      ? [{ from: start >> 1, count }]
      : Array.from({ length: count }, (_, i) => {
          const name = String(10_000 + start + i * stride);
          if (kind === 'remove') return { remove: name };
          return { set: name, score: kind === 'append' ? scores + start + i : (i * 7919 + start) % scores };
        });
  fc.assert(
    fc.property(fc.array(burst, { minLength: 4, maxLength: 12 }), (bursts) => {
      const { zset, expected } = build(store, bursts.flatMap(stepsOf));
      expect(entriesOf(zset)).toEqual(expected);
      expect(entriesOf(zset, undefined, true)).toEqual(expected.toReversed());
      expect(expected.filter(([name], rank) => zset.rank(Slice.from(name)) !== rank)).toEqual([]);
      const runOf = (at) => zset.locate({ min: { at, after: false }, max: { at, after: true } });
      const runs = new Map();
      expected.forEach(([, value], rank) => {
        runs.set(value, { from: runs.get(value)?.from ?? rank, to: rank + 1 });
      });
      expect([...runs.keys()].map(runOf)).toEqual([...runs.values()]);
      expect(zset.memoryUsage).toBe(liveBytes(store));
      zset.dispose();
      expect(liveBytes(store)).toBe(0);
    }),
    { numRuns: 25 },
  );
});

test.each([
  ['upwards', (i) => i],
  ['downwards', (i) => 19_999 - i],
  ['in no order', (i) => (i * 7919) % 20_000],
])('a skiplist that is thinned %s takes memory only for what is left', (_, nth) => {
  const zset = new SortedSet(testStore(SKIPLIST));
  for (let i = 0; i < 20_000; i++) zset.set(Slice.from(i), i);
  expect((zset.memoryUsage - zset.index.tableBytes) / zset.size).toBeLessThan(45);
  for (let i = 0; i < 20_000; i++) if (nth(i) % 127 !== 0) zset.delete(Slice.from(nth(i)));
  expect((zset.memoryUsage - zset.index.tableBytes) / zset.size).toBeLessThan(90);
});

test('a skiplist of a few members is small', () => {
  const zset = filled(testStore(SKIPLIST), 3);
  expect(zset.memoryUsage).toBeLessThan(1240);
});

test('it turns into a skiplist past either threshold, and never back', () => {
  for (const [size, name] of [
    [128, 'one more'],
    [128, 'x'.repeat(65)],
    [2, 'x'.repeat(65)],
  ]) {
    const zset = filled(testStore(), size);
    expect(zset.encoding).toBe('listpack');
    zset.set(Slice.from(name), 0);
    expect(zset.encoding).toBe('skiplist');
    zset.delete(Slice.from(name));
    zset.deleteRun({ from: 0, to: 1 });
    expect(zset.encoding).toBe('skiplist');
  }
});

test('packed bytes can be adopted, under the thresholds of the adopter', () => {
  const original = filled(testStore(), 20);
  const copy = SortedSet.fromListpack(testStore(CONVERTING), { bytes: original.packedBytes(), count: 40 });
  expect([copy.encoding, entriesOf(copy)]).toEqual(['skiplist', entriesOf(original)]);
});

test.each(['a 1 b', 'a nan', 'a x', 'a 2 b 1', 'b 1 a 1', 'a 1 b 2 a 3'])('the listpack "%s" is refused', (words) => {
  const store = testStore();
  const listpack = new Listpack(store.arena);
  for (const word of words.split(' ')) listpack.append(Slice.from(word));
  const before = liveBytes(store);
  expect(SortedSet.fromListpack(store, { bytes: listpack.serialized(), count: listpack.count })).toBeUndefined();
  expect(liveBytes(store)).toBe(before);
});
