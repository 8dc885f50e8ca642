/**
 * RedisTimeSeries' RDB form, read from encoding version 2 (RedisTimeSeries 1.4) and written in version 9:
 *
 *     | key | policy and totals | source key | labels | rules, each with its open bucket | chunks |
 */
import { check } from '../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../rdb/module-format.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { type Chunk, PlainChunk, SAMPLE_BYTES, wordsOfDouble } from './chunk.ts';
import type { Rule } from './compaction.ts';
import { GorillaChunk } from './gorilla-chunk.ts';
import { type Label, MAX_LABEL_BYTES } from './labels.ts';
import { DUPLICATE_POLICIES, MAX_CHUNK_SIZE, MIN_CHUNK_SIZE } from './policy.ts';
import { loadRule, loadTimestamp, Since, saveRule } from './rdb-rule.ts';
import { Batch } from './samples.ts';
import type { Parts, SeriesView } from './time-series.ts';
import { Timeline } from './timeline.ts';
import { fromWords, type Timestamp } from './timestamp.ts';

const UNCOMPRESSED = 1;
const COMPRESSED = 2;
/** Upserts stretch a chunk a little past the size that it was made with. */
const MAX_STORED_CHUNK = 2 * MAX_CHUNK_SIZE;

export function saveSeries(writer: ModuleWriter, series: SeriesView): void {
  const { policy, labels, samples } = series;
  // A key that is dumped by itself leaves its compactions behind.
  const { sourceKey, rules } = writer.isLoneValue ? { sourceKey: undefined, rules: [] } : series;
  writer.string(series.key);
  writer.unsigned(policy.retention);
  writer.unsigned(policy.chunkSize);
  writer.unsigned(series.chunkEncoding === 'compressed' ? COMPRESSED : UNCOMPRESSED);
  writer.unsigned(samples.head.last);
  writer.double(samples.head.lastValue);
  writer.unsigned(samples.count);
  writer.unsigned(policy.duplicatePolicy === undefined ? 0 : DUPLICATE_POLICIES.indexOf(policy.duplicatePolicy) + 1);
  writer.unsigned(sourceKey === undefined ? 0 : 1);
  if (sourceKey !== undefined) writer.string(sourceKey);
  writer.unsigned(policy.ignoreMaxTimeDiff);
  writer.double(policy.ignoreMaxValDiff);
  writer.unsigned(labels.length);
  for (const text of labels.flat()) writer.string(text);
  writer.unsigned(rules.length);
  for (const rule of rules) saveRule(writer, rule);
  writer.unsigned(samples.chunkCount);
  writer.each(samples.chunkCount, samples.frozenChunks(), saveChunk);
}

export function loadSeries(reader: ModuleReader): Parts {
  // The key is the table's to say, and the totals follow from the chunks.
  reader.string();
  const retention = loadTimestamp(reader);
  const storedSize = reader.unsigned();
  // Early versions took any size.
  const chunkSize = Math.min(Math.max(8 * Math.ceil(storedSize / 8), MIN_CHUNK_SIZE), MAX_CHUNK_SIZE);
  const isCompressed = (reader.unsigned() & UNCOMPRESSED) === 0;
  reader.unsigned64();
  reader.double();
  reader.unsigned64();
  const policyNumber = reader.version >= Since.duplicatePolicy ? reader.unsigned() : 0;
  check(policyNumber <= DUPLICATE_POLICIES.length, 'a time series has an unknown duplicate policy');
  const sourceKey = reader.unsigned() === 0 ? undefined : reader.string().toString();
  const ignoreMaxTimeDiff = reader.version >= Since.ignore ? loadTimestamp(reader) : 0;
  const ignoreMaxValDiff = reader.version >= Since.ignore ? reader.double() : 0;
  const labels: Label[] = [];
  for (let left = reader.unsigned(); left > 0; left--) labels.push([loadLabelText(reader), loadLabelText(reader)]);
  const rules: Rule[] = [];
  for (let left = reader.unsigned(); left > 0; left--) rules.push(loadRule(reader));
  const duplicatePolicy = policyNumber === 0 ? undefined : DUPLICATE_POLICIES[policyNumber - 1];
  const policy = { retention, chunkSize, duplicatePolicy, ignoreMaxTimeDiff, ignoreMaxValDiff };
  return { policy, labels, sourceKey, rules, timeline: loadTimeline(reader, isCompressed, chunkSize) };
}

