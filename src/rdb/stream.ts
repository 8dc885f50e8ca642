/**
 * Streams in RDB. Each type adds to the one before it:
 *
 *     stream1   blocks, length, last id; groups with their pending entries and consumers
 *     stream2   the first id and the counters behind a group's lag
 *     stream3   when each consumer was last given something
 *     stream4   the idempotency records
 *     stream5   each group's released entries, in the order of their release
 */
import type { Resources, View } from '../store/value.ts';
import { Stream } from '../store/values/stream.ts';
import { BTree } from '../structures/btree.ts';
import { Listpack } from '../structures/listpack.ts';
import { isStreamBlock, StreamBlock } from '../structures/stream-block.ts';
import {
  type Consumer,
  type ConsumerGroup,
  compareWaiting,
  type GroupView,
  inNameOrder,
  type PendingView,
} from '../structures/stream-group.ts';
import { difference, MIN_ID, narrow, offsetBy, StreamId } from '../structures/stream-id.ts';
import {
  type IdempotencyRecords,
  type IdempotencyView,
  MAX_IDMP_DURATION,
  MAX_IDMP_SIZE,
} from '../structures/stream-idempotency.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { check, RdbType } from './format.ts';
import { checkedListpack } from './listpacks.ts';
import type { RdbReader } from './reader.ts';
import { writeBlocks, writeEach } from './sliced-writer.ts';
import type { RdbWriter } from './writer.ts';

/** An id is either two lengths, or this many bytes, big-endian. */
const RAW_ID_BYTES = 16;
const UNKNOWN_ENTRIES_READ = -1;

/** The type that the most servers read, unless that would lose something. */
export function streamType(stream: View<Stream>): number {
  const hasReleased = [...stream.groups.values()].some((group) => group.releasedCount > 0);
  return hasReleased || !stream.hasPristineIdempotency ? RdbType.stream5 : RdbType.stream3;
}

export function writeStream(writer: RdbWriter, stream: Stream, type: number): void {
  // Trimming can leave a block with no live entry, which Redis refuses to load.
  const blocks = stream.blocks().filter((block) => block.liveCount > 0);
  writer.length(blocks.length);
  writeBlocks(writer, blocks, (output, bytes, { baseId }) => {
    output.string(rawId(baseId));
    output.string(bytes);
  });
  writer.length(stream.length);
  for (const id of [stream.lastId, stream.firstId, stream.maxDeletedId]) writeId(writer, id);
  writeCounter(writer, stream.entriesAdded);
  writer.length(stream.groups.size);
  for (const group of inNameOrder(stream.groups)) writeGroup(writer, group, type);
  if (type >= RdbType.stream4) writeIdempotencyRecords(writer, stream.idempotency);
}

export function readStream(reader: RdbReader, type: number, resources: Resources): Stream {
  const stream = new Stream(resources);
  try {
    for (let left = reader.length(); left > 0; left--) readBlock(reader, stream, resources);
    check(reader.length() === stream.length, "a stream's length is not the number of its entries");
    const lastId = readId(reader);
    check(!lastId.isBefore(stream.log.last()?.id ?? MIN_ID), 'a stream has an entry past its last id');
    if (type >= RdbType.stream2) {
      // The first id follows from the entries.
      readId(reader);
      const maxDeletedId = readId(reader);
      stream.setHistory(lastId, readCounter(reader), maxDeletedId);
    } else {
      stream.setHistory(lastId, stream.length, MIN_ID);
    }
    for (let left = reader.length(); left > 0; left--) readGroup(reader, stream, type);
    if (type >= RdbType.stream4) readIdempotencyRecords(reader, stream.editIdempotency());
    return stream;
  } catch (error) {
    stream.dispose();
    throw error;
  }
}

/** A tree's clone is copy-on-write and a pending entry is never edited, so a clone keeps them as they are now. */
function writeGroup(writer: RdbWriter, group: GroupView, type: number): void {
  const pending = group.pending.clone();
  const released = new BTree<PendingView, undefined>(undefined, compareWaiting);
  writer.string(Slice.from(group.name));
  writeId(writer, group.lastId);
  writeCounter(writer, group.entriesRead ?? UNKNOWN_ENTRIES_READ);
  writer.length(pending.size);
  writeEach(writer, pending.size, pending.values(), (output, entry) => {
    output.raw(rawId(entry.id));
    output.int64(entry.deliveredAt);
    writeCounter(output, entry.deliveries);
    if (entry.owner === undefined) released.set(entry, undefined);
  });
  writer.length(group.consumers.size);
  for (const consumer of inNameOrder(group.consumers)) {
    writer.string(Slice.from(consumer.name));
    writer.int64(consumer.seenAt);
    writer.int64(consumer.activeAt);
    writer.length(consumer.pending.size);
    writeEach(writer, consumer.pending.size, consumer.pending.clone().keys(), (output, id) => output.raw(rawId(id)));
  }
  if (type < RdbType.stream5) return;
  writer.length(group.releasedCount);
  // `released` fills as the pending entries are written. Going by their number defers this whenever those are deferred.
  const inOrder = { [Symbol.iterator]: () => released.keys() };
  writeEach(writer, pending.size, inOrder, (output, { id }) => output.raw(rawId(id)));
}

