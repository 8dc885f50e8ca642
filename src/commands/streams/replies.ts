/** The replies and errors that several stream commands share. */
import type { Reply } from '../../protocol/reply.ts';
import type { EntryView } from '../../store/values/stream-view.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';

export function writeId(reply: Reply, id: StreamId): void {
  reply.bulkPair(id.ms, id.seq);
}

/** An id and its fields, in an array that leaves room for `extras` more elements. */
export function writeEntry(reply: Reply, entry: EntryView, extras = 0): void {
  reply.array(2 + extras);
  writeId(reply, entry.id);
  reply.array(entry.fieldCount * 2);
  entry.forEachField((field, value) => {
    reply.bulk(field);
    reply.bulk(value);
  });
}

export function writeEntries(reply: Reply, entries: Iterable<EntryView>, limit: number): void {
  writeEach(reply, entries, limit, (entry) => writeEntry(reply, entry));
}

/** An array of the first `limit` items. */
export function writeEach<T>(reply: Reply, items: Iterable<T>, limit: number, write: (item: T) => void): void {
  const chosen = firstOf(items, limit);
  reply.array(chosen.length);
  for (const item of chosen) write(item);
}

export function firstOf<T>(items: Iterable<T>, limit: number): T[] {
  const chosen: T[] = [];
  if (limit > 0) for (const item of items) if (chosen.push(item) >= limit) break;
  return chosen;
}

export function writeIntegers(reply: Reply, values: readonly Int64[]): void {
  reply.array(values.length);
  for (const value of values) reply.integer(value);
}

export function noKeyOrGroup(key: Slice, group: string, context = ''): ReplyError {
  return new ReplyError(
    `NOGROUP No such key '${cString(key)}' or consumer group '${cString(Slice.from(group))}'${context}`,
  );
}

export function noGroup(key: Slice, group: string): ReplyError {
  return new ReplyError(
    `NOGROUP No such consumer group '${cString(Slice.from(group))}' for key name '${cString(key)}'`,
  );
}
