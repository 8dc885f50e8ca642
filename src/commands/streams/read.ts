import type { Args } from '../../engine/args.ts';
import type { Wait } from '../../engine/blocking.ts';
import type { Call } from '../../engine/call.ts';
import { command, type KeyUse } from '../../engine/command.ts';
import type { KeyFlag, KeySpec } from '../../engine/key-specs.ts';
import { millisecondsTimeout } from '../../engine/timeouts.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import { Stream } from '../../store/values/stream.ts';
import type { StreamEntry } from '../../structures/stream-block.ts';
import type { PendingEntry } from '../../structures/stream-group.ts';
import { MIN_ID, type StreamId } from '../../structures/stream-id.ts';
import type { Int64 } from '../../util/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { Slice } from '../../util/slice.ts';
import { Delivery, oneMore } from './delivery.ts';
import { idOf } from './ids.ts';
import { firstOf, noKeyOrGroup, writeEach, writeEntries, writeEntry, writeId } from './replies.ts';

const NO_GROUP_OPTION = new ReplyError('ERR Missing GROUP option for XREADGROUP');
const IDLE_NOT_AN_INTEGER = new ReplyError('ERR min-idle-time is not an integer or out of range');
const IDLE_NEGATIVE = new ReplyError('ERR min-idle-time must be a positive integer');
const NEW_WITHOUT_GROUP = new ReplyError(
  'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);
const READ: readonly KeyFlag[] = ['RO', 'access'];

export const xread = command({
  syntax: 'XREAD [COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]',
  summary: 'Returns the entries that follow an id in each of some streams, and can wait for the first to come.',
  since: '5.0.0',
  arity: -4,
  flags: ['readonly', 'blocking'],
  keys: [keysAfterStreams(1)],
  run(call, args) {
    const { db, reply, argv } = call;
    const read = new Read(call, args, false);
    const places = read.keys.map((key, index) => placeIn(db.read(key, Stream), read.ids[index]));
    const isServed = writeByKey(reply, read.keys, (key, index) => {
      const entries = entriesAfter(db.read(key, Stream), places[index], read.count);
      if (entries.length > 0) writeEntries(reply, entries, Infinity);
      return entries.length > 0;
    });
    if (isServed) return;
    // `$` means the end as it is now, not as it will be on waking.
    const ids = read.ids.map((word, index) => (word.is('$') ? Slice.from(places[index].toString()) : word));
    read.wait(call, { type: Stream, argv: [...argv.slice(0, -ids.length), ...ids] });
  },
});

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
    const read = new Read(call, args, true);
    const { group, consumer } = read;
    if (group === undefined) throw NO_GROUP_OPTION;
    const places = read.keys.map((key, index) => {
      if (!db.read(key, Stream)?.groups.has(group)) throw noKeyOrGroup(key, group, ' in XREADGROUP with GROUP option');
      return placeInHistory(read.ids[index]);
    });
    const isServed = writeByKey(reply, read.keys, (key, index) => {
      const start = reply.length;
      const place = places[index];
      // In Redis, rereading one stream turns CLAIM off for the streams after it.
      if (place !== undefined) read.minIdle = undefined;
      Delivery.open(call, key, group, consumer, (delivery) => {
        if (place === undefined) deliverNew(reply, delivery, read);
        else deliverAgain(reply, delivery, place, read.count);
        delivery.logNewConsumer();
      });
      return reply.length > start;
    });
    // It names no type, because if the stream goes the consumer has to be told.
    if (!isServed) read.wait(call, { retryAt: read.nextClaimAt });
  },
});

function keysAfterStreams(from: number): KeySpec {
  return { flags: READ, begin: { keyword: 'STREAMS', from }, find: { last: -1, step: 1, share: 2 } };
}

/** GROUP can stand anywhere among the options, and a group or a consumer can be named `streams`. */
function keysForGroup(argv: readonly Slice[]): KeyUse[] {
  let at = 1;
  while (at < argv.length && !argv[at].is('STREAMS')) at += argv[at].is('GROUP') ? 3 : 1;
  return Array.from({ length: (argv.length - at - 1) >> 1 }, (_, i) => ({ index: at + 1 + i, flags: READ }));
}

/** The arguments of XREAD or XREADGROUP. */
class Read {
  readonly keys: readonly Slice[];
  readonly ids: readonly Slice[];
  count = Infinity;
  group: string | undefined = undefined;
  consumer = '';
  needsAck = true;
  /** With CLAIM: how long an entry must have been pending to be taken, and when the next one will have been. */
  minIdle: number | undefined = undefined;
  nextClaimAt = Infinity;
  private timeoutMs: number | undefined = undefined;

