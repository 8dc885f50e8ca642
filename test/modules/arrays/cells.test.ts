import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CELL_BYTES, integerTotals, writeCell } from '../../../src/modules/arrays/cells.ts';
import { Arena } from '../../../src/structures/arena.ts';
import { Slice, widen } from '../../../src/util/bytes/slice.ts';
import { parseInt64 } from '../../../src/util/numbers/int64.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';

const element = fc.oneof(
  { arbitrary: fc.stringMatching(/^-?[1-9]\d{0,5}$|^[1-9]\d{6}$|^0$/), weight: 12 },
  fc.constant(undefined),
  fc.stringMatching(/^[-+./0-9:?@\xb1\xff ]{0,8}$/),
);

test('the totals of short integers are those of a plain loop', { timeout: FUZZ_TIMEOUT }, () => {
  const arena = new Arena();
  fuzz(
    fc.property(fc.array(element, { maxLength: 5 }), fc.nat(255), (texts, leftover) => {
      const cells = widen(Buffer.alloc(texts.length * CELL_BYTES, leftover));
      for (const [i, text] of texts.entries()) {
        if (text === undefined) cells[(i + 1) * CELL_BYTES - 1] = 0;
        else writeCell(arena, cells, i * CELL_BYTES, Slice.from(text));
      }
      const numbers = texts
        .filter((text) => text !== undefined)
        .map((text) => (text.length < CELL_BYTES ? parseInt64(Slice.from(text)) : undefined));
      const plain = () => ({
        SUM: numbers.reduce((a, b) => a + b),
        MIN: Math.min(...numbers),
        MAX: Math.max(...numbers),
        AND: numbers.reduce((a, b) => a & b),
        OR: numbers.reduce((a, b) => a | b),
        XOR: numbers.reduce((a, b) => a ^ b),
      });
      const isPlain = numbers.length > 0 && !numbers.includes(undefined);
      expect(integerTotals(cells, 0, cells.length)).toEqual(isPlain ? plain() : undefined);
    }),
    2000,
  );
});
