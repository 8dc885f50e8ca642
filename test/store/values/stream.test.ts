import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Stream } from '../../../src/store/values/stream.ts';
import { isStreamBlock } from '../../../src/structures/stream-block.ts';
import { MIN_ID, StreamId } from '../../../src/structures/stream-id.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../../support/store.ts';

const idAt = (n) => new StreamId(n >> 2, n & 3);
const point = fc.nat(120);
const word = fc.constantFrom('f', 'f', 'g', '', '7', '-70000', '9223372036854775807', 'x'.repeat(70));
const words = fc.array(fc.tuple(word, word), { minLength: 1, maxLength: 3 }).map((pairs) => pairs.flat());

function contents(entries) {
  return [...entries].map((entry) => {
    const found = [];
    entry.forEachField((field, value) => found.push(String(field), String(value)));
    return [entry.id, found];
  });
}

test('entries behave as a sorted array, whatever the size of the blocks', () => {
  const step = fc.oneof(
    { weight: 6, arbitrary: fc.record({ add: words, gap: fc.integer({ min: 1, max: 5 }) }) },
    { weight: 2, arbitrary: fc.record({ remove: point }) },
    fc.record({ trim: point, isById: fc.boolean(), isApproximate: fc.boolean() }),
    fc.record({ rewind: fc.constant(true) }),
  );
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), fc.nat(6), point, point, (steps, maxEntries, from, to) => {
      const store = testStore({ 'stream-node-max-entries': maxEntries });
      const before = liveBytes(store);
      const stream = new Stream(store);
      let model = [];
      let last = 0;
      for (const { add, gap, remove, trim, isById, isApproximate, rewind } of steps) {
        if (add) {
          last += gap;
          stream.append(idAt(last), add.map(Slice.from));
          model.push({ at: last, add });
        } else if (rewind) {
          last = model.at(-1)?.at ?? 0;
          stream.setHistory(idAt(last), stream.entriesAdded, MIN_ID);
        } else if (remove !== undefined) {
          expect(stream.delete(idAt(remove))).toBe(model.some(({ at }) => at === remove));
          model = model.filter(({ at }) => at !== remove);
        } else {
          const due = isById ? model.filter(({ at }) => at < trim).length : Math.max(model.length - (trim >> 3), 0);
          const threshold = isById ? idAt(trim) : trim >> 3;
          const removed = stream.trim({ threshold, isApproximate, limit: Infinity }, 'KEEPREF');
          expect(isApproximate ? Math.max(removed, due) : removed).toBe(due);
          model = model.slice(removed);
        }
        expect([stream.length, stream.firstId]).toEqual([model.length, idAt(model[0]?.at ?? 0)]);
      }
      const copy = stream.clone();
      stream.dispose();
      const between = (low, high) =>
        model.filter(({ at }) => at >= low && at <= high).map(({ at, add }) => [idAt(at), add]);
      expect(contents(copy.log.range())).toEqual(between(0, Infinity));
      expect(contents(copy.log.range(idAt(from), idAt(to)))).toEqual(between(from, to));
      expect(contents(copy.log.reverseRange(idAt(from), idAt(to)))).toEqual(between(from, to).reverse());
      for (const { baseId, pack } of copy.log.blocks()) expect(isStreamBlock(baseId, pack)).toBe(true);
      copy.dispose();
      expect(liveBytes(store)).toBe(before);
    }),
  );
});

test('a group keeps its pending entries by id, by consumer and by how long they have waited', () => {
  const step = fc.record({
    action: fc.constantFrom('give', 'give', 'give', 'release', 'acknowledge', 'dismiss', 'look'),
    at: fc.nat(12),
    name: fc.constantFrom('a', 'b'),
    time: fc.nat(3),
  });
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const store = testStore();
      const stream = new Stream(store);
      const bare = stream.memoryUsage;
      const group = stream.addGroup('g', MIN_ID, undefined);
      let model = [];
      for (const { action, at, name, time } of steps) {
        const consumer = group.consumers.get(name) ?? group.addConsumer(name, 0);
        if (action === 'look') group.longestWaiting();
        else model = model.filter((entry) => (action === 'dismiss' ? entry.name !== name : entry.at !== at));
        if (action === 'dismiss') group.removeConsumer(consumer);
        if (action === 'acknowledge') group.acknowledge(idAt(at));
        if (action === 'give') model.push({ at, name, time }) && group.assign(idAt(at), consumer, time, 1);
        if (action === 'release') model.push({ at, time: -1 }) && group.assign(idAt(at), undefined, 0, 1);
      }
      const ids = (entries, field) => entries.toSorted((a, b) => a[field] - b[field]).map(({ at }) => idAt(at));
      for (const each of [group, stream.clone().groups.get('g')]) {
        expect(each.pending.keysArray()).toEqual(ids(model, 'at'));
        expect([...each.longestWaiting()].map(({ id }) => id)).toEqual(ids(model, 'time'));
        expect(each.releasedCount).toBe(model.filter(({ name }) => name === undefined).length);
        for (const { name, pending } of each.consumers.values()) {
          expect(pending.keysArray()).toEqual(
            ids(
              model.filter((entry) => entry.name === name),
              'at',
            ),
          );
        }
      }
      stream.removeGroup('g');
      expect(stream.memoryUsage).toBe(bare);
    }),
  );
});

test('idempotency records lapse with time, and give their memory back', () => {
  const store = testStore({ 'stream-idmp-maxsize': 2 });
  const stream = new Stream(store);
  const bare = stream.memoryUsage;
  const idempotency = stream.editIdempotency();
  for (const [index, label] of ['a', 'b', 'c'].entries())
    idempotency.record('p', label, new StreamId(index * 10_000, 0));
  const kept = () => ['a', 'b', 'c'].filter((label) => idempotency.find('p', label));
  expect(kept()).toEqual(['b', 'c']);
  idempotency.sweep(115_000);
  expect(kept()).toEqual(['c']);
  idempotency.sweep(125_000);
  expect([idempotency.producers.size, stream.memoryUsage]).toEqual([0, bare]);
});

test('a long stream is freed in steps', () => {
  const store = testStore({ 'stream-node-max-entries': 1 });
  const before = liveBytes(store);
  const stream = new Stream(store);
  for (let n = 1; n <= 3000; n++) stream.append(idAt(n), [Slice.from('f'), Slice.from('v')]);
  stream.dispose();
  expect(store.arena.deferredCount).toBe(1);
  expect(liveBytes(store)).toBe(before);
});
