/** What a server refuses because of its role, or for want of replicas. */
import type { OptionName } from '../../config/config.ts';
import type { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Guard, GuardName } from '../../engine/guards.ts';
import { ReplyError } from '../../util/reply-error.ts';
import type { Replication } from './replication.ts';

const READ_ONLY = new ReplyError("READONLY You can't write against a read only replica.");
const STALE = new ReplyError("MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
const TOO_FEW_REPLICAS = new ReplyError('NOREPLICAS Not enough good replicas to write.');

export const GUARD_OPTIONS: readonly OptionName[] = [
  'replica-read-only',
  'replica-serve-stale-data',
  'min-replicas-to-write',
  'min-replicas-max-lag',
];

export function needsReplicas({ settings }: Engine): boolean {
  return settings['min-replicas-to-write'] > 0 && settings['min-replicas-max-lag'] > 0;
}

export function installGuards(engine: Engine, replication: Replication): void {
  const { settings } = engine;
  const { isReplica } = replication;
  const refuse = (name: GuardName, isNeeded: boolean, error: ReplyError, applies: (call: Call) => boolean): void => {
    const guard: Guard = (call) => (applies(call) && !call.caller.isReplaying ? error : undefined);
    engine.guards.set(name, isNeeded ? guard : undefined);
  };
  refuse('readonly', isReplica && settings['replica-read-only'], READ_ONLY, writes);
  refuse('stale', isReplica && !settings['replica-serve-stale-data'], STALE, (call) => {
    return !replication.isLinkUp && !(call.flags & Flag.stale);
  });
  refuse('replicas', !isReplica && needsReplicas(engine), TOO_FEW_REPLICAS, (call) => {
    return writes(call) && replication.goodReplicas < settings['min-replicas-to-write'];
  });
}

function writes(call: Call): boolean {
  return (call.flags & Flag.write) !== 0;
}
