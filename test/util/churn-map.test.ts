import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ChurnMap, ChurnSet } from '../../src/util/churn-map.ts';

const filled = (map, size) => {
  for (let key = 0; key < size; key++) map.set(key, key);
  return map;
};

it('holds what a Map holds, in its order, also when it is edited during an iteration', () => {
  const edit = fc.tuple(fc.constantFrom('set', 'delete', 'delete'), fc.nat(120));
  fc.assert(
    fc.property(fc.nat(100), fc.array(fc.array(edit, { maxLength: 6 }), { size: 'large' }), (size, turns) => {
      const [ours, native] = [new ChurnMap(), new Map()].map((map) => {
        const seen = [];
        let turn = 0;
        for (const entry of filled(map, size)) {
          seen.push(entry);
          for (const [verb, key] of turns[turn++] ?? []) {
            seen.push(map[verb](key, turn) === true, map.has(key), map.get(key), map.size);
          }
        }
        return [seen, [...map.keys()], [...map.values()]];
      });
      expect(ours).toEqual(native);
    }),
  );
});

it('names its oldest key, and counts one that returns as new', () => {
  const map = filled(new ChurnMap(), 100);
  map.delete(0);
  map.set(0, 0);
  expect([map.oldestKey, [...map.keys()].at(-1)]).toEqual([1, 0]);
  map.clear();
  expect([map.oldestKey, map.size, map.has(5)]).toEqual([undefined, 0, false]);
});

it("leaves nothing in V8's table for a key that comes and goes beside many", () => {
  const set = new ChurnSet();
  for (let member = 0; member < 1000; member++) set.add(member);
  const deletions = vi.spyOn(Map.prototype, 'delete');
  onTestFinished(() => deletions.mockRestore());
  for (let i = 0; i < 5000; i++) set.add('restless').delete('restless');
  expect(deletions.mock.calls.length).toBe(0);
});

it.each([
  [10, 125],
  [100_000, 0],
])('keeps few deleted keys of %i characters alive', (length, most) => {
  const map = filled(new ChurnMap(), 1000);
  for (let i = 0; i < 500; i++) map.set(String(i).padEnd(length), i).delete(String(i).padEnd(length));
  expect(map.links.size - map.size).toBeLessThanOrEqual(most);
});
