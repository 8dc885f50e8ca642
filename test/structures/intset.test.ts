import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../../src/structures/arena.ts';
import { Intset } from '../../src/structures/intset.ts';
import { toInt64 } from '../../src/util/numbers/int64.ts';

const nearAWidthLimit = fc
  .tuple(
    fc.constantFrom(0n, 2n ** 15n, 2n ** 31n, 2n ** 53n, 2n ** 63n - 3n),
    fc.constantFrom(1n, -1n),
    fc.bigInt(-3n, 2n),
  )
  .map(([limit, sign, offset]) => toInt64(limit * sign + offset));

const contents = (intset) => Array.from({ length: intset.size }, (_, index) => intset.at(index));

test('holds what a sorted set of integers would, across every width', () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom('add', 'add', 'delete'), nearAWidthLimit), { size: 'medium' }),
      (steps) => {
        const arena = new Arena();
        const intset = new Intset(arena);
        const model = new Set();
        for (const [action, value] of steps) {
          expect(intset.has(value)).toBe(model.has(value));
          expect(intset[action](value)).toBe(model.has(value) === (action === 'delete'));
          model[action](value);
        }
        const sorted = [...model].sort((a, b) => (a < b ? -1 : 1));
        const copy = new Intset(arena, intset.serialized());
        expect([contents(intset), contents(copy)]).toEqual([sorted, sorted]);
        intset.dispose();
        copy.dispose();
        expect(arena.usedBytes).toBe(0);
      },
    ),
  );
});

test('has the bytes that Redis writes, and stays wide once widened', () => {
  const intset = new Intset(new Arena());
  for (const value of [5, -1]) intset.add(value);
  expect(intset.serialized().view().toString('hex')).toBe('0200000002000000ffff0500');
  intset.add(70000);
  intset.delete(70000);
  expect(intset.serialized().view().toString('hex')).toBe('0400000002000000ffffffff05000000');
});
