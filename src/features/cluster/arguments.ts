import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { slotIn } from '../../engine/ports/own-slots.ts';
import type { Member } from '../../engine/ports/replica-set.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { cString, ReplyError, wrongArity } from '../../util/reply-error.ts';
import type { Shard } from './layout.ts';
import type { ClusterView } from './membership.ts';

export function* slotRanges({ command }: Call, args: Args): Iterable<number> {
  if (args.remaining % 2 !== 0) throw wrongArity(command.name);
  while (!args.isDone) {
    const [first, last] = args.take(2).map(slotIn);
    if (first > last) throw new ReplyError(`ERR start slot number ${first} is greater than end slot number ${last}`);
    for (let slot = first; slot <= last; slot++) yield slot;
  }
}

export function nodeNamed(view: ClusterView, id: Slice, complaint = 'Unknown node'): { member: Member; shard: Shard } {
  const found = view.find(id.toString());
  if (found === undefined) throw new ReplyError(`ERR ${complaint} ${cString(id)}`);
  return found;
}

/** The shard whose primary has this id. */
export function shardOfPrimary({ member, shard }: { member: Member; shard: Shard }, subject: string): Shard {
  if (member !== shard.servers.primary) throw new ReplyError(`ERR ${subject} node is not a master`);
  return shard;
}
