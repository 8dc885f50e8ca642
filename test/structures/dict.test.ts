import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NONE } from '../../src/structures/arena.ts';
import { Dict } from '../../src/structures/dict.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../support/store.ts';

/** Runs of adds or removes, long enough to start resizes in both directions and to stop in the middle of them. */
const runs = fc.array(fc.tuple(fc.boolean(), fc.nat(3000), fc.nat(1500)), { maxLength: 20 });

function modelled(seed) {
  const store = testStore({}, seed);
  const dict = new Dict(store.arena, store.hasher);
  const model = new Map();
  const write = (name, text) => {
    const key = Slice.from(name);
    const found = dict.find(key);
    const entry = found === NONE ? dict.add(key, text.length) : dict.resizePayload(found, key, text.length);
    dict.payload(entry).view().write(text, 'latin1');
    model.set(name, text);
  };
  const remove = (name) => {
    const entry = dict.find(Slice.from(name));
    if ((entry !== NONE) !== model.delete(name)) throw new Error(`the dict and the model disagree on ${name}`);
    if (entry !== NONE) dict.remove(entry);
  };
  const apply = ([adds, from, count]) => {
    for (let i = from; i < from + count; i++) {
      if (adds) write(`k${i}`, 'v'.repeat(count % 40));
      else remove(`k${i}`);
    }
  };
  return { store, dict, model, write, apply };
}

it('holds what a Map holds, and frees it all', () => {
  fc.assert(
    fc.property(fc.nat(), runs, (seed, list) => {
      const { store, dict, model, apply } = modelled(seed);
      list.forEach(apply);
      const seen = [];
      dict.forEach((entry) => {
        seen.push(`${dict.key(entry)}=${dict.payload(entry)}`);
      });
      expect(seen.sort().join()).toBe(
        [...model]
          .map((pair) => pair.join('='))
          .sort()
          .join(),
      );
      expect(dict.size).toBe(model.size);
      dict.dispose();
      expect(liveBytes(store)).toBe(0);
    }),
    { numRuns: 50 },
  );
});

it('scans every lasting key, whatever resizes happen between the steps', () => {
  fc.assert(
    fc.property(fc.nat(), runs, fc.integer({ min: 1, max: 60 }), (seed, list, stride) => {
      const { dict, write, apply } = modelled(seed);
      const unseen = new Set(Array.from({ length: 100 }, (_, i) => `lasting${i}`));
      for (const name of unseen) write(name, '');
      let cursor = 0;
      let step = 0;
      do {
        if (step % stride === 0 && step / stride < list.length) apply(list[step / stride]);
        step++;
        cursor = dict.scan(cursor, (entry) => unseen.delete(dict.key(entry).toString()));
      } while (cursor !== 0);
      expect([...unseen]).toEqual([]);
    }),
    { numRuns: 50 },
  );
});

it('picks each entry about equally often, also in the middle of a resize', () => {
  const { store, dict, apply } = modelled(1);
  apply([true, 0, 770]);
  expect(dict.rehashStep()).toBe(true);
  const counts = new Map();
  for (let i = 0; i < 77_000; i++) {
    const entry = dict.randomEntry(store.random);
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  }
  expect(counts.size).toBe(770);
  expect(Math.max(...counts.values())).toBeLessThan(150);
});

it('gives its table back as it empties', () => {
  const { dict, apply } = modelled(1);
  apply([true, 0, 20_000]);
  apply([false, 0, 20_000]);
  expect(dict.tableBytes).toBeLessThanOrEqual(256);
});

it('gives each key back with the hash that another dict would compute for it', () => {
  const { arena, hasher } = testStore();
  const dict = new Dict(arena, hasher);
  for (let i = 0; i < 100; i++) dict.add(Slice.from(`key${i}`));
  expect.assertions(100);
  dict.forEach((entry, hash) => {
    expect(dict.hashedKey(entry, hash).hash).toBe(hasher.hash(dict.key(entry)));
  });
});
