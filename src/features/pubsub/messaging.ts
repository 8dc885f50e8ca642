import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type CommandSpec, command, type FlagName } from '../../engine/command.ts';
import { requireHeap } from '../../engine/heap-room.ts';
import { keyAt, keysFrom } from '../../engine/key-specs.ts';
import { PropagateTo } from '../../engine/propagation.ts';
import { PubSub, subscriptionBytes } from '../../engine/pubsub.ts';
import { ReplyError } from '../../util/reply-error.ts';

type Kind = 'channels' | 'patterns' | 'shardChannels';

const UNSUBSCRIBING: readonly FlagName[] = ['pubsub', 'noscript', 'loading', 'stale'];
const SUBSCRIBING: readonly FlagName[] = ['denyoom', ...UNSUBSCRIBING];
const PUBLISHING: readonly FlagName[] = ['pubsub', 'loading', 'stale', 'fast', 'may_replicate'];

export const subscribe = command({
  syntax: 'SUBSCRIBE channel [channel ...]',
  summary: 'Starts receiving what is published to the channels.',
  since: '2.0.0',
  arity: -2,
  flags: SUBSCRIBING,
  run: subscribing('channels'),
});

export const psubscribe = command({
  syntax: 'PSUBSCRIBE pattern [pattern ...]',
  summary: 'Starts receiving what is published to any channel that fits the patterns.',
  since: '2.0.0',
  arity: -2,
  flags: SUBSCRIBING,
  run: subscribing('patterns'),
});

export const ssubscribe = command({
  syntax: 'SSUBSCRIBE shardchannel [shardchannel ...]',
  summary: 'Starts receiving from shard channels, which a cluster places as it places keys.',
  since: '7.0.0',
  arity: -2,
  flags: SUBSCRIBING,
  keys: [keysFrom(1, 'not_key')],
  run: subscribing('shardChannels'),
});

export const unsubscribe = command({
  syntax: 'UNSUBSCRIBE [channel [channel ...]]',
  summary: 'Leaves the channels, or all of them.',
  since: '2.0.0',
  arity: -1,
  flags: UNSUBSCRIBING,
  run: unsubscribing('channels'),
});

export const punsubscribe = command({
  syntax: 'PUNSUBSCRIBE [pattern [pattern ...]]',
  summary: 'Leaves the patterns, or all of them.',
  since: '2.0.0',
  arity: -1,
  flags: UNSUBSCRIBING,
  run: unsubscribing('patterns'),
});

export const sunsubscribe = command({
  syntax: 'SUNSUBSCRIBE [shardchannel [shardchannel ...]]',
  summary: 'Leaves the shard channels, or all of them.',
  since: '7.0.0',
  arity: -1,
  flags: UNSUBSCRIBING,
  keys: [keysFrom(1, 'not_key')],
  run: unsubscribing('shardChannels'),
});

export const publish = command({
  syntax: 'PUBLISH channel message',
  summary: "Sends a message to a channel's subscribers, and counts them.",
  since: '2.0.0',
  arity: 3,
  flags: PUBLISHING,
  run: publishing('publish'),
});

export const spublish = command({
  syntax: 'SPUBLISH shardchannel message',
  summary: "Sends a message to a shard channel's subscribers, and counts them.",
  since: '7.0.0',
  arity: 3,
  flags: PUBLISHING,
  keys: [keyAt(1, 'not_key')],
  run: publishing('publishToShard'),
});

function subscribing(kind: Kind): CommandSpec['run'] {
  return ({ engine, client, parent }: Call, args: Args): void => {
    // The two older commands work inside MULTI only because they always have.
    if (kind === 'shardChannels' && parent !== undefined) {
      throw new ReplyError("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
    }
    const pubsub = engine.service(PubSub);
    const topics = args.rest();
    requireHeap(
      engine,
      topics.reduce((sum, topic) => sum + subscriptionBytes(topic, true), 0),
    );
    for (const topic of topics) pubsub.subscribe(client, pubsub[kind], topic.toString());
  };
}

function unsubscribing(kind: Kind): CommandSpec['run'] {
  return ({ engine, client }: Call, args: Args): void => {
    const pubsub = engine.service(PubSub);
    const topics = args.isDone ? [...pubsub[kind].topicsOf(client)] : args.rest().map(String);
    for (const topic of topics.length > 0 ? topics : [undefined]) pubsub.unsubscribe(client, pubsub[kind], topic);
  };
}

function publishing(method: 'publish' | 'publishToShard'): CommandSpec['run'] {
  return ({ engine, db, reply, argv }: Call, args: Args): void => {
    reply.integer(engine.service(PubSub)[method](args.next(), args.next()));
    // Replicas have subscribers of their own. The AOF has none, and a cluster relays messages by itself.
    if (engine.mode !== 'cluster') engine.propagation.add(db.id, argv, PropagateTo.replicas);
  };
}
