import { integerIn } from '../../engine/args.ts';
import type { Member } from '../../engine/ports/replica-set.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';
import type { Shard } from './layout.ts';
import type { ClusterView } from './membership.ts';

const BAD_SLOT = new ReplyError('ERR Invalid or out of range slot');

export function slotIn(word: Slice): number {
  return integerIn(word, 0, SLOT_COUNT - 1, BAD_SLOT);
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
