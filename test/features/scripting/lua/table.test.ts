import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashString, LuaTable } from '../../../../src/features/scripting/lua/table.ts';

const OBJECTS = [new LuaTable(), new LuaTable(), () => 1, null];
const key = fc.oneof(
  fc.integer({ min: -2, max: 40 }),
  fc.string({ maxLength: 2 }),
  fc.constantFrom(0.5, 2 ** 40, true, false, ...OBJECTS),
);
const assignments = fc.array(fc.tuple(key, fc.option(fc.nat(), { nil: undefined, freq: 3 })), {
  maxLength: 300,
  size: 'max',
});

test('a table holds what a Map holds, and its length is a border', () => {
  fc.assert(
    fc.property(assignments, (steps) => {
      const table = new LuaTable();
      const model = new Map();
      for (const [k, value] of steps) {
        table.set(k, value);
        if (value === undefined) model.delete(k);
        else model.set(k, value);
      }
      for (const [k] of steps) expect(table.get(k)).toBe(model.get(k));
      for (const [k] of steps) if (typeof k === 'string') expect(table.field(k, hashString(k))).toBe(model.get(k));
      expect(table.length === 0 || model.has(table.length)).toBe(true);
      expect(model.has(table.length + 1)).toBe(false);

      // A traversal meets each key once, even while it removes them.
      for (let at = table.seek(0); at !== -1; ) {
        const visited = table.keyAt(at);
        expect(model.delete(visited)).toBe(true);
        table.set(visited, undefined);
        at = table.seek(table.positionAfter(visited));
      }
      expect(model.size).toBe(0);
    }),
  );
});

test('a table made of a whole sequence behaves as one that was filled item by item', () => {
  const items = fc.array(fc.option(fc.nat(), { nil: undefined, freq: 20 }), { maxLength: 20 });
  fc.assert(
    fc.property(items, assignments, (values, steps) => {
      const [whole, filled] = [LuaTable.ofSequence([...values]), new LuaTable()];
      for (const [i, value] of values.entries()) filled.set(i + 1, value);
      for (const [k, value] of steps) {
        whole.set(k, value);
        filled.set(k, value);
        expect([whole.length, whole.positionAfter(k)]).toEqual([filled.length, filled.positionAfter(k)]);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
