/** XREADGROUP: each new entry goes to one consumer of the group, and stays pending until it is acknowledged. */

import { command, type KeyUse } from '../../engine/command.ts';
import { requireHeap } from '../../engine/heap-room.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Stream } from '../../store/values/stream.ts';
import type { EntryView } from '../../store/values/stream-view.ts';
import type { PendingEntry } from '../../structures/stream-group.ts';
import { PENDING_BYTES } from '../../structures/stream-group.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Delivery, incrementDeliveries } from './delivery.ts';
import { idOf } from './ids.ts';
import { entriesAfter, keysAfterStreams, READ, ReadRequest, writeByKey } from './read-request.ts';
import { noKeyOrGroup, writeEach, writeEntry, writeId } from './replies.ts';

const NO_GROUP_OPTION = new ReplyError('ERR Missing GROUP option for XREADGROUP');

export const xreadgroup = command({
  syntax:
    'XREADGROUP GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key [key ...] id [id ...]',
  summary: 'Hands a consumer entries that its group has not read yet, or shows it again those it has pending.',
  since: '5.0.0',
  arity: -7,
  flags: ['write', 'blocking'],
  keys: [keysAfterStreams(4)],
  findKeys: keysForGroup,
  run(call, args) {
    const { db, reply } = call;
    const read = new ReadRequest(call, args, true);
    const { group, consumer } = read;
    if (group === undefined) throw NO_GROUP_OPTION;
    const cursors = read.keys.map((key, index) => {
      if (!db.read(key, Stream)?.groups.has(group)) throw noKeyOrGroup(key, group, ' in XREADGROUP with GROUP option');
      return historyCursorOf(read.ids[index]);
    });
    const isServed = writeByKey(reply, read.keys, (key, index) => {
      const start = reply.length;
      const cursor = cursors[index];
      // In Redis, rereading one stream turns CLAIM off for the streams after it.
      if (cursor !== undefined) read.minIdle = undefined;
      Delivery.open(call, key, group, consumer, (delivery) => {
        try {
          if (cursor === undefined) deliverNew(reply, delivery, read);
          else deliverHistory(reply, delivery, cursor, read.count);
        } finally {
          delivery.propagateNewConsumer();
        }
      });
      return reply.length > start;
    });
    // It blocks on any type, so that the consumer is woken with an error if the stream is deleted.
    if (!isServed) read.wait(call, { retryAt: read.nextClaimAt });
  },
});

/** GROUP can stand anywhere among the options, and a group or a consumer can be named `streams`. */
function keysForGroup(argv: readonly Slice[]): KeyUse[] {
  let at = 1;
  while (at < argv.length && !argv[at].is('STREAMS')) at += argv[at].is('GROUP') ? 3 : 1;
  return Array.from({ length: (argv.length - at - 1) >> 1 }, (_, i) => ({ index: at + 1 + i, flags: READ }));
}

/** The id after which a consumer rereads its own PEL. Undefined for `>`, which asks for new entries. */
function historyCursorOf(word: Slice): StreamId | undefined {
  if (word.is('$') || word.is('+')) {
    throw new ReplyError(
      `ERR The ${word} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${word} ID would just return an empty result set.`,
    );
  }
  const id = word.is('>') ? undefined : idOf(word);
  // Redis represents `>` as the highest id, so spelling that id out means the same.
  return id?.next() === undefined ? undefined : id;
}

/** With CLAIM, entries that have been idle long enough come first, and each has its idle time and delivery count. */
function deliverNew(reply: Reply, delivery: Delivery, read: ReadRequest): void {
  const { stream, group, now } = delivery;
  const claimed = claimable(delivery, read);
  const fresh = entriesAfter(stream, group.lastId, read.count - claimed.length);
  if (claimed.length + fresh.length === 0) return;
  if (read.needsAck) requireHeap(delivery.call.engine, fresh.length * PENDING_BYTES);
  reply.array(claimed.length + fresh.length);
  const write = (entry: EntryView, idle: number, deliveries: Int64): void => {
    writeEntry(reply, entry, read.minIdle === undefined ? 0 : 2);
    if (read.minIdle === undefined) return;
    reply.integer(idle);
    reply.integer(deliveries);
  };
  for (const [entry, { id, deliveredAt, deliveries }] of claimed) {
    write(entry, now - deliveredAt, deliveries);
    delivery.give(id, incrementDeliveries(deliveries));
  }
  for (const entry of fresh) {
    write(entry, 0, 0);
    if (read.needsAck) delivery.give(entry.id, 1);
  }
  for (const { id } of fresh) stream.advance(group, id);
  if (fresh.length > 0) delivery.propagateLastId();
}

function claimable(delivery: Delivery, read: ReadRequest): [EntryView, PendingEntry][] {
  const found: [EntryView, PendingEntry][] = [];
  if (read.minIdle === undefined) return found;
  for (const pending of delivery.group.longestWaiting()) {
    if (delivery.now - pending.deliveredAt < read.minIdle) {
      read.nextClaimAt = Math.min(read.nextClaimAt, pending.deliveredAt + read.minIdle);
      break;
    }
    const entry = delivery.stream.log.find(pending.id);
    if (entry !== undefined && found.push([entry, pending]) >= read.count) break;
  }
  return found;
}

function deliverHistory(
  reply: Reply,
  { stream, group, consumer, now }: Delivery,
  cursor: StreamId,
  count: number,
): void {
  writeEach(reply, consumer.pending.values(cursor.next()), count, ({ id, deliveries }) => {
    const entry = stream.log.find(id);
    if (entry === undefined) {
      reply.array(2);
      writeId(reply, id);
      reply.nullArray();
    } else {
      writeEntry(reply, entry);
      group.assign(id, consumer, now, incrementDeliveries(deliveries));
    }
  });
}
