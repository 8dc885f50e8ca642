import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Arena } from '../../src/structures/arena.ts';
import { ABSENT, FIRST, Listpack } from '../../src/structures/listpack.ts';
import { Slice } from '../../src/util/bytes/slice.ts';

const nearPowerOfTwo = fc
  .tuple(fc.constantFrom(7n, 12n, 15n, 23n, 31n, 53n, 63n), fc.constantFrom(-1n, 1n), fc.constantFrom(-1n, 0n, 1n))
  .map(([bits, sign, offset]) => String(sign * 2n ** bits + offset));
const text = fc.oneof(
  nearPowerOfTwo,
  fc.constantFrom('', '0', '-0', '01', '\xff'),
  fc.constantFrom(1, 63, 64, 125, 126, 4095, 4096, 16_378, 16_379).map((length) => 'x'.repeat(length)),
);

it('holds what an array holds, read from either end', () => {
  const edits = fc.array(fc.tuple(fc.constantFrom('insert', 'insert', 'replace', 'remove'), fc.nat(), text), {
    maxLength: 60,
    size: 'max',
  });
  fc.assert(
    fc.property(edits, text, (list, wanted) => {
      const arena = new Arena();
      const pack = new Listpack(arena);
      const model = [];
      for (const [action, pick, value] of list) {
        const index = pick % (model.length + 1);
        if (action !== 'insert' && index === model.length) continue;
        if (action === 'remove') pack.remove(pack.seek(index));
        else pack[action](pack.seek(index), Slice.from(value));
        model.splice(index, action === 'insert' ? 0 : 1, ...(action === 'remove' ? [] : [value]));
      }
      const copy = pack.clone();
      expect(model.map((_, i) => copy.get(copy.next(FIRST, i)).toString())).toEqual(model);
      expect(model.map((_, i) => pack.get(pack.previous(pack.end, model.length - i)).toString())).toEqual(model);
      expect(pack.find(Slice.from(wanted))).toBe(model.includes(wanted) ? pack.seek(model.indexOf(wanted)) : ABSENT);
      pack.dispose();
      copy.dispose();
      expect(arena.usedBytes).toBe(0);
    }),
  );
});

it("has Redis's bytes", () => {
  const pack = new Listpack(new Arena());
  for (const value of ['a', '7', '-1', '5000']) pack.append(Slice.from(value));
  expect(pack.serialized().view().toString('hex')).toBe(
    '130000000400' + '816102' + '0701' + 'dfff02' + 'f1881303' + 'ff',
  );
});
