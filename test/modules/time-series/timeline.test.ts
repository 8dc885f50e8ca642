import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyTimeline } from '../../../src/modules/time-series/time-series.ts';
import { Timeline } from '../../../src/modules/time-series/timeline.ts';
import { fromBigInt } from '../../../src/modules/time-series/timestamp.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';

const timestamp = fc.oneof(fc.nat(40), fc.nat(1e5), fc.bigInt(0n, 2n ** 63n - 1n).map(fromBigInt));
const value = fc.oneof(fc.nat(3), fc.double());
const step = fc.oneof(
  { arbitrary: fc.record({ timestamp, value }), weight: 6 },
  { arbitrary: fc.record({ value }), weight: 2 },
  { arbitrary: fc.record({ from: timestamp, to: timestamp }), weight: 1 },
);

function samplesOf(timeline) {
  const samples = [];
  timeline.forEach(0, (...sample) => void samples.push(sample));
  return samples;
}

test.each(['compressed', 'uncompressed'])(
  '%s, a timeline holds what a map would, and leaves its copies alone',
  (encoding) => {
    fuzz(
      fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
        const timeline = emptyTimeline(encoding, 48);
        const model = new Map();
        const sorted = () => [...model].sort(([a], [b]) => (a < b ? -1 : 1));
        let copy = [new Timeline(timeline.frozenChunks()), []];
        for (const [i, { timestamp = timeline.head.last, value, from, to }] of steps.entries()) {
          if (i === steps.length >> 1) copy = [new Timeline(timeline.frozenChunks()), sorted()];
          if (value === undefined) {
            const doomed = [...model.keys()].filter((each) => each >= from && each <= to);
            for (const each of doomed) model.delete(each);
            expect(timeline.delete(from, to)).toBe(doomed.length);
          } else {
            if (model.size === 0 || timestamp > timeline.head.last) timeline.append(timestamp, value, 48, 0);
            else timeline.upsert(timestamp, value, 48, () => value);
            model.set(timestamp, value);
          }
        }
        expect([samplesOf(timeline), timeline.count]).toEqual([sorted(), model.size]);
        expect(samplesOf(copy[0])).toEqual(copy[1]);
        expect(timeline.memoryUsage).toBe(new Timeline(timeline.frozenChunks()).memoryUsage);
      }),
      100,
    );
  },
  FUZZ_TIMEOUT,
);

test('a steady reading at a steady pace takes two bits', () => {
  const timeline = emptyTimeline('compressed', 4096);
  for (let i = 0; i < 16_000; i++) timeline.append(1000 * i, 21.5, 4096, 0);
  expect(timeline.chunkCount).toBe(1);
});
