import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cover, distance, distanceWithin } from '../../src/structures/geo-search.ts';
import { decode, encode, toText } from '../../src/structures/geohash.ts';

const between = (max) => fc.integer({ min: -1e6, max: 1e6 }).map((n) => (n / 1e6) * max);
const point = fc.record({ longitude: between(179.999), latitude: between(80) });

test("Palermo has Redis's hash, position and text", () => {
  const hash = encode({ longitude: 13.361389, latitude: 38.115556 });
  expect(hash).toBe(3479099956230698);
  expect(decode(hash)).toEqual({ longitude: 13.361389338970184, latitude: 38.1155563954963 });
  expect(toText(decode(hash))).toBe('sqc8b49rny0');
});

test('a hash keeps a point to within half a metre', () => {
  fc.assert(
    fc.property(point, (original) => {
      const kept = decode(encode(original));
      expect(distance(original, kept)).toBeLessThan(0.5);
      expect(encode(kept)).toBe(encode(original));
    }),
  );
});

test('a point in an area is in exactly one range of its cover, across the date line too', () => {
  fc.assert(
    fc.property(point, fc.nat(5), between(1), between(1), fc.boolean(), (centre, digits, east, north, isBox) => {
      const metres = 3 * 10 ** digits;
      const radius = isBox ? metres * Math.SQRT2 : metres;
      const area = { centre, shape: isBox ? 'box' : 'circle', halfWidth: metres, halfHeight: metres, radius };
      const reach = metres / 111_000;
      const longitude = centre.longitude + (east * reach) / Math.cos((centre.latitude * Math.PI) / 180);
      const hash = encode({ longitude: ((longitude + 540) % 360) - 180, latitude: centre.latitude + north * reach });
      fc.pre(distanceWithin(area, decode(hash)) !== undefined);
      expect(cover(area).filter(({ first, end }) => hash >= first && hash < end)).toHaveLength(1);
    }),
    { numRuns: 2000 },
  );
});
