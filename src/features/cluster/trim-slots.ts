import { command } from '../../engine/command.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { slotRanges } from './arguments.ts';
import { clusterViewOf } from './membership.ts';
import { dropKeys, keysInSlots } from './slot-keys.ts';

const NO_RANGES = new ReplyError('ERR missing ranges argument');
const BAD_COUNT = new ReplyError('ERR invalid number of ranges');

export const trimSlots = command({
  syntax: 'TRIMSLOTS RANGES numranges start-slot end-slot [start-slot end-slot ...]',
  summary: 'Deletes the keys that this node still holds in slots that it does not serve.',
  since: '8.4.0',
  arity: -5,
  flags: ['write'],
  categories: ['keyspace', 'dangerous'],
  run(call, args) {
    const { layout, shard, isPrimary } = clusterViewOf(call.engine);
    args.keyword(['RANGES'], NO_RANGES);
    const count = args.integer();
    if (count > SLOT_COUNT || count * 2 !== args.remaining) throw BAD_COUNT;
    const slots = new Set<number>();
    for (const slot of slotRanges(call, args)) {
      if (slots.has(slot)) throw new ReplyError(`ERR Slot ${slot} specified multiple times`);
      slots.add(slot);
    }
    const served = [...slots].find((slot) => layout.ownerOf(slot) === shard);
    if (served !== undefined && isPrimary && !call.client.isReplaying) {
      throw new ReplyError(`ERR the slot ${served} is served by this node`);
    }
    dropKeys(call.engine, keysInSlots(call.engine, slots));
    // Each deletion has been propagated by itself, so a replay needs no cluster.
    call.propagateNothing();
    call.reply.ok();
  },
});