  constructor(call: Call, args: Args, isForGroup: boolean) {
    const groupOption = (option: string, operands: number): boolean => {
      if (!args.accept(option, operands)) return false;
      if (isForGroup) return true;
      throw new ReplyError(`ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
    };
    while (!args.accept('STREAMS', 1)) {
      if (args.accept('BLOCK', 1)) {
        this.timeoutMs = millisecondsTimeout(args.next(), call.engine.store.now);
      } else if (args.accept('COUNT', 1)) {
        this.count = Math.max(args.integer(), 0) || Infinity;
      } else if (groupOption('GROUP', 2)) {
        this.group = args.next().toString();
        this.consumer = args.next().toString();
      } else if (groupOption('CLAIM', 1)) {
        this.minIdle = args.integer(IDLE_NOT_AN_INTEGER);
        if (this.minIdle < 0) throw IDLE_NEGATIVE;
      } else if (groupOption('NOACK', 0)) {
        this.needsAck = false;
      } else {
        throw SYNTAX;
      }
    }
    if (args.remaining % 2 === 1) {
      const [name, ids] = isForGroup ? ['xreadgroup', "ID or '>'"] : ['xread', "ID, '+', or '$'"];
      throw new ReplyError(
        `ERR Unbalanced '${name}' list of streams: for each stream key an ${ids} must be specified.`,
      );
    }
    this.keys = args.take(args.remaining / 2);
    this.ids = args.rest();
  }

  /** For when there was nothing to read. */
  wait(call: Call, how: Partial<Wait>): void {
    const { keys, timeoutMs } = this;
    if (timeoutMs === undefined) call.reply.nullArray();
    else call.block({ ...how, keys, timeoutMs, onTimeout: (reply) => reply.nullArray() });
  }
}

/** Pairs each key with what `write` writes for it, if it says that it wrote anything. False if it never does. */
function writeByKey(reply: Reply, keys: readonly Slice[], write: (key: Slice, index: number) => boolean): boolean {
  const start = reply.length;
  let served = 0;
  reply.counted(reply.protocol === 2 ? 'array' : 'map', () => {
    keys.forEach((key, index) => {
      const before = reply.length;
      if (reply.protocol === 2) reply.array(2);
      reply.bulk(key);
      if (write(key, index)) served++;
      else reply.length = before;
    });
    return served;
  });
  if (served === 0) reply.length = start;
  return served > 0;
}

/** The id after which XREAD reads. `$` is the end of the stream, and `+` is just before its last entry. */
function placeIn(stream: View<Stream> | undefined, word: Slice): StreamId {
  if (word.is('$')) return stream?.lastId ?? MIN_ID;
  if (word.is('+')) return stream?.log.last()?.id.previous() ?? MIN_ID;
  if (word.is('>')) throw NEW_WITHOUT_GROUP;
  return idOf(word);
}

/** The id after which a consumer rereads what it has pending. Undefined for `>`, which asks for new entries. */
function placeInHistory(word: Slice): StreamId | undefined {
  if (word.is('$') || word.is('+')) {
    throw new ReplyError(
      `ERR The ${word} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${word} ID would just return an empty result set.`,
    );
  }
  const id = word.is('>') ? undefined : idOf(word);
  // Redis stands for `>` by the highest id, so spelling that id out means the same.
  return id?.next() === undefined ? undefined : id;
}

function entriesAfter(stream: View<Stream> | undefined, id: StreamId, count: number): StreamEntry[] {
  if (stream === undefined || !id.isBefore(stream.lastId)) return [];
  return firstOf(stream.log.range(id.next()), count);
}

/** With CLAIM, entries that have waited long enough come first, and each entry also says how long and how often. */
function deliverNew(reply: Reply, delivery: Delivery, read: Read): void {
  const { stream, group, now } = delivery;
  const claimed = claimable(delivery, read);
  const fresh = entriesAfter(stream, group.lastId, read.count - claimed.length);
  if (claimed.length + fresh.length === 0) return;
  reply.array(claimed.length + fresh.length);
  const write = (entry: StreamEntry, idle: number, deliveries: Int64): void => {
    writeEntry(reply, entry, read.minIdle === undefined ? 0 : 2);
    if (read.minIdle === undefined) return;
    reply.integer(idle);
    reply.integer(deliveries);
  };
  for (const [entry, { id, deliveredAt, deliveries }] of claimed) {
    write(entry, now - deliveredAt, deliveries);
    delivery.give(id, oneMore(deliveries));
  }
  for (const entry of fresh) {
    write(entry, 0, 0);
    if (read.needsAck) delivery.give(entry.id, 1);
  }
  for (const { id } of fresh) stream.advance(group, id);
  if (fresh.length > 0) delivery.logPlace();
}

function claimable(delivery: Delivery, read: Read): [StreamEntry, PendingEntry][] {
  const found: [StreamEntry, PendingEntry][] = [];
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

function deliverAgain(reply: Reply, { stream, group, consumer, now }: Delivery, place: StreamId, count: number): void {
  writeEach(reply, consumer.pending.values(place.next()), count, ({ id, deliveries }) => {
    const entry = stream.log.find(id);
    if (entry === undefined) {
      reply.array(2);
      writeId(reply, id);
      reply.nullArray();
    } else {
      writeEntry(reply, entry);
      group.assign(id, consumer, now, oneMore(deliveries));
    }
  });
}
