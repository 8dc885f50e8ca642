import fc from 'fast-check';
import { expect, test } from 'vitest';
import { discard, PIECE_BYTES, Spool } from '../../../src/features/net/spool.ts';

test('bytes come out in their order, however adding and taking alternate', () => {
  const step = fc.oneof(fc.constant('take'), fc.integer({ min: 1, max: 1.5 * PIECE_BYTES }));
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const spool = new Spool();
      const [added, taken] = [[], []];
      const take = () => {
        const piece = spool.shift();
        expect(piece.length).toBeLessThanOrEqual(PIECE_BYTES);
        taken.push(Buffer.from(piece));
        discard(piece);
      };
      for (const [i, size] of steps.entries()) {
        if (size !== 'take') {
          added.push(Buffer.alloc(size, i));
          spool[size > PIECE_BYTES ? 'adopt' : 'append'](added.at(-1));
        } else if (spool.length > 0) take();
      }
      while (spool.length > 0) take();
      expect(Buffer.concat(taken).equals(Buffer.concat(added))).toBe(true);
    }),
    { numRuns: 30 },
  );
});

test('a discarded piece gives its memory back at once', () => {
  const spool = new Spool();
  spool.append(Buffer.from('reply'));
  const piece = spool.shift();
  discard(piece);
  expect(piece.buffer.byteLength).toBe(0);
});
