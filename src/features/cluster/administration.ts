/** The CLUSTER subcommands that change the layout. Every node sees a change at once. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type CommandSpec, type Declaration, type FlagName, subcommand } from '../../engine/command.ts';
import { slotIn } from '../../engine/ports/own-slots.ts';
import { refusedSubcommand } from '../../engine/ports/replica-set.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { badSubcommand, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { nodeNamed, shardOfPrimary, slotRanges } from './arguments.ts';
import type { Shard } from './layout.ts';
import { type ClusterView, clusterViewOf } from './membership.ts';
import { dropKeys, keysInSlot } from './slot-keys.ts';

const FLAGS: readonly FlagName[] = ['admin', 'stale', 'no_async_loading'];
const CHANGE: Pick<CommandSpec, 'since' | 'flags'> = { since: '3.0.0', flags: FLAGS };
const UNPREDICTABLE: readonly string[] = ['nondeterministic_output'];

export const addSlots = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER ADDSLOTS slot [slot ...]',
  summary: "Gives slots that have no owner to this node's shard.",
  arity: -3,
  run: changingSlots('add', listedSlots),
});

export const addSlotsRange = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER ADDSLOTSRANGE start-slot end-slot [start-slot end-slot ...]',
  summary: "Gives ranges of slots that have no owner to this node's shard.",
  since: '7.0.0',
  arity: -4,
  run: changingSlots('add', slotRanges),
});

export const delSlots = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER DELSLOTS slot [slot ...]',
  summary: 'Leaves slots without an owner.',
  arity: -3,
  run: changingSlots('delete', listedSlots),
});

export const delSlotsRange = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER DELSLOTSRANGE start-slot end-slot [start-slot end-slot ...]',
  summary: 'Leaves ranges of slots without an owner.',
  since: '7.0.0',
  arity: -4,
  run: changingSlots('delete', slotRanges),
});

function changingSlots(action: 'add' | 'delete', read: typeof slotRanges): CommandSpec['run'] {
  return (call, args) => {
    const { layout, shard } = clusterViewOf(call.engine);
    const slots = new Set<number>();
    for (const slot of read(call, args)) {
      const isOwned = layout.ownerOf(slot) !== undefined;
      if (isOwned === (action === 'add')) {
        throw new ReplyError(`ERR Slot ${slot} is already ${isOwned ? 'busy' : 'unassigned'}`);
      }
      if (slots.has(slot)) throw new ReplyError(`ERR Slot ${slot} specified multiple times`);
      slots.add(slot);
    }
    for (const slot of slots) layout.assign(slot, action === 'add' ? shard : undefined);
    call.reply.ok();
  };
}

function listedSlots(_call: Call, args: Args): Iterable<number> {
  return args.rest().map(slotIn);
}

export const flushSlots = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER FLUSHSLOTS',
  summary: "Leaves all of this node's slots without an owner. The node must be empty.",
  arity: 2,
  run({ engine, db, reply }) {
    const { layout, shard, isPrimary } = clusterViewOf(engine);
    if (db.size > 0) throw new ReplyError('ERR DB must be empty to perform CLUSTER FLUSHSLOTS.');
    for (let slot = 0; isPrimary && slot < SLOT_COUNT; slot++) {
      if (layout.ownerOf(slot) === shard) layout.assign(slot, undefined);
    }
    reply.ok();
  },
});

export const setSlot = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER SETSLOT slot <IMPORTING node-id | MIGRATING node-id | NODE node-id | STABLE>',
  summary: 'Takes one step in moving a slot: marks either end, names the new owner, or calls the move off.',
  arity: -4,
  run({ engine, reply }, args) {
    const view = clusterViewOf(engine);
    if (!view.isPrimary) throw new ReplyError('ERR Please use SETSLOT only with masters.');
    const slot = slotIn(args.next());
    const step = args.remaining === 2 ? args.oneOf(['IMPORTING', 'MIGRATING', 'NODE']) : undefined;
    if (step === 'NODE') handOver(view, slot, shardOfPrimary(nodeNamed(view, args.next()), 'Target'));
    else if (step !== undefined) markMove(view, slot, step === 'MIGRATING', args.next());
    else if (args.remaining === 1 && args.accept('STABLE')) view.shard.settle(slot);
    else throw new ReplyError('ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP');
    reply.ok();
  },
});

function markMove(view: ClusterView, slot: number, isLeaving: boolean, otherId: Slice): void {
  const { layout, shard } = view;
  if ((layout.ownerOf(slot) === shard) !== isLeaving) {
    throw new ReplyError(`ERR I'm ${isLeaving ? 'not' : 'already'} the owner of hash slot ${slot}`);
  }
  const other = shardOfPrimary(nodeNamed(view, otherId, "I don't know about node"), 'Target');
  shard[isLeaving ? 'migrating' : 'importing'].set(slot, other);
}

/** As in Redis, an owner will not give away a slot that has keys, but loses them if another node takes it. */
function handOver({ layout, shard }: ClusterView, slot: number, target: Shard): void {
  const owner = layout.ownerOf(slot);
  if (owner !== undefined && owner !== target) {
    const { engine } = owner.servers.primary;
    const stranded = keysInSlot(engine, slot);
    if (owner === shard && stranded.length > 0) {
      throw new ReplyError(
        `ERR Can't assign hashslot ${slot} to a different node while I still hold keys for this hash slot.`,
      );
    }
    if (!engine.isStopped) dropKeys(engine, stranded);
  }
  layout.assign(slot, target);
}

