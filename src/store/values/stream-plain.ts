/**
 * A stream's plain form. Ids are text, and times are Unix milliseconds. Only `entries` is always there: the rest is
 * left out where it follows from the entries.
 *
 *     entries        [{ id, fields: [field, value, ...] }]; `fields` may also be given as an object or a Map
 *     lastId, entriesAdded, maxDeletedId
 *     groups         [{ name, lastId, entriesRead, consumers: [{ name, seenAt, activeAt }],
 *                       pending: [{ id, consumer, deliveredAt, deliveries }] }]; a released entry's consumer is null
 *     idempotency    { duration, maxSize, added, duplicates, records: [{ producer, iid, id }] }
 */
import { type GroupView, inNameOrder, NEVER } from '../../structures/stream-group.ts';
import { MIN_ID, narrow, parseStreamId, type StreamId } from '../../structures/stream-id.ts';
import {
  type IdempotencyRecords,
  type IdempotencyView,
  MAX_IDMP_DURATION,
  MAX_IDMP_SIZE,
} from '../../structures/stream-idempotency.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { asBytes, asInteger, asItems, asPairs, asRecord, checkPlain, type Plain, plainBytes } from '../plain.ts';
import type { Stream } from './stream.ts';
import type { EntryView, StreamView } from './stream-view.ts';

export function streamToPlain(stream: StreamView): Plain {
  const { log, lastId, entriesAdded, maxDeletedId, groups } = stream;
  return {
    entries: Array.from(log.range(), entryToPlain),
    ...(!lastId.equals(log.last()?.id ?? MIN_ID) && { lastId: String(lastId) }),
    ...(entriesAdded !== log.length && { entriesAdded }),
    ...(!maxDeletedId.isZero && { maxDeletedId: String(maxDeletedId) }),
    ...(groups.size > 0 && { groups: inNameOrder(groups).map(groupToPlain) }),
    ...(!stream.hasPristineIdempotency && { idempotency: idempotencyToPlain(stream.idempotency) }),
  };
}

function entryToPlain(entry: EntryView): Plain {
  const fields: Plain[] = [];
  entry.forEachField((field, value) => fields.push(plainBytes(field), plainBytes(value)));
  return { id: String(entry.id), fields };
}

function groupToPlain(group: GroupView): Plain {
  return {
    name: plainBytes(group.name),
    lastId: String(group.lastId),
    entriesRead: group.entriesRead ?? null,
    consumers: inNameOrder(group.consumers).map(({ name, seenAt, activeAt }) => {
      return { name: plainBytes(name), seenAt, activeAt: activeAt === NEVER ? null : activeAt };
    }),
    pending: Array.from(group.longestWaiting(), ({ id, owner, deliveredAt, deliveries }) => {
      return { id: String(id), consumer: owner ? plainBytes(owner.name) : null, deliveredAt, deliveries };
    }),
  };
}

function idempotencyToPlain({ duration, maxSize, added, duplicates, producers }: IdempotencyView): Plain {
  const records = [...producers].flatMap(([producer, byIid]) =>
    [...byIid].map(([iid, id]) => ({ producer: plainBytes(producer), iid: plainBytes(iid), id: String(id) })),
  );
  return { duration, maxSize, added, duplicates, records };
}

/** Fills a new stream. */
export function fillStream(stream: Stream, plain: unknown): void {
  const given = asRecord(plain, 'a stream', [
    'entries',
    'lastId',
    'entriesAdded',
    'maxDeletedId',
    'groups',
    'idempotency',
  ]);
  for (const item of asItems(given.entries, 'entries')) {
    const entry = asRecord(item, 'an entry', ['id', 'fields']);
    const id = asId(entry.id);
    checkPlain(stream.lastId.isBefore(id), "an entry's id", 'above 0-0 and the one before it');
    stream.append(id, asFields(entry.fields));
  }
  const lastId = asId(given.lastId ?? String(stream.lastId));
  const maxDeletedId = asId(given.maxDeletedId ?? 0);
  const entriesAdded = asCounter(given.entriesAdded ?? stream.length, 'entriesAdded');
  checkPlain(!lastId.isBefore(stream.lastId), 'lastId', "at least the last entry's id");
  stream.setHistory(lastId, entriesAdded, maxDeletedId);
  for (const group of asItems(given.groups ?? [], 'groups')) addGroup(stream, group);
  if (given.idempotency !== undefined) fillIdempotency(stream.editIdempotency(), given.idempotency);
}

function addGroup(stream: Stream, plain: unknown): void {
  const given = asRecord(plain, 'a group', ['name', 'lastId', 'entriesRead', 'consumers', 'pending']);
  const name = asBytes(given.name, "a group's name").toString();
  checkPlain(!stream.groups.has(name), "a group's name", 'unique');
  const entriesRead = (given.entriesRead ?? null) === null ? undefined : asCounter(given.entriesRead, 'entriesRead');
  const group = stream.addGroup(name, asId(given.lastId ?? 0), entriesRead);
  for (const item of asItems(given.consumers ?? [], 'consumers')) {
    const { name, seenAt, activeAt } = asRecord(item, 'a consumer', ['name', 'seenAt', 'activeAt']);
    const own = asBytes(name, "a consumer's name").toString();
    checkPlain(!group.consumers.has(own), "a consumer's name", 'unique');
    group.addConsumer(own, asInteger(seenAt, 'seenAt')).activeAt = asInteger(activeAt ?? NEVER, 'activeAt', NEVER);
  }
  for (const item of asItems(given.pending ?? [], 'pending')) {
    const { id, consumer, deliveredAt, deliveries } = asRecord(item, 'a pending entry', [
      'id',
      'consumer',
      'deliveredAt',
      'deliveries',
    ]);
    const owner = consumer === null ? undefined : group.consumers.get(asBytes(consumer, 'consumer').toString());
    checkPlain(consumer === null || owner !== undefined, "a pending entry's consumer", "one of the group's, or null");
    group.assign(
      asId(id),
      owner,
      owner ? asInteger(deliveredAt, 'deliveredAt') : 0,
      asCounter(deliveries, 'deliveries'),
    );
  }
}

function fillIdempotency(records: IdempotencyRecords, plain: unknown): void {
  const given = asRecord(plain, 'idempotency', ['duration', 'maxSize', 'added', 'duplicates', 'records']);
  records.configure(
    asInteger(given.duration, 'duration', 1, MAX_IDMP_DURATION),
    asInteger(given.maxSize, 'maxSize', 1, MAX_IDMP_SIZE),
  );
  for (const item of asItems(given.records, 'records')) {
    const { producer, iid, id } = asRecord(item, 'a record', ['producer', 'iid', 'id']);
    records.record(asBytes(producer, 'producer').toString(), asBytes(iid, 'iid').toString(), asId(id));
  }
  records.added = asCounter(given.added, 'added');
  records.duplicates = asCounter(given.duplicates, 'duplicates');
}

function asFields(plain: unknown): Slice[] {
  const words = Array.isArray(plain) ? plain : asPairs(plain, 'fields').flat();
  checkPlain(words.length > 0 && words.length % 2 === 0, 'fields', 'one or more pairs of a field and a value');
  return words.map((word) => asBytes(word, 'a field or its value'));
}

function asId(plain: unknown): StreamId {
  const id = parseStreamId(asBytes(plain, 'an id'));
  checkPlain(id !== undefined, 'an id', "of the form '1700000000000-0'");
  return id;
}

function asCounter(plain: unknown, what: string): Int64 {
  return typeof plain === 'bigint' && plain >= 0 && plain < 2n ** 64n ? narrow(plain) : asInteger(plain, what);
}
