import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HyperLogLog } from '../../src/structures/hyperloglog.ts';
import { denseHistogram, Ranks, REGISTERS } from '../../src/structures/hyperloglog-dense.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { xxh3 } from '../../src/util/hashes/xxh3.ts';
import { ReplyError } from '../../src/util/reply-error.ts';

const ranksOf = (log) => Buffer.from(log.ranks().bytes);

test('each register keeps its highest rank, sparse or dense', () => {
  const register = fc.oneof(fc.nat(12), fc.nat(REGISTERS - 1));
  const rank = fc.oneof({ arbitrary: fc.integer({ min: 1, max: 3 }), weight: 20 }, fc.integer({ min: 1, max: 51 }));
  const raises = fc.array(fc.tuple(register, rank), { maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(raises, fc.nat(200), (raises, maxSparseBytes) => {
      const log = HyperLogLog.empty();
      const model = Buffer.alloc(REGISTERS);
      for (const [register, rank] of raises) {
        expect(log.raise(register, rank, maxSparseBytes)).toBe(rank > model[register]);
        model[register] = Math.max(model[register], rank);
      }
      const count = log.recount();
      expect(ranksOf(log).equals(model)).toBe(true);
      log.makeDense();
      expect(ranksOf(log).equals(model)).toBe(true);
      expect(log.recount()).toBe(count);
    }),
  );
});

test.each([
  [1000, 1003, 0xf96c2da2285144d8n],
  [100000, 99652, 0x1ed618228b0c4c73n],
])('%i elements give the count and the bytes that they give in Redis', (size, count, digest) => {
  const log = HyperLogLog.empty();
  for (let i = 0; i < size; i++) log.add(Slice.from(`element ${i}`), 3000);
  expect(log.recount()).toBe(count);
  expect(xxh3(log.bytes)).toBe(digest);
});

test('forged runs get an error reply at worst, and the bytes around them are left alone', () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(REGISTERS - 1), (runs, register) => {
      const stored = Buffer.concat([HyperLogLog.empty().bytes.sub(0, 16).view(), runs, Buffer.from('next')]);
      const log = new HyperLogLog(Slice.of(stored).sub(0, stored.length - 4));
      try {
        log.raise(register, 2, 3000);
        log.recount();
      } catch (error) {
        expect(error).toBeInstanceOf(ReplyError);
      }
      expect(stored.subarray(-4).toString()).toBe('next');
    }),
  );
});

test('a union of dense forms is the maximum of each register, and is counted and stored whole', () => {
  const pattern = fc.array(fc.nat(63), { minLength: 1, maxLength: 13 });
  fc.assert(
    fc.property(fc.array(pattern, { minLength: 1, maxLength: 3 }), (patterns) => {
      const [union, model, histogram] = [new Ranks(), Buffer.alloc(REGISTERS), new Uint32Array(64)];
      const logs = patterns.map((ranks) => {
        const log = HyperLogLog.empty();
        log.makeDense();
        for (let i = 0; i < REGISTERS; i++) {
          log.raise(i, ranks[i % ranks.length], 0);
          model[i] = Math.max(model[i], ranks[i % ranks.length]);
        }
        log.mergeInto(union);
        return log;
      });
      for (const rank of model) histogram[rank]++;
      logs[0].raiseAll(union, 0);
      expect(ranksOf(logs[0]).equals(model)).toBe(true);
      expect(union.histogram()).toEqual(histogram);
      expect(denseHistogram(logs[0].bytes.sub(16))).toEqual(histogram);
    }),
    { numRuns: 20 },
  );
});
