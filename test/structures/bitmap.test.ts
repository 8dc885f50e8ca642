import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countBits, findBit, readField, writeField } from '../../src/structures/bitmap.ts';
import { Slice } from '../../src/util/bytes/slice.ts';

const stretch = fc.tuple(
  fc.oneof(fc.constantFrom(0, 0xff), fc.nat(0xff)),
  fc.oneof({ arbitrary: fc.integer({ min: 1, max: 9 }), weight: 30 }, fc.integer({ min: 8000, max: 17_000 })),
);
const bitmap = fc
  .array(stretch, { minLength: 9 })
  .map((stretches) => Slice.of(Buffer.from(stretches.flatMap(([byte, length]) => Array(length).fill(byte)))).sub(1));
const digitsOf = (bytes) => Array.from(bytes.view(), (byte) => byte.toString(2).padStart(8, '0')).join('');

test('counting and searching agree with a string of binary digits', () => {
  fc.assert(
    fc.property(bitmap, fc.nat(), fc.nat(), fc.nat(1), (bytes, a, b, bit) => {
      const [from, to] = [a, b].map((offset) => offset % (bytes.length * 8 + 1)).sort((x, y) => x - y);
      const digits = digitsOf(bytes).slice(0, to);
      expect(countBits(bytes, from, to)).toBe(digits.slice(from).replaceAll('0', '').length);
      expect(findBit(bytes, bit, from, to)).toBe(digits.indexOf(String(bit), from));
    }),
  );
});

test('counting agrees with the plain loop on long runs of random bytes', () => {
  const bytes = fc.tuple(fc.nat(40_000), fc.uint8Array({ minLength: 61, maxLength: 67 }));
  fc.assert(
    fc.property(bytes, ([length, pattern]) => {
      const slice = Slice.of(Buffer.alloc(length + 1, pattern)).sub(1);
      expect(countBits(slice, 0, length * 8)).toBe(digitsOf(slice).replaceAll('0', '').length);
    }),
    { numRuns: 20 },
  );
});

test('writing a field changes its own bits and no others', () => {
  fc.assert(
    fc.property(bitmap, fc.nat(), fc.integer({ min: 1, max: 64 }), fc.bigInt(), (bytes, place, width, value) => {
      const before = digitsOf(bytes);
      const offset = place % (before.length - width + 1);
      const field = BigInt.asUintN(width, value);
      writeField(bytes, offset, width, value);
      expect(readField(bytes, offset, width)).toBe(field);
      expect(digitsOf(bytes)).toBe(
        before.slice(0, offset) + field.toString(2).padStart(width, '0') + before.slice(offset + width),
      );
    }),
  );
});