export const failover = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER FAILOVER [FORCE | TAKEOVER]',
  summary: 'Makes this replica the primary of its shard.',
  arity: -2,
  run({ engine, reply, argv }, args) {
    const { shard, self, isPrimary } = clusterViewOf(engine);
    if (args.remaining > 1) throw badSubcommand(argv);
    const isForced = args.oneOf(['FORCE', 'TAKEOVER']) !== undefined;
    if (!args.isDone) throw SYNTAX;
    if (isPrimary) throw new ReplyError('ERR You should send CLUSTER FAILOVER to a replica');
    if (!isForced && !shard.servers.primary.isUp) {
      throw new ReplyError('ERR Master is down or failed, please use CLUSTER FAILOVER FORCE');
    }
    shard.servers.startFailover(self);
    reply.ok();
  },
});

export const bumpEpoch = subcommand({
  ...CHANGE,
  syntax: 'CLUSTER BUMPEPOCH',
  summary: "Makes this shard's epoch the highest in the cluster.",
  arity: 2,
  tips: UNPREDICTABLE,
  run({ engine, reply }) {
    const { layout, shard } = clusterViewOf(engine);
    reply.status(`${layout.bumpEpoch(shard) ? 'BUMPED' : 'STILL'} ${shard.servers.epoch}`);
  },
});

export const meet = refused('CLUSTER MEET ip port [cluster-bus-port]', -4);
export const forget = refused('CLUSTER FORGET node-id', 3);
export const replicate = refused('CLUSTER REPLICATE node-id', 3);
export const setConfigEpoch = refused('CLUSTER SET-CONFIG-EPOCH config-epoch', 3);
export const saveConfig = refused('CLUSTER SAVECONFIG', 2);
export const reset = refused('CLUSTER RESET [HARD | SOFT]', -2, '3.0.0', ['admin', 'noscript', 'stale']);
export const migration = refused('CLUSTER MIGRATION action argument [argument ...]', -4, '8.4.0');
export const syncSlots = refused('CLUSTER SYNCSLOTS action [argument ...]', -3, '8.4.0', FLAGS, UNPREDICTABLE);

function refused(
  syntax: string,
  arity: number,
  since = '3.0.0',
  flags = FLAGS,
  tips: readonly string[] = [],
): Declaration {
  return refusedSubcommand(syntax, since, arity, flags, { tips, check: clusterViewOf });
}
