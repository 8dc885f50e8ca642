import fc from 'fast-check';
import { expect, it } from 'vitest';
import { copyBytes, Slice, widen } from '../../../src/util/bytes/slice.ts';

/** Some bytes at an odd place in a larger buffer, which may or may not be widened. */
const placed = (bytes, offset, isWide) => {
  const buffer = Buffer.alloc(bytes.length + offset + 9, 0xee).subarray(1);
  buffer.set(bytes, offset);
  return new Slice(isWide ? widen(buffer) : buffer, offset, offset + bytes.length);
};
/** Eight of the second kind often spell a NaN or a zero, which a double need not carry or compare exactly. */
const bytes = fc.oneof(
  fc.uint8Array({ maxLength: 220, size: 'max' }),
  fc.array(fc.constantFrom(0, 1, 0x7f, 0x80, 0xf0, 0xf7, 0xff), { maxLength: 220, size: 'max' }),
);
const place = fc.tuple(fc.nat(7), fc.boolean());

it('copies just the bytes asked for, whatever their length and alignment', () => {
  fc.assert(
    fc.property(bytes, place, place, (content, from, to) => {
      const source = placed(content, ...from);
      const target = placed(new Uint8Array(content.length), ...to);
      copyBytes(source.buffer, source.start, source.end, target.buffer, target.start);
      expect([...target.buffer]).toEqual([...placed(content, ...to).buffer]);
    }),
  );
});

it('notices a difference in any one byte', () => {
  fc.assert(
    fc.property(bytes, place, place, (content, here, there) => {
      const [a, b] = [placed(content, ...here), placed(content, ...there)];
      expect(a.equals(b)).toBe(true);
      for (let i = b.start; i < b.end; i++) {
        b.buffer[i] ^= 1;
        expect(a.equals(b)).toBe(false);
        b.buffer[i] ^= 1;
      }
    }),
  );
});
