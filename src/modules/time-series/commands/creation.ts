/** The options of a new series, and making one. */
import { settingOf } from '../../../config/option.ts';
import type { Call } from '../../../engine/call.ts';
import type { Announcements } from '../../../store/events.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { slotOfKey } from '../../../util/hashes/hash-slot.ts';
import { INT64_MAX } from '../../../util/numbers/int64.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import type { Rule } from '../compaction.ts';
import { isValidLabel, type Label, MAX_LABEL_BYTES } from '../labels.ts';
import { OPTIONS } from '../options.lazy.ts';
import {
  CHUNK_SIZE_RULE,
  DUPLICATE_POLICIES,
  type DuplicatePolicy,
  ENCODINGS,
  type Encoding,
  isChunkSize,
  type Policy,
} from '../policy.ts';
import { emptyTimeline, type Parts, TimeSeries } from '../time-series.ts';
import { earlier, fromBigInt, type Timestamp } from '../timestamp.ts';
import { ABSENT, choiceOf, doubleAt, fail, find, has, integerAt, required, type Words } from './words.ts';

export const CREATION_SYNTAX =
  '[RETENTION milliseconds] [ENCODING COMPRESSED|UNCOMPRESSED] [CHUNK_SIZE bytes] [DUPLICATE_POLICY policy] [IGNORE time value] [LABELS label value ...]';

/** What a request says about a series. */
export interface Definition {
  readonly policy: Partial<Policy>;
  readonly labels: readonly Label[] | undefined;
  readonly encoding: Encoding;
}

export function parseDefinition(argv: Words): Definition {
  const labels = parseLabels(argv);
  const sizes = { ...parseRetention(argv), ...parseChunkSize(argv) };
  const encoding = parseEncoding(argv);
  const duplicatePolicy = parseDuplicatePolicy(argv, 'DUPLICATE_POLICY');
  return { labels, encoding, policy: { ...sizes, ...(duplicatePolicy && { duplicatePolicy }), ...parseIgnore(argv) } };
}

export function parseDuplicatePolicy(argv: Words, keyword: string): DuplicatePolicy | undefined {
  const at = find(argv, keyword);
  if (at === ABSENT) return undefined;
  const word = argv[at + 1] ?? fail("Couldn't parse DUPLICATE_POLICY");
  return choiceOf(word, DUPLICATE_POLICIES) ?? fail('Unknown DUPLICATE_POLICY');
}

export function createSeries(
  call: Call,
  key: Slice,
  definition: Definition,
  events: Announcements,
  rules: readonly Rule[] = [],
): void {
  const { settings } = call.engine;
  const policy: Policy = {
    retention: asDuration(settingOf(settings, OPTIONS, 'ts-retention-policy')),
    chunkSize: settingOf(settings, OPTIONS, 'ts-chunk-size-bytes'),
    duplicatePolicy: settingOf(settings, OPTIONS, 'ts-duplicate-policy'),
    ignoreMaxTimeDiff: asDuration(settingOf(settings, OPTIONS, 'ts-ignore-max-time-diff')),
    ignoreMaxValDiff: settingOf(settings, OPTIONS, 'ts-ignore-max-val-diff'),
    ...definition.policy,
  };
  put(call, key, { policy, labels: definition.labels ?? [], rules }, definition.encoding, events);
}

/** Creates the series for a first sample, with a destination for each rule of `ts-compaction-policy`. */
export function createImplicitly(call: Call, key: Slice): void {
  const { settings } = call.engine;
  const definition = parseDefinition(call.argv);
  const sourceKey = key.toString();
  const rules: Rule[] = [];
  for (const { aggregator, duration, retention, alignment } of settingOf(settings, OPTIONS, 'ts-compaction-policy')) {
    const name = aggregator.toUpperCase();
    const destinationKey = [sourceKey, name, duration, ...(alignment > 0 ? [alignment] : [])].join('_');
    const destination = Slice.from(destinationKey);
    const isElsewhere = settings['cluster-enabled'] && slotOfKey(destination) !== slotOfKey(key);
    if (isElsewhere || call.db.lookup(destination, 'write') !== undefined) continue;
    const chunkSize = settingOf(settings, OPTIONS, 'ts-chunk-size-bytes');
    const policy = { retention, chunkSize, duplicatePolicy: undefined, ignoreMaxTimeDiff: 0, ignoreMaxValDiff: 0 };
    const labels: Label[] = [...(definition.labels ?? []), ['aggregation', name], ['time_bucket', String(duration)]];
    put(call, destination, { policy, labels, sourceKey }, settingOf(settings, OPTIONS, 'ts-encoding'), []);
    rules.push({ destinationKey, aggregator, duration, alignment, open: undefined });
  }
  createSeries(call, key, definition, [], rules);
}

function put(
  { db, engine }: Call,
  key: Slice,
  parts: Omit<Parts, 'timeline'>,
  encoding: Encoding,
  events: Announcements,
): void {
  const timeline = emptyTimeline(encoding, parts.policy.chunkSize);
  db.put(key, new TimeSeries(engine.store, { ...parts, timeline }), events);
}

/** A directive's number is a double, however large. */
function asDuration(setting: number): Timestamp {
  return Number.isSafeInteger(setting) ? setting : earlier(fromBigInt(BigInt(setting)), INT64_MAX);
}

/** All the words after LABELS are labels, even those that are read as options too. */
function parseLabels(argv: Words): Label[] | undefined {
  const at = find(argv, 'LABELS');
  if (at === ABSENT) return undefined;
  const labels: Label[] = [];
  for (let i = at + 1; i + 1 < argv.length; i += 2) {
    if (Math.max(argv[i].length, argv[i + 1].length) > MAX_LABEL_BYTES) fail('a label is longer than 16 MB');
    labels.push([argv[i].toString(), argv[i + 1].toString()]);
  }
  return labels.every(isValidLabel) ? labels : fail("Couldn't parse LABELS");
}

function parseRetention(argv: Words): Partial<Policy> {
  const at = find(argv, 'RETENTION');
  if (at === ABSENT) return {};
  const retention = integerAt(argv, at + 1) ?? fail("Couldn't parse RETENTION");
  if (retention < 0) throw new ReplyError("TSDB: Couldn't parse RETENTION");
  return { retention };
}

function parseChunkSize(argv: Words): Partial<Policy> {
  const at = find(argv, 'CHUNK_SIZE');
  if (at === ABSENT) return {};
  const chunkSize = Number(integerAt(argv, at + 1) ?? fail("Couldn't parse CHUNK_SIZE"));
  if (!isChunkSize(chunkSize)) throw new ReplyError(`ERR ${CHUNK_SIZE_RULE}`);
  return { chunkSize };
}

function parseEncoding(argv: Words): Encoding {
  const at = find(argv, 'ENCODING');
  if (at === ABSENT) return has(argv, 'UNCOMPRESSED') ? 'uncompressed' : 'compressed';
  return choiceOf(required(argv, at + 1), ENCODINGS) ?? fail('unknown ENCODING parameter');
}

function parseIgnore(argv: Words): Partial<Policy> {
  const at = find(argv, 'IGNORE');
  if (at === ABSENT) return {};
  const ignoreMaxTimeDiff = integerAt(argv, at + 1) ?? fail("Couldn't parse IGNORE");
  const ignoreMaxValDiff = doubleAt(argv, at + 2) ?? fail("Couldn't parse IGNORE");
  if (ignoreMaxTimeDiff < 0 || ignoreMaxValDiff < 0) fail('IGNORE arguments cannot be negative');
  return { ignoreMaxTimeDiff, ignoreMaxValDiff };
}