function writeIdempotencyRecords(writer: RdbWriter, idempotency: IdempotencyView): void {
  writer.length(idempotency.duration);
  writer.length(idempotency.maxSize);
  writer.length(idempotency.producers.size);
  for (const [producer, byIid] of idempotency.producers) {
    writer.string(Slice.from(producer));
    writer.length(byIid.size);
    for (const [iid, id] of byIid) {
      writer.string(Slice.from(iid));
      writeId(writer, id);
    }
  }
  writeCounter(writer, idempotency.added);
  writeCounter(writer, idempotency.duplicates);
}

function readBlock(reader: RdbReader, stream: Stream, { arena }: Resources): void {
  const key = reader.string();
  check(key.length === RAW_ID_BYTES, "a stream block's key is not an id");
  const baseId = fromRawId(key);
  check(stream.acceptsBlock(baseId), "a stream's blocks are out of order");
  const pack = new Listpack(arena, checkedListpack(reader.string()));
  const isSound = isStreamBlock(baseId, pack);
  if (!isSound) pack.dispose();
  check(isSound, 'a stream block is malformed');
  stream.appendBlock(new StreamBlock(baseId, pack));
}

function readGroup(reader: RdbReader, stream: Stream, type: number): void {
  const name = reader.string().toString();
  check(!stream.groups.has(name), 'a stream has two groups of one name');
  const lastId = readId(reader);
  const entriesRead = type >= RdbType.stream2 ? readCounter(reader) : stream.entriesUpTo(lastId);
  const group = stream.addGroup(name, lastId, entriesRead === UNKNOWN_ENTRIES_READ ? undefined : entriesRead);

  // The pending entries come first, and then who has each: a consumer, or the list of the released.
  const unplaced = new Map<string, { deliveredAt: number; deliveries: Int64 }>();
  for (let left = reader.length(); left > 0; left--) {
    const id = reader.raw(RAW_ID_BYTES).toString();
    check(!unplaced.has(id), 'an entry is pending twice in one group');
    unplaced.set(id, { deliveredAt: readTime(reader), deliveries: readCounter(reader) });
  }
  const readHoldings = (owner: Consumer | undefined): void => {
    for (let left = reader.length(); left > 0; left--) {
      const id = reader.raw(RAW_ID_BYTES);
      const entry = unplaced.get(id.toString());
      check(entry !== undefined, 'an entry is held twice, or without being pending');
      unplaced.delete(id.toString());
      group.assign(fromRawId(id), owner, owner === undefined ? 0 : entry.deliveredAt, entry.deliveries);
    }
  };
  for (let left = reader.length(); left > 0; left--) readHoldings(readConsumer(reader, group, type));
  if (type >= RdbType.stream5) readHoldings(undefined);
  check(unplaced.size === 0, 'a pending entry has no consumer');
}

function readConsumer(reader: RdbReader, group: ConsumerGroup, type: number): Consumer {
  const name = reader.string().toString();
  check(!group.consumers.has(name), 'a group has two consumers of one name');
  const consumer = group.addConsumer(name, readTime(reader));
  consumer.activeAt = type >= RdbType.stream3 ? readTime(reader) : consumer.seenAt;
  return consumer;
}

function readIdempotencyRecords(reader: RdbReader, idempotency: IdempotencyRecords): void {
  const [duration, maxSize] = [reader.length(), reader.length()];
  const isInRange = duration >= 1 && duration <= MAX_IDMP_DURATION && maxSize >= 1 && maxSize <= MAX_IDMP_SIZE;
  check(isInRange, "a stream's idempotency limits are out of range");
  idempotency.configure(duration, maxSize);
  for (let producers = reader.length(); producers > 0; producers--) {
    const producer = reader.string().toString();
    for (let left = reader.length(); left > 0; left--) {
      idempotency.record(producer, reader.string().toString(), readId(reader));
    }
  }
  idempotency.added = readCounter(reader);
  idempotency.duplicates = readCounter(reader);
}

function readTime(reader: RdbReader): number {
  const time = reader.int64();
  check(typeof time === 'number', 'a time in a consumer group is out of range');
  return time;
}

/** A signed number in the form of a length. */
function readCounter(reader: RdbReader): Int64 {
  return difference(reader.uint64(), 0);
}

function writeCounter(writer: RdbWriter, value: Int64): void {
  writer.length(offsetBy(0, value));
}

function readId(reader: RdbReader): StreamId {
  return new StreamId(reader.uint64(), reader.uint64());
}

function writeId(writer: RdbWriter, { ms, seq }: StreamId): void {
  writer.length(ms);
  writer.length(seq);
}

function fromRawId({ buffer, start }: Slice): StreamId {
  return new StreamId(narrow(buffer.readBigUInt64BE(start)), narrow(buffer.readBigUInt64BE(start + 8)));
}

function rawId({ ms, seq }: StreamId): Slice {
  const buffer = Buffer.allocUnsafe(RAW_ID_BYTES);
  buffer.writeBigUInt64BE(BigInt(seq), buffer.writeBigUInt64BE(BigInt(ms)));
  return Slice.of(buffer);
}
