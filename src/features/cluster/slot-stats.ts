import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { subcommand } from '../../engine/command.ts';
import { slotIn } from '../../engine/ports/own-slots.ts';
import { SLOT_COUNT, slotOfKey } from '../../util/hashes/hash-slot.ts';
import { badSubcommand, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { clusterViewOf } from './membership.ts';

const BAD_LIMIT = new ReplyError(`ERR Limit has to lie in between 1 and ${SLOT_COUNT} (maximum number of slots).`);

export const slotStats = subcommand({
  syntax: 'CLUSTER SLOT-STATS <SLOTSRANGE start-slot end-slot | ORDERBY metric [LIMIT limit] [ASC | DESC]>',
  summary: "Counts the keys in each of this shard's slots.",
  since: '8.2.0',
  arity: -4,
  flags: ['loading', 'stale'],
  tips: ['nondeterministic_output', 'request_policy:all_shards'],
  run(call, args) {
    const { layout, shard } = clusterViewOf(call.engine);
    const counts = new Uint32Array(SLOT_COUNT);
    call.db.forEach(({ key }) => {
      counts[slotOfKey(key)]++;
    });
    const owned = [...counts.keys()].filter((slot) => layout.ownerOf(slot) === shard);
    const chosen = args.accept('ORDERBY') ? ranked(owned, counts, args) : inRange(owned, call, args);
    call.reply.tree(chosen.map((slot) => [slot, { 'key-count': counts[slot] }]));
  },
});

function inRange(slots: readonly number[], { argv }: Call, args: Args): number[] {
  if (args.remaining !== 3 || !args.accept('SLOTSRANGE')) throw badSubcommand(argv);
  const [first, last] = args.rest().map(slotIn);
  if (first > last) throw new ReplyError(`ERR Start slot number ${first} is greater than end slot number ${last}`);
  return slots.filter((slot) => slot >= first && slot <= last);
}

function ranked(slots: readonly number[], counts: Uint32Array, args: Args): number[] {
  if (!args.accept('KEY-COUNT')) throw new ReplyError('ERR Unrecognized sort metric for ORDERBY.');
  const limits: number[] = [];
  const directions: string[] = [];
  while (!args.isDone) {
    const direction = args.oneOf(['ASC', 'DESC']);
    if (direction !== undefined) directions.push(direction);
    else if (args.accept('LIMIT', 1)) limits.push(args.integerIn(1, SLOT_COUNT, BAD_LIMIT));
    else throw SYNTAX;
    if (limits.length > 1 || directions.length > 1) {
      throw new ReplyError('ERR Multiple filters of the same type are disallowed.');
    }
  }
  const sign = directions[0] === 'ASC' ? 1 : -1;
  return slots.toSorted((a, b) => sign * (counts[a] - counts[b])).slice(0, limits[0]);
}
