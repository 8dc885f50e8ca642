import fc from 'fast-check';
import { expect, it } from 'vitest';
import { copyBytes, Slice, widen } from '../../../src/util/bytes/slice.ts';

/** Some bytes at an odd place in a larger buffer. */
const placed = (bytes, offset) => {
  const buffer = Buffer.alloc(bytes.length + offset + 9, 0xee).subarray(1);
  buffer.set(bytes, offset);
  return new Slice(widen(buffer), offset, offset + bytes.length);
};
/** Eight of the second kind often spell a NaN or a zero, which a double need not carry or compare exactly. */
const bytes = fc.oneof(
  fc.uint8Array({ maxLength: 220, size: 'max' }),
  fc.array(fc.constantFrom(0, 1, 0x7f, 0x80, 0xf0, 0xf7, 0xff), { maxLength: 220, size: 'max' }),
);
const place = fc.nat(7);

it('copies just the bytes asked for, whatever their length and alignment', () => {
  fc.assert(
    fc.property(bytes, place, place, (content, from, to) => {
      const source = placed(content, from);
      const target = placed(new Uint8Array(content.length), to);
      copyBytes(source.buffer, source.start, source.end, target.buffer, target.start);
      expect([...target.buffer]).toEqual([...placed(content, to).buffer]);
    }),
  );
});

it('notices a difference in any one byte', () => {
  fc.assert(
    fc.property(bytes, place, place, (content, here, there) => {
      const [a, b] = [placed(content, here), placed(content, there)];
      expect(a.equals(b)).toBe(true);
      for (let i = b.start; i < b.end; i++) {
        b.buffer[i] ^= 1;
        expect(a.equals(b)).toBe(false);
        b.buffer[i] ^= 1;
      }
    }),
  );
});

it('gives each copy bytes of its own, however many share a buffer', () => {
  const texts = Array.from({ length: 3000 }, (_, i) => String(i).repeat(i % 500 === 0 ? 2000 : i % 7));
  const copies = texts.map((text) => Slice.from(text).copy());
  expect(copies.map(String)).toEqual(texts);
});

it('gives the right string for short names that come again, or differ in one byte', () => {
  const names = fc.array(fc.uint8Array({ maxLength: 18, min: 0x7e, max: 0x81 }), { minLength: 600 });
  fc.assert(
    fc.property(names, (contents) => {
      const buffers = contents.map((content) => Buffer.from(content));
      expect(buffers.map((buffer) => Slice.of(buffer).toString())).toEqual(buffers.map((each) => each.latin1Slice()));
    }),
    { numRuns: 5 },
  );
});
