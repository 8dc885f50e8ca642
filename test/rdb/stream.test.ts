import { expect, test } from 'vitest';
import { RdbError, RdbType } from '../../src/rdb/format.ts';
import { isBadInput } from '../../src/rdb/payload.ts';
import { RdbReader } from '../../src/rdb/reader.ts';
import { readStream, streamType, writeStream } from '../../src/rdb/stream.ts';
import { RdbWriter } from '../../src/rdb/writer.ts';
import { Stream } from '../../src/store/values/stream.ts';
import { MIN_ID, StreamId } from '../../src/structures/stream-id.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { liveBytes, testStore } from '../support/store.ts';

/** Redis 8.8's DUMP of a stream with a deleted entry, a pending one, a released one and an idempotency record. */
const DUMP = [
  '1b021000000000000000010000000000000001404444000000180002010101010181610200010201000100010101040103010101dfff0202',
  '0104010001f4ff8fcd792f08000009dfff020201816202030181630204010801ff100000082f79cd900000000000000000011c1c0000000a',
  '00010100010101816102000102010001000105010401ff03810000082f79cd9000010101020004010167810000082f79cd90000003020000',
  '00000000000100000000000000010500000000000000030000082f79cd900000000000000000000000000000000000817fffffffffffffff',
  '010163fce782cea2010000fce782cea20100000100000000000000010000000000000001010000082f79cd90000000000000000000406440',
  '64010170010169810000082f79cd90000101000e004a1c961250e34f66',
].join('');
const FROM_REDIS = Buffer.from(DUMP, 'hex').subarray(1, -10);

const read = (bytes, store, type: number = RdbType.stream5) => readStream(new RdbReader(Slice.of(bytes)), type, store);

function written(write) {
  const chunks = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), false);
  write(writer);
  writer.flush();
  return Buffer.concat(chunks);
}

const bytesOf = (stream) => written((writer) => writeStream(writer, stream, streamType(stream)));

test("Redis's own bytes are read whole, and written back the same", () => {
  const stream = read(FROM_REDIS, testStore());
  expect([...stream.log.range()].map(({ id }) => `${id}`)).toEqual(['1-1', '9000000000000-0', '9000000000000-1']);
  expect([...stream.groups.get('g').longestWaiting()]).toMatchObject([
    { owner: undefined, deliveries: 2n ** 63n - 1n },
    { owner: { name: 'c' }, deliveredAt: 5, deliveries: 3 },
  ]);
  expect(`${stream.idempotency.find('p', 'i')}`).toBe('9000000000000-1');
  expect([...bytesOf(stream)]).toEqual([...FROM_REDIS]);
});

test('the newest type is used only for what the common one cannot hold', () => {
  const stream = new Stream(testStore());
  const group = stream.addGroup('g', MIN_ID, undefined);
  const id = new StreamId(1, 0);
  group.assign(id, undefined, 0, 1);
  expect(streamType(stream)).toBe(RdbType.stream5);
  group.assign(id, group.addConsumer('c', 0), 0, 1);
  expect(streamType(stream)).toBe(RdbType.stream3);
  stream.editIdempotency().configure(5, 5);
  expect(streamType(stream)).toBe(RdbType.stream5);
});

test.each([
  { type: RdbType.stream1, history: [], entriesRead: [], times: [7], idempotency: [] },
  { type: RdbType.stream2, history: [0, 0, 0, 0, 0], entriesRead: [0], times: [7], idempotency: [] },
  { type: RdbType.stream3, history: [0, 0, 0, 0, 0], entriesRead: [0], times: [7, 7], idempotency: [] },
  { type: RdbType.stream4, history: [0, 0, 0, 0, 0], entriesRead: [0], times: [7, 7], idempotency: [9, 9, 0, 0, 0] },
])(
  'type $type is read to its end, and what it lacks is filled in',
  ({ type, history, entriesRead, times, idempotency }) => {
    const bytes = written((writer) => {
      const lengths = (...values) => values.map((value) => writer.length(value));
      lengths(0, 0, 4, 2, ...history, 1);
      writer.string(Slice.from('g'));
      lengths(4, 2, ...entriesRead, 0, 1);
      writer.string(Slice.from('c'));
      for (const time of times) writer.int64(time);
      lengths(0, ...idempotency);
    });
    const reader = new RdbReader(Slice.of(bytes));
    const group = readStream(reader, type, testStore()).groups.get('g');
    expect([reader.remaining, `${group.lastId}`, group.entriesRead]).toEqual([0, '4-2', 0]);
    expect(group.consumers.get('c')).toMatchObject({ seenAt: 7, activeAt: 7 });
  },
);

test('a block that trimming has emptied is left out, since Redis would refuse it', () => {
  const store = testStore();
  const stream = new Stream(store);
  for (const ms of [1, 2]) stream.append(new StreamId(ms, 0), [Slice.from('f'), Slice.from('v')]);
  stream.delete(new StreamId(2, 0));
  stream.trim({ threshold: new StreamId(2, 0), isApproximate: false, limit: Infinity }, 'KEEPREF');
  expect([stream.log.blockCount, read(bytesOf(stream), store, RdbType.stream3).log.blockCount]).toEqual([1, 0]);
});

test('a last id below an entry is refused', () => {
  const store = testStore();
  const stream = read(FROM_REDIS, store);
  stream.setHistory(new StreamId(1, 1), 4, MIN_ID);
  expect(() => read(bytesOf(stream), store)).toThrow(RdbError);
});

test('damage to any byte is refused or leaves a sound stream, and nothing leaks', () => {
  const store = testStore();
  const before = liveBytes(store);
  const tryReading = (bytes) => {
    try {
      return read(bytes, store);
    } catch (error) {
      if (!isBadInput(error)) throw error;
    }
  };
  for (const [at, original] of FROM_REDIS.entries()) {
    expect(tryReading(FROM_REDIS.subarray(0, at))).toBeUndefined();
    for (const byte of [0, 1, 2, 0x7f, 0x81, 0xff, original + 1, original - 1]) {
      const stream = tryReading(Buffer.from(FROM_REDIS).fill(byte, at, at + 1));
      if (stream === undefined) continue;
      const ids = [...stream.log.range()].map(({ id }) => id);
      expect([...stream.log.reverseRange()].map(({ id }) => id).reverse()).toEqual(ids);
      expect(ids.filter((id) => stream.log.find(id))).toHaveLength(stream.length);
      stream.dispose();
    }
  }
  expect(liveBytes(store)).toBe(before);
});
