import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { subcommand } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Tree } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import { Stream } from '../../store/values/stream.ts';
import type { EntryView } from '../../store/values/stream-view.ts';
import { type ConsumerView, type GroupView, inNameOrder, NEVER } from '../../structures/stream-group.ts';
import { difference, type StreamId } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { badSubcommand, NO_SUCH_KEY } from '../../util/reply-error.ts';
import { firstOf, noGroup, writeEntry, writeId } from './replies.ts';

type Facts = Readonly<Record<string, Tree>>;

const DEFAULT_FULL_COUNT = 10;

export const stream = subcommand({
  syntax: 'XINFO STREAM key [FULL [COUNT count]]',
  summary: 'Describes a stream, and with FULL also its entries, groups and consumers.',
  since: '5.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO', 'access')],
  run(call, args) {
    const { reply } = call;
    const found = existing(call, args.next());
    const count = args.isDone ? undefined : parseFull(call, args);
    const shown = (entry: EntryView | undefined): Tree => entry && (() => writeEntry(reply, entry));
    const { log, groups, idempotency } = found;
    idempotency.sweep(call.engine.store.now);
    const facts = overview(found);
    if (count === undefined) {
      facts.groups = groups.size;
      facts['first-entry'] = shown(log.first());
      facts['last-entry'] = shown(log.last());
    } else {
      facts.entries = firstOf(log.range(), count).map(shown);
      facts.groups = inNameOrder(groups).map((group) => groupInFull(found, group, count));
    }
    reply.tree(facts);
  },
});

export const groups = subcommand({
  syntax: 'XINFO GROUPS key',
  summary: 'Describes the consumer groups of a stream.',
  since: '5.0.0',
  arity: 3,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO', 'access')],
  run(call, args) {
    const found = existing(call, args.next());
    const describe = (group: GroupView): Facts =>
      addProgress({ name: group.name, consumers: group.consumers.size, pending: group.pending.size }, found, group);
    call.reply.tree(inNameOrder(found.groups).map(describe));
  },
});

export const consumers = subcommand({
  syntax: 'XINFO CONSUMERS key group',
  summary: 'Describes the consumers of a group.',
  since: '5.0.0',
  arity: 4,
  flags: ['readonly'],
  keys: [keyAt(2, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    const groupName = args.next().toString();
    const group = existing(call, key).groups.get(groupName);
    if (group === undefined) throw noGroup(key, groupName);
    const { now } = call.engine.store;
    const describe = ({ name, pending, seenAt, activeAt }: ConsumerView): Facts => ({
      name,
      pending: pending.size,
      idle: Math.max(now - seenAt, 0),
      inactive: activeAt === NEVER ? NEVER : Math.max(now - activeAt, 0),
    });
    call.reply.tree(inNameOrder(group.consumers).map(describe));
  },
});

function existing({ db }: Call, key: Slice): View<Stream> {
  const found = db.read(key, Stream);
  if (found === undefined) throw NO_SUCH_KEY;
  return found;
}

/** How many items to show of each list. */
function parseFull(call: Call, args: Args): number {
  if (!args.accept('FULL')) throw badSubcommand(call.argv);
  if (args.isDone) return DEFAULT_FULL_COUNT;
  if (args.remaining !== 2 || !args.accept('COUNT')) throw badSubcommand(call.argv);
  const count = args.integer();
  return count < 0 ? DEFAULT_FULL_COUNT : count || Infinity;
}

function overview({
  log,
  idempotency,
  lastId,
  maxDeletedId,
  entriesAdded,
  firstId,
}: View<Stream>): Record<string, Tree> {
  return {
    length: log.length,
    // There is no radix tree here: its keys are the blocks, and its nodes are given as the fewest it could have.
    'radix-tree-keys': log.blockCount,
    'radix-tree-nodes': log.blockCount + 1,
    'last-generated-id': idTree(lastId),
    'max-deleted-entry-id': idTree(maxDeletedId),
    'entries-added': signed(entriesAdded),
    'recorded-first-entry-id': idTree(firstId),
    'idmp-duration': idempotency.duration,
    'idmp-maxsize': idempotency.maxSize,
    'pids-tracked': idempotency.producers.size,
    'iids-tracked': idempotency.size,
    'iids-added': signed(idempotency.added),
    'iids-duplicates': signed(idempotency.duplicates),
  };
}

function addProgress(facts: Record<string, Tree>, found: View<Stream>, group: GroupView): Facts {
  facts['last-delivered-id'] = idTree(group.lastId);
  facts['entries-read'] = group.entriesRead && signed(group.entriesRead);
  facts.lag = found.lag(group);
  return facts;
}

function groupInFull(found: View<Stream>, group: GroupView, count: number): Facts {
  const pending = firstOf(group.pending.values(), count);
  return {
    ...addProgress({ name: group.name }, found, group),
    'pel-count': group.pending.size,
    'nacked-count': group.releasedCount,
    pending: pending.map(({ id, owner, deliveredAt, deliveries }) => [
      idTree(id),
      owner?.name ?? '',
      deliveredAt,
      deliveries,
    ]),
    consumers: inNameOrder(group.consumers).map((consumer) => consumerInFull(consumer, count)),
  };
}

function consumerInFull({ name, seenAt, activeAt, pending }: ConsumerView, count: number): Facts {
  return {
    name,
    'seen-time': seenAt,
    'active-time': activeAt,
    'pel-count': pending.size,
    pending: firstOf(pending.values(), count).map(({ id, deliveredAt, deliveries }) => [
      idTree(id),
      deliveredAt,
      deliveries,
    ]),
  };
}

function idTree(id: StreamId): Tree {
  return (reply) => writeId(reply, id);
}

/** The counters are unsigned, and a reply's integers are not. */
function signed(counter: Int64): Int64 {
  return difference(counter, 0);
}
