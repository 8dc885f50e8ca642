import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { globMatches } from '../../../src/util/glob.ts';
import { slotOfKey, slotOfPattern } from '../../../src/util/hashes/hash-slot.ts';

const slotOf = (key) => slotOfKey(Slice.from(key));

it('gives the check value of CRC-16/XMODEM, and the slots that Redis gives', () => {
  expect(['123456789', '', 'foo', 'a', 'b', 'c'].map(slotOf)).toEqual([0x31c3, 0, 12182, 15495, 3300, 7365]);
});

it('hashes only the first tag, and only if it is not empty', () => {
  expect(['x{a}y', '{a}{b}', '}{a}'].map(slotOf)).toEqual([15495, 15495, 15495]);
  expect(slotOf('{{a}}')).toBe(slotOf('{a'));
  expect(['{}{a}', '{a'].map(slotOf)).not.toContain(15495);
});

it('gives a pattern a slot only if every key that fits has that slot', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(text('{}a*'), text('{}ab'), (pattern, filler) => {
      const key = Slice.from(pattern.replaceAll('*', filler));
      expect(globMatches(Slice.from(pattern), key) || key.length === 0).toBe(true);
      expect([undefined, slotOfKey(key)]).toContain(slotOfPattern(Slice.from(pattern)));
    }),
  );
  expect(slotOfPattern(Slice.from('{a}:*'))).toBe(15495);
});
