import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CountMinSketch } from '../../../src/modules/bloom/count-min-sketch/count-min-sketch.ts';
import { CuckooFilter } from '../../../src/modules/bloom/cuckoo-filter/cuckoo-filter.ts';
import { decodeDumpHeader, encodeDumpHeader } from '../../../src/modules/bloom/cuckoo-filter/rdb.ts';
import { TDigest } from '../../../src/modules/bloom/t-digest/t-digest.ts';
import { TopK } from '../../../src/modules/bloom/top-k/top-k.ts';
import { RdbError, RdbType } from '../../../src/rdb/format.ts';
import { OUT_OF_INPUT, RdbReader } from '../../../src/rdb/reader.ts';
import { beginValue, dumpValue } from '../../../src/rdb/values.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { liveBytes, testStore } from '../../support/store.ts';
import { commandLine } from './support.ts';

const ITEM = Slice.from('x');

// Each `dump` is what RedisBloom gave for DUMP after the commands, with `rdbcompression no`.
const SAMPLES = [
  {
    type: CuckooFilter,
    commands: ['CF.RESERVE k 4 EXPANSION 2', 'CF.INSERT k ITEMS a b c d e f g'],
    dump: 'B4EwFuWiiYIUBAICAgICBwIAAgICFAICAgIFBMsAxBACBAUIAAAGvKkAHAAADgC70hNSkR6gZw==',
    question: 'CF.MEXISTS k a g absent',
    answer: [1, 1, 0],
    use: (filter) => filter.insert(ITEM) && filter.delete(ITEM) && filter.compact(),
  },
  {
    type: CountMinSketch,
    commands: ['CMS.INITBYDIM k 4 2', 'CMS.INCRBY k apple 3 b 300'],
    dump: 'B4EIxKT5Ng8QAAIEAgICQS8FIC8BAAAAAAAAAAAAAAAAAAAAAAAALAEAAAAAAAADAAAAAA4ATtqJRIdkpJE=',
    question: 'CMS.QUERY k apple b',
    answer: [3, 300],
    use: (sketch) => sketch.increase(ITEM, 1),
  },
  {
    type: TopK,
    commands: ['TOPK.RESERVE k 3 4 2 0.9', 'TOPK.INCRBY k apple 3 b 7'],
    dump:
      'B4FOikr5Ng8QAAIDAgQCAgTNzMzMzMzsPwVAQJft3yoEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACX7d8qBwAAAAAAAAAA' +
      'AAAAtpmzJAMAAAAFQEgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAC2mbMkBQAAAAiHgzNBfwAAAwAAAAAAAACX7d8qAQAAABCHgzNBfwAABwAA' +
      'AAAAAAAFAQAFBmFwcGxlAAUCYgAADgAnLs9a+um+oQ==',
    question: 'TOPK.LIST k WITHCOUNT',
    answer: ['b', 7, 'apple', 3],
    use: (topK) => topK.increase(ITEM, 50),
  },
  {
    type: TDigest,
    commands: ['TDIGEST.CREATE k', 'TDIGEST.ADD k 3 1 4.5 2'],
    dump:
      'B4FMMhL5Ng8QAAQAAAAAAABZQAQAAAAAAADwPwQAAAAAAAASQAJCYgIEAgACAQQAAAAAAAAQQAQAAAAAAAAAAAQAAAAAAADwPwQAAAAAAAAA' +
      'QAQAAAAAAAAIQAQAAAAAAAASQAQAAAAAAADwPwQAAAAAAADwPwQAAAAAAADwPwQAAAAAAADwPwAOAJbRVcOsgl3c',
    question: 'TDIGEST.QUANTILE k 0 0.5 1',
    answer: ['1', '3', '4.5'],
    use: (digest) => digest.add([1]),
  },
].map((sample) => ({ ...sample, name: sample.type.typeName, dump: Buffer.from(sample.dump, 'base64') }));

const LONE_OBSERVATION =
  'B4FMMhL5Ng8QAAQAAAAAAABZQAQAAAAAAAAcQAQAAAAAAAAcQAJCYgIAAgECAAQAAAAAAAAAAAQAAAAAAADwPwAOABM8DTG/iY9t';

const body = (dump) => dump.subarray(1, -10);
const read = (bytes, store) => beginValue(new RdbReader(Slice.of(bytes)), RdbType.module, 14, store);
const damaged = (bytes) =>
  fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 }).map((edits) => {
    const copy = Buffer.from(bytes);
    for (const [at, byte] of edits) copy[at] = byte;
    return copy;
  });

describe.each(SAMPLES)('$name', ({ type, dump, question, answer, use }) => {
  test('opens as RedisBloom saved it, and survives a save of its own', async () => {
    const { server, run } = await commandLine();
    await run('RESTORE k 0', dump);
    expect(await run(question)).toEqual(answer);
    await run('RESTORE k 0', await server.callBuffer('DUMP', 'k'), 'REPLACE');
    expect(await run(question)).toEqual(answer);
    await expect(run('COPY k other')).rejects.toThrow('ERR not supported for this module key');
  });

  test('comes back from its plain form and from a clone, which share nothing with it', () => {
    const store = testStore();
    const value = read(body(dump), store);
    const plain = value.toPlain();
    const copies = [type.fromPlain(store, plain), value.clone()];
    use(value);
    expect(value.toPlain()).not.toEqual(plain);
    expect(copies.map((copy) => copy.toPlain())).toEqual([plain, plain]);
    expect(() => type.fromPlain(store, {})).toThrow(TypeError);
    for (const each of [value, ...copies]) each.dispose();
    expect(liveBytes(store)).toBe(0);
  });

  test('when damaged is refused, or can be used and saved again, and leaks nothing', { timeout: FUZZ_TIMEOUT }, () => {
    const store = testStore();
    fuzz(
      fc.property(damaged(body(dump)), (bytes) => {
        let value: ReturnType<typeof read>;
        try {
          value = read(bytes, store);
        } catch (error) {
          if (error !== OUT_OF_INPUT && !(error instanceof RdbError)) throw error;
        }
        if (value !== undefined) {
          use(value);
          read(body(dumpValue(value, true)), store).dispose();
          value.dispose();
        }
        expect(liveBytes(store)).toBe(0);
      }),
    );
  });
});

// RedisBloom writes pointers into a Top-K's dump.
test.each(SAMPLES.filter(({ type }) => type !== TopK))("$name has RedisBloom's bytes", async ({ commands, dump }) => {
  const { server, run } = await commandLine({ config: { rdbcompression: 'no' } });
  for (const line of commands) await run(line);
  expect(body(await server.callBuffer('DUMP', 'k'))).toEqual(body(dump));
});

test('the observation that RedisBloom leaves out of a t-digest of one is recovered', async () => {
  const { run } = await commandLine();
  await run('RESTORE k 0', Buffer.from(LONE_OBSERVATION, 'base64'));
  expect(await run('TDIGEST.QUANTILE k 0.5')).toEqual(['7']);
});

test("a cuckoo filter's damaged header is refused, or gives a filter that works", { timeout: FUZZ_TIMEOUT }, () => {
  const header = encodeDumpHeader(read(body(SAMPLES[0].dump), testStore()).cuckoo).view();
  fuzz(
    fc.property(damaged(header), (bytes) => {
      const cuckoo = decodeDumpHeader(Slice.of(bytes));
      return cuckoo === undefined || (cuckoo.insert(ITEM) === 'added' && cuckoo.has(ITEM));
    }),
  );
});
