import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SetValue } from '../../../src/store/values/set.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../../support/store.ts';

const LIMITS = { 'set-max-intset-entries': 8, 'set-max-listpack-entries': 12, 'set-max-listpack-value': 20 };

const member = fc.oneof(
  { weight: 12, arbitrary: fc.integer({ min: -9, max: 9 }).map(String) },
  {
    weight: 2,
    arbitrary: fc.constantFrom('', 'a', '01', '-0', '\xff', '70000', '-9223372036854775808', 'x'.repeat(21)),
  },
);
const step = fc.tuple(fc.constantFrom('add', 'add', 'add', 'delete', 'pop'), member);

function membersOf(set) {
  const members = [];
  set.forEach((each) => {
    members.push(String(each));
  });
  return members;
}

function setOf(store, members) {
  const set = new SetValue(store);
  for (const each of members) set.add(Slice.from(each));
  return set;
}

test('holds what a Set would in every encoding, counts its changes and leaks nothing', () => {
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const store = testStore(LIMITS);
      const set = new SetValue(store);
      const model = new Set();
      let changes = 0;
      for (const [action, text] of steps) {
        const before = model.size;
        expect(set.has(Slice.from(text))).toBe(model.has(text));
        if (action !== 'pop') expect(set[action](Slice.from(text))).toBe(model.has(text) === (action === 'delete'));
        if (action !== 'pop') model[action](text);
        else if (before > 0) expect(model.delete(String(set.pop()))).toBe(true);
        changes += Math.abs(model.size - before);
      }
      const copy = set.clone();
      expect([set.size, set.changes, copy.encoding]).toEqual([model.size, changes, set.encoding]);
      expect(set.memoryUsage + copy.memoryUsage).toBe(liveBytes(store));
      set.dispose();
      expect(membersOf(copy).sort()).toEqual([...model].sort());
      copy.dispose();
      expect(liveBytes(store)).toBe(0);
    }),
  );
});

test('adopts its own packed bytes, as a hashtable where the limits are lower', () => {
  const [store, strict] = [testStore(), testStore({ 'set-max-intset-entries': 1, 'set-max-listpack-entries': 1 })];
  const integers = setOf(store, ['3', '1']).serialized();
  const strings = setOf(store, ['b', '1']).serialized();
  const describe = (set) => [set.encoding, membersOf(set).sort()];
  expect(describe(SetValue.fromIntset(store, integers))).toEqual(['intset', ['1', '3']]);
  expect(describe(SetValue.fromListpack(store, strings, 2))).toEqual(['listpack', ['1', 'b']]);
  expect(describe(SetValue.fromIntset(strict, integers))).toEqual(['hashtable', ['1', '3']]);
  expect(describe(SetValue.fromListpack(strict, strings, 2))).toEqual(['hashtable', ['1', 'b']]);
});
