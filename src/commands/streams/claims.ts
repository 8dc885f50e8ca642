/** Commands that move pending entries from one consumer to another. */
import { type Args, integerOf } from '../../engine/args.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Stream } from '../../store/values/stream.ts';
import type { EntryView } from '../../store/values/stream-view.ts';
import { hasWaited } from '../../structures/stream-group.ts';
import { MIN_ID, parseStreamId, type StreamId } from '../../structures/stream-id.ts';
import { INT64_MAX, type Int64 } from '../../util/numbers/int64.ts';
import { cString, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { Delivery, incrementDeliveries } from './delivery.ts';
import { idOf, startOf } from './ids.ts';
import { noKeyOrGroup, writeEach, writeEntries, writeId } from './replies.ts';

const BAD_COUNT = new ReplyError('ERR COUNT must be > 0');
const HUGE_COUNT = new ReplyError('ERR Insufficient memory, failed allocating transient memory, COUNT too high.');
const DEFAULT_COUNT = 100;
const HIGHEST_COUNT = INT64_MAX / 16n;
/** Redis preallocates COUNT ids. From this count on, that allocation fails on any machine. */
const IMPOSSIBLE_COUNT = 2 ** 43;
/** XAUTOCLAIM looks at no more pending entries than this for each that it may claim. */
const ATTEMPTS_PER_CLAIM = 10;

interface ClaimOptions {
  deliveredAt: number;
  /** RETRYCOUNT. If it is negative, the count goes on from what it was. */
  deliveries: Int64;
  isForced: boolean;
  idsOnly: boolean;
  lastId: StreamId;
}

export const xclaim = command({
  syntax:
    'XCLAIM key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID lastid]',
  summary: 'Gives a consumer the named pending entries, if they have been idle for long enough.',
  since: '5.0.0',
  arity: -6,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const [key, group, consumer] = args.take(3);
    if (!call.db.read(key, Stream)?.groups.has(group.toString())) throw noKeyOrGroup(key, group.toString());
    const minIdle = args.integer(invalid('min-idle-time', 'XCLAIM'));
    const ids = leadingIds(args);
    const options = parseClaimOptions(args, call.engine.store.now);
    Delivery.open(call, key, group.toString(), consumer.toString(), (delivery) => {
      const isMoved = delivery.group.lastId.isBefore(options.lastId);
      if (isMoved) delivery.group.moveTo(options.lastId, delivery.group.entriesRead);
      const claimed = ids.map((id) => claim(delivery, id, minIdle, options)).filter((entry) => entry !== undefined);
      if (isMoved && !delivery.hasPropagatedClaim) delivery.propagateLastId();
      delivery.propagateNewConsumer();
      writeClaimed(call.reply, claimed, options.idsOnly);
    });
  },
});

export const xautoclaim = command({
  syntax: 'XAUTOCLAIM key group consumer min-idle-time start [COUNT count] [JUSTID]',
  summary: 'Scans the pending entries of a group, and gives a consumer those that have been idle for long enough.',
  since: '6.2.0',
  arity: -6,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const { reply } = call;
    const [key, group, consumer, idleWord] = args.take(4);
    // Redis counts the hit or miss before it reads the arguments, but checks the type only after.
    call.db.lookup(key);
    const minIdle = integerOf(idleWord, invalid('min-idle-time', 'XAUTOCLAIM'));
    const start = startOf(args.next());
    const options = plainClaim(call.engine.store.now);
    let count = DEFAULT_COUNT;
    while (!args.isDone) {
      if (args.accept('COUNT', 1)) count = args.integerIn(1, HIGHEST_COUNT, BAD_COUNT);
      else if (args.accept('JUSTID')) options.idsOnly = true;
      else throw SYNTAX;
    }
    if (!call.db.read(key, Stream, 'silent')?.groups.has(group.toString())) throw noKeyOrGroup(key, group.toString());
    if (count >= IMPOSSIBLE_COUNT) throw HUGE_COUNT;
    Delivery.open(call, key, group.toString(), consumer.toString(), (delivery) => {
      const { pending } = delivery.group;
      const claimed: EntryView[] = [];
      const gone: StreamId[] = [];
      let id = pending.getPairOrNextHigher(start)?.[0];
      let attempts = count * ATTEMPTS_PER_CLAIM;
      while (id !== undefined && attempts > 0 && claimed.length + gone.length < count) {
        const entry = claim(delivery, id, minIdle, options);
        if (entry !== undefined) claimed.push(entry);
        else if (!pending.has(id)) gone.push(id);
        id = pending.nextHigherKey(id);
        attempts--;
      }
      delivery.propagateNewConsumer();
      reply.array(3);
      writeId(reply, id ?? MIN_ID);
      writeClaimed(reply, claimed, options.idsOnly);
      reply.bulks(gone.map(String));
    });
  },
});

function invalid(argument: string, commandName: string): ReplyError {
  return new ReplyError(`ERR Invalid ${argument} argument for ${commandName}`);
}

function leadingIds(args: Args): StreamId[] {
  const ids: StreamId[] = [];
  for (; !args.isDone; args.position++) {
    const id = parseStreamId(args.argv[args.position]);
    if (id === undefined) break;
    ids.push(id);
  }
  return ids;
}

function plainClaim(now: number): ClaimOptions {
  return { deliveredAt: now, deliveries: -1, isForced: false, idsOnly: false, lastId: MIN_ID };
}

function parseClaimOptions(args: Args, now: number): ClaimOptions {
  const options = plainClaim(now);
  while (!args.isDone) {
    if (args.accept('FORCE')) options.isForced = true;
    else if (args.accept('JUSTID')) options.idsOnly = true;
    else if (args.accept('IDLE', 1)) options.deliveredAt = now - args.integer(invalid('IDLE option', 'XCLAIM'));
    else if (args.accept('TIME', 1)) options.deliveredAt = args.integer(invalid('TIME option', 'XCLAIM'));
    else if (args.accept('RETRYCOUNT', 1)) options.deliveries = args.int64(invalid('RETRYCOUNT option', 'XCLAIM'));
    else if (args.accept('LASTID', 1)) options.lastId = idOf(args.next());
    else throw new ReplyError(`ERR Unrecognized XCLAIM option '${cString(args.next())}'`);
  }
  // A client computes the time from its own clock, so an impossible one is no error.
  if (options.deliveredAt < 0 || options.deliveredAt > now) options.deliveredAt = now;
  return options;
}

/** The entry, if the consumer now has it. */
function claim(delivery: Delivery, id: StreamId, minIdle: number, options: ClaimOptions): EntryView | undefined {
  const pending = delivery.group.pending.get(id);
  const entry = delivery.stream.log.find(id);
  if (entry === undefined) {
    if (pending !== undefined) delivery.discard(pending);
    return undefined;
  }
  if (pending === undefined ? !options.isForced : !hasWaited(pending, minIdle, delivery.now)) return undefined;
  const before = pending?.deliveries ?? 1;
  const deliveries =
    options.deliveries >= 0 ? options.deliveries : options.idsOnly ? before : incrementDeliveries(before);
  delivery.give(id, deliveries, options.deliveredAt);
  return entry;
}

function writeClaimed(reply: Reply, entries: readonly EntryView[], idsOnly: boolean): void {
  if (idsOnly) writeEach(reply, entries, Infinity, ({ id }) => writeId(reply, id));
  else writeEntries(reply, entries, Infinity);
}
