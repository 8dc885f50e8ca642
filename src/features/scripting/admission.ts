/**
 * Whether a script may start. The guards have judged its command already, but inside a transaction that was when it was
 * queued, and the server may have become a replica or lost its disk since.
 */
import { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import type { GuardName } from '../../engine/guards.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { ScriptFlag } from './flags.ts';

const STALE =
  "MASTERDOWN Link with MASTER is down, replica-serve-stale-data is set to 'no' and 'allow-stale' flag is not set on the script.";
const OUT_OF_MEMORY = "OOM allow-oom flag is not set on the script, can not run it when used memory > 'maxmemory'";

export function admit(call: Call, flags: number): void {
  const { engine, client, command } = call;
  if (flags & ScriptFlag.undeclared) {
    // EVAL itself is allowed on a stale replica, so the guard is asked about a plain read.
    const read = engine.role === 'replica' ? engine.commands.named('dbsize') : undefined;
    if (read !== undefined) pass(new Call(engine, client, read, call.argv, call), 'stale');
    return;
  }
  if (flags & ScriptFlag.noCluster && engine.mode === 'cluster') {
    throw new ReplyError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
  }
  const isQueued = call.parent !== undefined;
  if (isQueued) pass(call, 'stale', STALE);
  if (flags & ScriptFlag.noWrites) return;
  if (isQueued) {
    pass(call, 'readonly', 'READONLY Can not run script with write flag on readonly replica');
    pass(call, 'disk');
  }
  if (command.flags & Flag.readonly) {
    throw new ReplyError('ERR Can not execute a script with write flag using *_ro command.');
  }
  if (isQueued) {
    pass(call, 'replicas');
    pass(call, 'memory', OUT_OF_MEMORY);
  }
}

function pass(call: Call, guard: GuardName, text?: string): void {
  const verdict = call.engine.guards.check(guard, call);
  if (verdict instanceof ReplyError) throw text === undefined ? verdict : new ReplyError(text);
}
