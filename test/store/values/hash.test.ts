import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Hash, NEVER } from '../../../src/store/values/hash.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../../support/store.ts';

const step = fc.record({
  action: fc.constantFrom('set', 'set', 'setKeepingDeadline', 'setDeadline', 'delete', 'expire'),
  field: fc.constantFrom('a', 'b', 'c', 'd', 'e', '', '1', '01', '-5000', '\xff'),
  value: fc.constantFrom('', 'v', '7', '9223372036854775807', 'w'.repeat(30), 'x'.repeat(64)),
  deadline: fc.oneof(fc.constant(NEVER), fc.integer({ min: 1, max: 9 })),
});

function entriesOf(hash) {
  const entries = [];
  hash.forEach((field, value, deadline) => {
    entries.push([String(field), { value: String(value), deadline }]);
  });
  return entries;
}

function apply(hash, model, { action, field, value, deadline }) {
  const old = model.get(field);
  const name = Slice.from(field);
  if (action === 'set' || action === 'setKeepingDeadline') {
    expect(hash[action](name, Slice.from(value), deadline)).toBe(old === undefined);
    model.set(field, { value, deadline: action === 'set' ? deadline : (old?.deadline ?? NEVER) });
  } else if (action === 'delete') {
    expect(hash.delete(name)).toBe(model.delete(field));
  } else if (action === 'setDeadline' && old !== undefined) {
    hash.setDeadline(name, deadline);
    old.deadline = deadline;
  } else if (action === 'expire') {
    const due = [...model.keys()].filter((each) => model.get(each).deadline < 4);
    expect(hash.dropExpiredFields(4, Infinity).map(String).sort()).toEqual(due.sort());
    for (const each of due) model.delete(each);
  }
}

test('holds what a Map with deadlines would in every encoding, and leaks nothing', () => {
  fc.assert(
    fc.property(fc.constantFrom(0, 4, 512), fc.array(step, { size: 'medium' }), (maxEntries, steps) => {
      const store = testStore({ 'hash-max-listpack-entries': maxEntries });
      const hash = new Hash(store);
      const model = new Map();
      for (const each of steps) {
        apply(hash, model, each);
        const name = Slice.from(each.field);
        const { value, deadline } = model.get(each.field) ?? {};
        const earliest = Math.min(...[...model.values()].map((entry) => entry.deadline));
        const actual = [hash.get(name)?.toString(), hash.deadline(name), hash.nextFieldDeadline, hash.size];
        expect(actual).toEqual([value, deadline, earliest, model.size]);
      }
      const copy = hash.clone();
      expect([copy.encoding, copy.nextFieldDeadline]).toEqual([hash.encoding, hash.nextFieldDeadline]);
      hash.dispose();
      expect(new Map(entriesOf(copy))).toEqual(model);
      copy.dispose();
      expect(liveBytes(store)).toBe(0);
    }),
  );
});

test('drops no more expired fields than it is allowed, the most overdue first', () => {
  const hash = new Hash(testStore({ 'hash-max-listpack-entries': 0 }));
  for (const deadline of [3, 1, 2]) hash.set(deadline, 0, deadline);
  expect(hash.dropExpiredFields(10, 2).map(String)).toEqual(['1', '2']);
  expect(hash.nextFieldDeadline).toBe(3);
});

test('adopts its own packed bytes, as a hashtable where the limit is lower', () => {
  const store = testStore();
  const hash = new Hash(store);
  hash.set(1, 10);
  hash.set(2, 20, 5000);
  const same = Hash.fromListpack(store, hash.serialized(), 6, 'listpackex');
  const table = Hash.fromListpack(testStore({ 'hash-max-listpack-entries': 1 }), hash.serialized(), 6, 'listpackex');
  expect([same.encoding, entriesOf(same)]).toEqual(['listpackex', entriesOf(hash)]);
  expect([table.encoding, new Map(entriesOf(table))]).toEqual(['hashtable', new Map(entriesOf(hash))]);
});