function loadLabelText(reader: ModuleReader): string {
  const text = reader.string();
  check(text.length <= MAX_LABEL_BYTES, 'a label of a time series is longer than 16 MB');
  return text.toString();
}

function saveChunk(writer: ModuleWriter, chunk: Chunk): void {
  if (chunk instanceof GorillaChunk) {
    for (const field of [chunk.size, chunk.count, chunk.bitLength, bitsOf(chunk.firstValue), chunk.first])
      writer.signed(field);
    for (const field of [chunk.last, chunk.delta, bitsOf(chunk.lastValue), chunk.leading, chunk.trailing])
      writer.signed(field);
  } else {
    for (const field of [chunk.first, chunk.count, chunk.size]) writer.signed(field);
  }
  writer.string(Slice.of(chunk.bytes));
}

function loadTimeline(reader: ModuleReader, isCompressed: boolean, chunkSize: number): Timeline {
  const chunks: Chunk[] = [];
  const batch = new Batch(1);
  let last: Timestamp = -1;
  for (let left = reader.unsigned(); left > 0; left--) {
    const chunk = isCompressed ? loadGorillaChunk(reader, batch) : loadPlainChunk(reader, batch);
    for (let i = 0; i < chunk.count; i++) {
      check(batch.timestamps[i] > last, 'the samples of a time series are out of order');
      last = batch.timestamps[i];
    }
    if (chunk.count > 0) chunks.push(chunk);
  }
  check(last <= INT64_MAX, 'a timestamp is out of range');
  return new Timeline(chunks.length > 0 ? chunks : [new (isCompressed ? GorillaChunk : PlainChunk)(chunkSize)]);
}

function loadGorillaChunk(reader: ModuleReader, batch: Batch): Chunk {
  const [size, count, bitLength] = [reader.unsigned(), reader.unsigned(), reader.unsigned()];
  const [value] = new Float64Array(BigUint64Array.of(BigInt(reader.unsigned64())).buffer);
  const first = { timestamp: reader.signed(), value };
  // The encoder's state is found again by decoding, which has to be done to check the stream.
  for (let field = 0; field < 5; field++) reader.unsigned64();
  const chunk = GorillaChunk.adopt(loadChunkBytes(reader, size), bitLength, count, first, batch);
  check(chunk !== undefined, 'a compressed chunk of a time series is malformed');
  return chunk;
}

function loadPlainChunk(reader: ModuleReader, batch: Batch): Chunk {
  reader.unsigned64();
  const [count, size] = [reader.unsigned(), reader.unsigned()];
  const bytes = loadChunkBytes(reader, size);
  check(count * SAMPLE_BYTES <= size, 'a chunk of a time series has more samples than bytes for them');
  batch.resize(count);
  for (let i = 0, at = 0; i < count; i++, at += SAMPLE_BYTES) {
    batch.timestamps[i] = fromWords(bytes.readInt32LE(at), bytes.readInt32LE(at + 4));
    batch.values[i] = bytes.readDoubleLE(at + 8);
  }
  return new PlainChunk(size).refilled(batch, 0, count);
}

function loadChunkBytes(reader: ModuleReader, size: number): Buffer {
  const bytes = reader.string();
  check(bytes.length === size && size <= MAX_STORED_CHUNK, 'a chunk of a time series has a wrong size');
  return bytes.view();
}

function bitsOf(value: number): Timestamp {
  const [low, high] = wordsOfDouble(value);
  return fromWords(low, high);
}
