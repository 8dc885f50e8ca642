/** The commands that only a sentinel has, or that it answers in its own way. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type CommandSpec, command, type FlagName, subcommand } from '../../engine/command.ts';
import { refusedSubcommand } from '../../engine/ports/replica-set.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { globMatches } from '../../util/glob.ts';
import { ReplyError, wrongArity } from '../../util/reply-error.ts';
import { describePrimary, describeReplica, describeSentinel } from './description.ts';
import { Watch } from './watch.ts';

const ADMIN: readonly FlagName[] = ['admin'];
const BARE: Pick<CommandSpec, 'since' | 'arity' | 'flags'> = { since: '2.8.4', arity: 2, flags: ADMIN };
const BY_NAME: typeof BARE = { ...BARE, arity: 3 };

function watchNamed({ engine }: Call, args: Args): Watch {
  const watch = engine.service(Watch);
  if (args.next().toString() !== watch.watched.name) throw new ReplyError('ERR No such master with that name');
  return watch;
}

export const sentinel = command({
  ...BARE,
  syntax: 'SENTINEL subcommand [argument ...]',
  summary: 'Groups the SENTINEL subcommands.',
  arity: -2,
  run() {
    throw wrongArity('sentinel');
  },
});

export const getPrimaryAddress = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL GET-MASTER-ADDR-BY-NAME master-name',
  summary: "Gives the primary's host and port.",
  run({ engine, reply }, args) {
    const { name, servers } = engine.service(Watch).watched;
    if (args.next().toString() === name) reply.bulks([servers.primary.host, servers.primary.port]);
    else reply.nullArray();
  },
});

export const masters = subcommand({
  ...BARE,
  syntax: 'SENTINEL MASTERS',
  summary: 'Describes every primary that is watched.',
  run: ({ engine, reply }) => reply.tree([describePrimary(engine.service(Watch))]),
});

export const master = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL MASTER master-name',
  summary: 'Describes a primary.',
  run: (call, args) => call.reply.tree(describePrimary(watchNamed(call, args))),
});

export const replicas = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL REPLICAS master-name',
  summary: "Describes a primary's replicas.",
  since: '5.0.0',
  run(call, args) {
    const watch = watchNamed(call, args);
    const announced = watch.watched.servers.replicas.filter(({ engine }) => engine.settings['replica-announced']);
    call.reply.tree(announced.map((replica) => describeReplica(watch, replica)));
  },
});

export const slaves = subcommand({
  ...replicas.spec,
  syntax: 'SENTINEL SLAVES master-name',
  summary: 'The old name of SENTINEL REPLICAS.',
  since: '2.8.0',
});

export const sentinels = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL SENTINELS master-name',
  summary: 'Describes the other sentinels that watch a primary.',
  run(call, args) {
    const watch = watchNamed(call, args);
    const others = watch.watched.sentinels.filter((other) => other !== watch.self);
    call.reply.tree(others.map((other) => describeSentinel(watch, other)));
  },
});

export const myId = subcommand({
  ...BARE,
  syntax: 'SENTINEL MYID',
  summary: "Gives this sentinel's id.",
  since: '6.2.0',
  run: ({ engine, reply }) => reply.bulk(engine.service(Watch).self.id),
});

export const checkQuorum = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL CKQUORUM master-name',
  summary: 'Says whether most of the sentinels are up.',
  run(call, args) {
    const { usableSentinels, quorum } = watchNamed(call, args);
    if (usableSentinels < quorum) {
      throw new ReplyError(
        `NOQUORUM ${usableSentinels} usable Sentinels. Not enough available Sentinels to reach the specified quorum for this master. Not enough available Sentinels to reach the majority and authorize a failover`,
      );
    }
    call.reply.status(`OK ${usableSentinels} usable Sentinels. Quorum and failover authorization can be reached`);
  },
});

export const isPrimaryDown = subcommand({
  ...BARE,
  syntax: 'SENTINEL IS-MASTER-DOWN-BY-ADDR ip port current-epoch runid',
  summary: 'Says whether the primary at an address is down. It never comes with a vote.',
  arity: 6,
  run({ engine, reply }, args) {
    const { primary } = engine.service(Watch).watched.servers;
    const host = args.next().toString();
    const port = args.integer();
    // The epoch must be a number, though no vote depends on it.
    args.integer();
    reply.tree([Number(host === primary.host && port === primary.port && !primary.isUp), '*', 0]);
  },
});

export const failover = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL FAILOVER master-name',
  summary: 'Starts promoting a replica.',
  run(call, args) {
    const { servers } = watchNamed(call, args).watched;
    const { candidate } = servers;
    if (candidate === undefined) throw new ReplyError('NOGOODSLAVE No suitable replica to promote');
    if (!servers.startFailover(candidate)) throw new ReplyError('INPROG Failover already in progress');
    call.reply.ok();
  },
});

export const reset = subcommand({
  ...BY_NAME,
  syntax: 'SENTINEL RESET pattern',
  summary:
    'Counts the primaries whose name fits. What this sentinel knows is never out of date, so it forgets nothing.',
  run: ({ engine, reply }, args) =>
    reply.integer(globMatches(args.next(), Slice.from(engine.service(Watch).watched.name))),
});

export const pendingScripts = subcommand({
  ...BARE,
  syntax: 'SENTINEL PENDING-SCRIPTS',
  summary: 'Lists the notification scripts that wait to run. This sentinel runs none.',
  run: ({ reply }) => reply.array(0),
});

export const monitor = refusedSubcommand('SENTINEL MONITOR name ip port quorum', '2.8.4', 6, ADMIN);
export const remove = refusedSubcommand('SENTINEL REMOVE master-name', '2.8.4', 3, ADMIN);
export const set = refusedSubcommand('SENTINEL SET master-name option value [option value ...]', '2.8.4', -5, ADMIN);
export const config = refusedSubcommand('SENTINEL CONFIG action argument [argument ...]', '6.2.0', -4, ADMIN);
export const flushConfig = refusedSubcommand('SENTINEL FLUSHCONFIG', '2.8.4', 2, ADMIN);
export const debug = refusedSubcommand('SENTINEL DEBUG [parameter value [parameter value ...]]', '7.0.0', -2, ADMIN);
export const infoCache = refusedSubcommand('SENTINEL INFO-CACHE nodename [nodename ...]', '3.2.0', -3, ADMIN);
export const simulateFailure = refusedSubcommand('SENTINEL SIMULATE-FAILURE mode [mode ...]', '3.2.0', -3, ADMIN);

export const role = command({
  syntax: 'ROLE',
  summary: 'Says that this is a sentinel, and names the primaries that it watches.',
  since: '2.8.12',
  arity: 1,
  flags: ['noscript', 'loading', 'stale', 'fast'],
  categories: ['admin', 'dangerous'],
  run: ({ engine, reply }) => reply.tree(['sentinel', [engine.service(Watch).watched.name]]),
});

export const publish = command({
  syntax: 'PUBLISH channel message',
  summary: "Refused: a sentinel's channels carry only its own events.",
  since: '2.0.0',
  arity: 3,
  flags: ['pubsub', 'loading', 'stale', 'fast'],
  run() {
    throw new ReplyError('ERR Only HELLO messages are accepted by Sentinel instances.');
  },
});
