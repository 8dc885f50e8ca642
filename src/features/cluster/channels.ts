/** Pub/sub across a cluster. PUBLISH reaches the subscribers of every node, and SPUBLISH those of one shard. */
import type { Call } from '../../engine/call.ts';
import type { Engine } from '../../engine/engine.ts';
import { membersOf } from '../../engine/ports/replica-set.ts';
import { PubSub } from '../../engine/pubsub.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { slotOfKey } from '../../util/hashes/hash-slot.ts';
import type { ClusterView } from './membership.ts';

/** Passes a published message on to the other nodes. As in Redis, its reply counts only this node's subscribers. */
export function relay({ layout, shard, self }: ClusterView, { command: { name }, argv, failed }: Call): void {
  if (failed || (name !== 'publish' && name !== 'spublish')) return;
  for (const { servers } of name === 'publish' ? layout.shards : [shard]) {
    for (const member of membersOf(servers)) {
      if (member === self || !member.isUp) continue;
      member.engine.service(PubSub)[name === 'publish' ? 'publish' : 'publishToShard'](argv[1], argv[2]);
    }
  }
}

/** Ends the subscriptions to a slot's shard channels, or to all. Clients take that as the sign to look elsewhere. */
export function dropShardSubscribers(engine: Engine, slot?: number): void {
  const pubsub = engine.service(PubSub);
  for (const [channel, clients] of pubsub.shardChannels.byTopic) {
    if (slot !== undefined && slotOfKey(Slice.from(channel)) !== slot) continue;
    for (const client of clients) pubsub.unsubscribe(client, pubsub.shardChannels, channel);
  }
}
