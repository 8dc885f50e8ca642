import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BIT_OPERATIONS, combine } from '../../src/structures/bitmap-algebra.ts';
import { Slice } from '../../src/util/bytes/slice.ts';

const union = (bytes) => bytes.reduce((a, b) => a | b, 0);
const PLAIN = {
  AND: (bytes) => bytes.reduce((a, b) => a & b),
  OR: union,
  XOR: (bytes) => bytes.reduce((a, b) => a ^ b),
  NOT: ([first]) => ~first,
  DIFF: ([first, ...others]) => first & ~union(others),
  DIFF1: ([first, ...others]) => ~first & union(others),
  ANDOR: ([first, ...others]) => first & union(others),
  ONE: (bytes) => union(bytes.map((byte, i) => byte & ~union(bytes.toSpliced(i, 1)))),
};

const source = fc
  .tuple(fc.oneof(fc.nat(40), fc.nat(40_000)), fc.uint8Array({ minLength: 1 }))
  .map(([length, pattern]) => Slice.of(Buffer.alloc(length + 1, pattern)).sub(1));

test.each(BIT_OPERATIONS)('%s gives what it gives a byte at a time', (operation) => {
  const count = operation === 'NOT' ? { minLength: 1, maxLength: 1 } : { minLength: 2, maxLength: 4 };
  fc.assert(
    fc.property(fc.array(source, count), (sources) => {
      const result = Buffer.alloc(Math.max(...sources.map(({ length }) => length)), 0xaa);
      combine(operation, sources, Slice.of(result));
      const plain = result.map((_, i) => PLAIN[operation](sources.map((each) => (i < each.length ? each.at(i) : 0))));
      expect(result.equals(plain)).toBe(true);
    }),
    { numRuns: 15 },
  );
});
