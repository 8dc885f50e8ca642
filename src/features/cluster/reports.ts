/** The CLUSTER subcommands that change nothing. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type Command, type CommandSpec, subcommand } from '../../engine/command.ts';
import { helpSpec } from '../../engine/help.ts';
import { membersOf } from '../../engine/ports/replica-set.ts';
import { SLOT_COUNT, slotOfKey } from '../../util/hashes/hash-slot.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { nodeNamed, shardOfPrimary } from './arguments.ts';
import { infoFields, nodeLine, shardsTree, slotsTree } from './description.ts';
import { clusterViewOf } from './membership.ts';
import { keysInSlot } from './slot-keys.ts';

const REPORT: Pick<CommandSpec, 'since' | 'arity' | 'flags' | 'tips'> = {
  since: '3.0.0',
  arity: 2,
  flags: ['loading', 'stale'],
  tips: ['nondeterministic_output'],
};
const ABOUT_A_NODE: typeof REPORT = { ...REPORT, arity: 3, flags: ['admin', 'loading', 'stale'] };

export const help = subcommand({
  ...REPORT,
  syntax: 'CLUSTER HELP',
  summary: 'Lists the subcommands.',
  since: '5.0.0',
  tips: [],
  run(call, args) {
    clusterViewOf(call.engine);
    return helpSpec(call.engine.commands.named('cluster') as Command).run(call, args);
  },
});

export const info = subcommand({
  ...REPORT,
  syntax: 'CLUSTER INFO',
  summary: 'Says whether the cluster is up, and counts its nodes and slots.',
  run({ engine, reply }) {
    const fields = Object.entries(infoFields(clusterViewOf(engine)));
    reply.verbatim(fields.map(([name, value]) => `${name}:${value}\r\n`).join(''));
  },
});

export const nodes = subcommand({
  ...REPORT,
  syntax: 'CLUSTER NODES',
  summary: 'Describes each node in a line: its address, role, state and slots.',
  run({ engine, reply }) {
    const view = clusterViewOf(engine);
    const lines = view.layout.shards.flatMap((shard) =>
      membersOf(shard.servers).map((member) => `${nodeLine(view, shard, member)}\n`),
    );
    reply.verbatim(lines.join(''));
  },
});

export const slots = subcommand({
  ...REPORT,
  syntax: 'CLUSTER SLOTS',
  summary: 'Lists the ranges of slots, each with its primary and replicas.',
  run: ({ engine, reply }) => reply.tree(slotsTree(clusterViewOf(engine))),
});

export const shards = subcommand({
  ...REPORT,
  syntax: 'CLUSTER SHARDS',
  summary: 'Lists the shards, each with its slots and nodes.',
  since: '7.0.0',
  run: ({ engine, reply }) => reply.tree(shardsTree(clusterViewOf(engine))),
});

export const myId = subcommand({
  ...REPORT,
  syntax: 'CLUSTER MYID',
  summary: "Gives this node's id.",
  tips: [],
  run: ({ engine, reply }) => reply.bulk(clusterViewOf(engine).self.id),
});

export const myShardId = subcommand({
  ...REPORT,
  syntax: 'CLUSTER MYSHARDID',
  summary: "Gives the id of this node's shard.",
  since: '7.2.0',
  run: ({ engine, reply }) => reply.bulk(clusterViewOf(engine).shard.servers.id),
});

export const links = subcommand({
  ...REPORT,
  syntax: 'CLUSTER LINKS',
  summary: 'Lists the gossip connections. Nodes that share a process need none.',
  since: '7.0.0',
  run({ engine, reply }) {
    clusterViewOf(engine);
    reply.array(0);
  },
});

export const replicas = subcommand({
  ...ABOUT_A_NODE,
  syntax: 'CLUSTER REPLICAS node-id',
  summary: "Describes a primary's replicas, as CLUSTER NODES does.",
  since: '5.0.0',
  run: listReplicas,
});

export const slaves = subcommand({
  ...ABOUT_A_NODE,
  syntax: 'CLUSTER SLAVES node-id',
  summary: 'The old name of CLUSTER REPLICAS.',
  run: listReplicas,
});

function listReplicas({ engine, reply }: Call, args: Args): void {
  const view = clusterViewOf(engine);
  const shard = shardOfPrimary(nodeNamed(view, args.next()), 'The specified');
  reply.bulks(shard.servers.replicas.map((replica) => nodeLine(view, shard, replica)));
}

export const countFailureReports = subcommand({
  ...ABOUT_A_NODE,
  syntax: 'CLUSTER COUNT-FAILURE-REPORTS node-id',
  summary: 'Counts the other primaries that cannot reach a node.',
  run({ engine, reply }, args) {
    const view = clusterViewOf(engine);
    const { member } = nodeNamed(view, args.next());
    const witnesses = view.layout.shards.filter(({ servers: { primary } }) => primary !== view.self && primary.isUp);
    reply.integer(view.isReachable(member) ? 0 : witnesses.length);
  },
});

export const keySlot = subcommand({
  ...REPORT,
  syntax: 'CLUSTER KEYSLOT key',
  summary: "Gives a key's slot.",
  arity: 3,
  tips: [],
  run({ engine, reply }, args) {
    clusterViewOf(engine);
    reply.integer(slotOfKey(args.next()));
  },
});

export const countKeysInSlot = subcommand({
  syntax: 'CLUSTER COUNTKEYSINSLOT slot',
  summary: "Counts this node's keys in a slot.",
  since: '3.0.0',
  arity: 3,
  flags: ['stale'],
  run({ engine, reply }, args) {
    clusterViewOf(engine);
    const slot = args.integer();
    if (slot < 0 || slot >= SLOT_COUNT) throw new ReplyError('ERR Invalid slot');
    reply.integer(keysInSlot(engine, slot).length);
  },
});

export const getKeysInSlot = subcommand({
  ...REPORT,
  syntax: 'CLUSTER GETKEYSINSLOT slot count',
  summary: "Lists some of this node's keys in a slot.",
  arity: 4,
  flags: ['stale'],
  run({ engine, reply }, args) {
    clusterViewOf(engine);
    const [slot, count] = [args.integer(), args.integer()];
    if (slot < 0 || slot >= SLOT_COUNT || count < 0) throw new ReplyError('ERR Invalid slot or number of keys');
    reply.bulks(keysInSlot(engine, slot).slice(0, count));
  },
});
