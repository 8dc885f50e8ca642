import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Arena } from '../../src/structures/arena.ts';
import { DeadlineHeap, EARLIEST, NOT_QUEUED } from '../../src/structures/deadline-heap.ts';

it('gives entries back in the order of their latest deadlines', () => {
  const changes = fc.array(fc.tuple(fc.integer({ min: 1, max: 60 }), fc.option(fc.nat(1000))), { size: 'large' });
  fc.assert(
    fc.property(changes, (list) => {
      const positions = new Map();
      const heap = new DeadlineHeap(new Arena(), (entry, position) => positions.set(entry, position));
      const model = new Map();
      for (const [entry, deadline] of list) {
        if (deadline !== null) heap.set(positions.get(entry) ?? NOT_QUEUED, entry, deadline);
        if (deadline !== null) model.set(entry, deadline);
        else if (model.delete(entry)) heap.remove(positions.get(entry));
      }
      const drained = [];
      for (; heap.size > 0; heap.remove(EARLIEST)) drained.push([heap.earliest, model.get(heap.entryAt(EARLIEST))]);
      expect(drained).toEqual([...model.values()].sort((a, b) => a - b).map((deadline) => [deadline, deadline]));
    }),
  );
});
