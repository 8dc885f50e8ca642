/** Commands that acknowledge, release or list the entries in a group's PEL (pending entries list). */
import { type Args, integerOf } from '../../engine/args.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Stream } from '../../store/values/stream.ts';
import { type GroupView, hasWaited, inNameOrder, NEVER, type PendingView } from '../../structures/stream-group.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { addInt64, INT64_MAX, type Int64 } from '../../util/numbers/int64.ts';
import { cString, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { countedIds, endOf, idsOf, startOf } from './ids.ts';
import { noKeyOrGroup, writeEach, writeId } from './replies.ts';

const MAX_RELEASED_IDS = 2 ** 31 - 1;

const BAD_MODE = new ReplyError('ERR mode must be SILENT, FAIL, or FATAL');
const NO_IDS = new ReplyError('ERR syntax error, expected IDS keyword');
const BAD_COUNT = new ReplyError('ERR numids must be a positive integer');
const TOO_FEW_IDS = new ReplyError("ERR number of IDs doesn't match numids");
const BAD_RETRY_COUNT = new ReplyError('ERR Invalid RETRYCOUNT value, must be >= 0');

export const xack = command({
  syntax: 'XACK key group id [id ...]',
  summary: 'Tells a consumer group that entries are dealt with, so that they are no longer pending.',
  since: '5.0.0',
  arity: -4,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run({ db, reply }, args) {
    const key = args.next();
    const name = args.next().toString();
    const acknowledged =
      db.read(key, Stream) &&
      db.updateAside(key, Stream, [], (stream) => {
        const group = stream.editGroup(name);
        return group && idsOf(args.rest()).filter((id) => group.acknowledge(id));
      });
    reply.integer(acknowledged?.length ?? 0);
  },
});

export const xnack = command({
  syntax: 'XNACK key group <SILENT | FAIL | FATAL> IDS numids id [id ...] [RETRYCOUNT count] [FORCE]',
  summary: 'Gives pending entries back to their group, for any consumer to claim at once.',
  since: '8.8.0',
  arity: -7,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run({ db, reply, engine }, args) {
    const key = args.next();
    const name = args.next().toString();
    const count = db.updateAside(key, Stream, [], (stream) => {
      const group = stream.editGroup(name);
      if (group === undefined) return undefined;
      const { ids, isForced, recount } = parseRelease(args);
      let released = 0;
      for (const id of ids) {
        const known = group.pending.get(id);
        if (known === undefined && !(isForced && stream.log.find(id) !== undefined)) continue;
        group.assign(id, undefined, 0, recount(known?.deliveries ?? 0), known);
        released++;
      }
      return released;
    });
    if (count === undefined) throw noKeyOrGroup(key, name);
    if (count > 0) engine.blocking.noteReady(db, key);
    reply.integer(count);
  },
});

export const xpending = command({
  syntax: 'XPENDING key group [[IDLE min-idle-time] start end count [consumer]]',
  summary: 'Sums up or lists the entries that a consumer group has handed out and that are not acknowledged.',
  since: '5.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run({ db, reply, engine }, args) {
    const key = args.next();
    const name = args.next().toString();
    const query = args.isDone ? undefined : parseQuery(args);
    const group = db.read(key, Stream)?.groups.get(name);
    if (group === undefined) throw noKeyOrGroup(key, name);
    if (query === undefined) {
      writeSummary(reply, group);
      return;
    }
    const { now } = engine.store;
    writeEach(reply, matches(group, query, now), query.count, ({ id, owner, deliveredAt, deliveries }) => {
      reply.array(4);
      writeId(reply, id);
      reply.bulk(owner?.name ?? '');
      reply.integer(owner === undefined ? NEVER : Math.max(now - deliveredAt, 0));
      reply.integer(deliveries);
    });
  },
});

interface Release {
  readonly ids: StreamId[];
  readonly isForced: boolean;
  recount(deliveries: Int64): Int64;
}

/** The mode says whether the delivery counts: not at all, as one failure, or as a permanent failure. */
function parseRelease(args: Args): Release {
  const mode = args.keyword(['SILENT', 'FAIL', 'FATAL'], BAD_MODE);
  let words: Slice[] | undefined;
  let isForced = false;
  let fixed: Int64 | undefined = mode === 'FATAL' ? INT64_MAX : undefined;
  while (!args.isDone) {
    if (args.accept('IDS', 1)) {
      words = countedIds(args, BAD_COUNT, TOO_FEW_IDS, MAX_RELEASED_IDS);
    } else if (args.accept('FORCE')) {
      isForced = true;
    } else if (args.accept('RETRYCOUNT', 1)) {
      fixed = args.int64();
      if (fixed < 0) throw BAD_RETRY_COUNT;
    } else {
      throw new ReplyError(`ERR Unrecognized XNACK option '${cString(args.next())}'`);
    }
  }
  if (words === undefined) throw NO_IDS;
  return {
    ids: idsOf(words),
    isForced,
    recount: (count) => fixed ?? (mode === 'SILENT' && count > 0 ? (addInt64(count, -1) as Int64) : count),
  };
}

interface Query {
  readonly minIdle: number;
  readonly count: number;
  readonly start: StreamId;
  readonly end: StreamId;
  readonly consumer: string | undefined;
}

function parseQuery(args: Args): Query {
  if (args.remaining < 3 || args.remaining > 6) throw SYNTAX;
  const minIdle = args.accept('IDLE') ? args.integer() : 0;
  const [start, end, count] = args.take(3);
  return {
    minIdle,
    count: integerOf(count),
    start: startOf(start),
    end: endOf(end),
    consumer: args.optional()?.toString(),
  };
}

function* matches(group: GroupView, { start, end, minIdle, consumer }: Query, now: number): Generator<PendingView> {
  const holder = consumer === undefined ? group : group.consumers.get(consumer);
  for (const entry of holder?.pending.values(start) ?? []) {
    if (end.isBefore(entry.id)) return;
    if (hasWaited(entry, minIdle, now)) yield entry;
  }
}

function writeSummary(reply: Reply, { pending, consumers }: GroupView): void {
  reply.array(4);
  reply.integer(pending.size);
  reply.bulk(pending.minKey()?.toString());
  reply.bulk(pending.maxKey()?.toString());
  if (pending.size === 0) {
    reply.nullArray();
    return;
  }
  const owners = inNameOrder(consumers).filter((consumer) => consumer.pending.size > 0);
  writeEach(reply, owners, Infinity, (owner) => reply.bulks([owner.name, owner.pending.size]));
}
