import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type CommandSpec, type FlagName, subcommand } from '../../engine/command.ts';
import { PubSub } from '../../engine/pubsub.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { globMatches } from '../../util/glob.ts';
import { badSubcommand } from '../../util/reply-error.ts';

type Kind = 'channels' | 'shardChannels';

const FLAGS: readonly FlagName[] = ['pubsub', 'loading', 'stale'];

export const channels = subcommand({
  syntax: 'PUBSUB CHANNELS [pattern]',
  summary: 'Lists the channels that have subscribers.',
  since: '2.8.0',
  arity: -2,
  flags: FLAGS,
  run: listing('channels'),
});

export const shardchannels = subcommand({
  syntax: 'PUBSUB SHARDCHANNELS [pattern]',
  summary: 'Lists the shard channels that have subscribers.',
  since: '7.0.0',
  arity: -2,
  flags: FLAGS,
  run: listing('shardChannels'),
});

export const numsub = subcommand({
  syntax: 'PUBSUB NUMSUB [channel [channel ...]]',
  summary: "Counts each channel's subscribers.",
  since: '2.8.0',
  arity: -2,
  flags: FLAGS,
  run: counting('channels'),
});

export const shardnumsub = subcommand({
  syntax: 'PUBSUB SHARDNUMSUB [shardchannel [shardchannel ...]]',
  summary: "Counts each shard channel's subscribers.",
  since: '7.0.0',
  arity: -2,
  flags: FLAGS,
  run: counting('shardChannels'),
});

export const numpat = subcommand({
  syntax: 'PUBSUB NUMPAT',
  summary: 'Counts the distinct patterns that are subscribed to.',
  since: '2.8.0',
  arity: 2,
  flags: FLAGS,
  run({ engine, reply }) {
    reply.integer(engine.service(PubSub).patterns.byTopic.size);
  },
});

function listing(kind: Kind): CommandSpec['run'] {
  return ({ engine, reply, argv }: Call, args: Args): void => {
    const pattern = args.optional();
    if (!args.isDone) throw badSubcommand(argv);
    const topics = [...engine.service(PubSub)[kind].byTopic.keys()];
    reply.bulks(topics.filter((topic) => pattern === undefined || globMatches(pattern, Slice.from(topic))));
  };
}

function counting(kind: Kind): CommandSpec['run'] {
  return ({ engine, reply }: Call, args: Args): void => {
    reply.array(args.remaining * 2);
    for (const topic of args.rest()) {
      reply.bulk(topic);
      reply.integer(engine.service(PubSub)[kind].clientsOf(topic.toString()).size);
    }
  };
}
