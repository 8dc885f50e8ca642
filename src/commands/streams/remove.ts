import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { type ReferencePolicy, Stream } from '../../store/values/stream.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { countedIds, idsOf } from './ids.ts';
import { writeIntegers } from './replies.ts';
import { POLICIES, Trimming } from './trimming.ts';

const BAD_COUNT = new ReplyError('ERR Number of IDs must be a positive integer');
const TOO_FEW_IDS = new ReplyError('ERR The `numids` parameter must match the number of arguments');
const NO_IDS = new ReplyError('ERR IDS option is required');

/** What XDELEX and XACKDEL answer for each id. */
const Outcome = { unknown: -1, deleted: 1, stillReferenced: 2 } as const;

export const xtrim = command({
  syntax: 'XTRIM key <MAXLEN | MINID> [= | ~] threshold [LIMIT count] [KEEPREF | DELREF | ACKED]',
  summary: 'Removes the oldest entries of a stream, down to a length or up to an id.',
  since: '5.0.0',
  arity: -4,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'delete')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    const trimming = new Trimming();
    while (!args.isDone) if (!trimming.accept(args)) throw SYNTAX;
    trimming.finish(call, true);
    const removed = call.db.update(key, Stream, 'xtrim', (stream) => {
      const count = trimming.apply(stream);
      if (count > 0) call.propagateList(trimming.exactWords(call, stream));
      return count;
    });
    call.reply.integer(removed ?? 0);
  },
});

export const xdel = command({
  syntax: 'XDEL key id [id ...]',
  summary: 'Removes entries from a stream by id.',
  since: '5.0.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete')],
  run({ db, reply }, args) {
    const removed = db.update(args.next(), Stream, 'xdel', (stream) =>
      idsOf(args.rest()).filter((id) => stream.delete(id)),
    );
    reply.integer(removed?.length ?? 0);
  },
});

export const xdelex = command({
  syntax: 'XDELEX key [KEEPREF | DELREF | ACKED] IDS numids id [id ...]',
  summary: 'Removes entries from a stream, with a say in what becomes of them in its consumer groups.',
  since: '8.2.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete')],
  run(call, args) {
    const key = args.next();
    const exists = call.db.read(key, Stream, 'write') !== undefined;
    const { policy, words } = parseDeletion(args);
    writeIntegers(call.reply, exists ? deleteEntries(call, key, idsOf(words), policy) : allUnknown(words));
  },
});

export const xackdel = command({
  syntax: 'XACKDEL key group [KEEPREF | DELREF | ACKED] IDS numids id [id ...]',
  summary: 'Acknowledges pending entries for a consumer group, and removes them from the stream.',
  since: '8.2.0',
  arity: -6,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update', 'delete')],
  run(call, args) {
    const key = args.next();
    const group = args.next().toString();
    const exists = call.db.read(key, Stream)?.groups.has(group);
    const { policy, words } = parseDeletion(args);
    writeIntegers(call.reply, exists ? deleteEntries(call, key, idsOf(words), policy, group) : allUnknown(words));
  },
});

function parseDeletion(args: Args): { policy: ReferencePolicy; words: Slice[] } {
  let policy: ReferencePolicy | undefined;
  let words: Slice[] | undefined;
  while (!args.isDone) {
    if (args.accept('IDS', 1)) words = countedIds(args, BAD_COUNT, TOO_FEW_IDS);
    else if (policy === undefined) policy = args.keyword(POLICIES);
    else throw SYNTAX;
  }
  if (words === undefined) throw NO_IDS;
  return { policy: policy ?? 'KEEPREF', words };
}

function allUnknown(words: readonly Slice[]): number[] {
  return words.map(() => Outcome.unknown);
}

/**
 * With a group, only what it has pending is deleted. The PELs are updated first and separately, because only
 * deleting an entry sends a keyspace notification or touches WATCH.
 */
function deleteEntries({ db }: Call, key: Slice, ids: StreamId[], policy: ReferencePolicy, group?: string): number[] {
  const outcomes: number[] = [];
  db.updateAside(key, Stream, [], (stream) => {
    for (const id of ids) {
      if (group !== undefined && !stream.editGroup(group)?.acknowledge(id)) {
        outcomes.push(Outcome.unknown);
        continue;
      }
      if (policy === 'DELREF') stream.dropReferences(id);
      outcomes.push(policy === 'ACKED' && stream.isReferenced(id) ? Outcome.stillReferenced : Outcome.deleted);
    }
  });
  db.update(key, Stream, 'xdel', (stream) => {
    ids.forEach((id, index) => {
      if (outcomes[index] === Outcome.deleted && !stream.delete(id) && group === undefined) {
        outcomes[index] = Outcome.unknown;
      }
    });
  });
  return outcomes;
}
