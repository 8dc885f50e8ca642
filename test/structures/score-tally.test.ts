import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ScoreTally } from '../../src/structures/score-tally.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../support/store.ts';

const offers = fc.array(fc.tuple(fc.nat(400).map(String), fc.integer({ min: -3, max: 3 })), {
  maxLength: 600,
  size: 'max',
});

test('totals as a Map does, whatever room was reserved, and frees it all', () => {
  fc.assert(
    fc.property(offers, fc.nat(100), (pairs, room) => {
      const store = testStore();
      const before = liveBytes(store);
      const tally = new ScoreTally(store.arena, store.hasher);
      const totals = new Map();
      tally.reserve(room);
      for (const [name, score] of pairs) {
        expect(tally.has(Slice.from(name))).toBe(totals.has(name));
        tally.add(Slice.from(name), score, (total, more) => total + more);
        totals.set(name, (totals.get(name) ?? 0) + score);
      }
      const visited = [];
      tally.inOrder((member, score) => visited.push([member.toString(), score]));
      expect(visited).toEqual([...totals].sort(([a, x], [b, y]) => x - y || (a < b ? -1 : 1)));
      tally.dispose();
      expect(liveBytes(store)).toBe(before);
    }),
    { numRuns: 30 },
  );
});
