/**
 * Whether a script may start. The guards have judged its command already, but inside a transaction that was when it was
 * queued, and the server may have become a replica or lost its disk since.
 */
import { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { ScriptFlag } from './flags.ts';

/** How Redis words a guard's refusal for a script that declared its flags, by the error's code. */
const WORDINGS: Readonly<Record<string, string>> = {
  MASTERDOWN:
    "Link with MASTER is down, replica-serve-stale-data is set to 'no' and 'allow-stale' flag is not set on the script.",
  READONLY: 'Can not run script with write flag on readonly replica',
  OOM: "allow-oom flag is not set on the script, can not run it when used memory > 'maxmemory'",
};

export function admit(call: Call, flags: number): void {
  const { engine, client, command } = call;
  const { guards } = engine;
  if (flags & ScriptFlag.undeclared) {
    // EVAL itself is allowed on a stale replica, so the guard is asked about a plain read.
    const read = engine.role === 'replica' ? engine.commands.named('dbsize') : undefined;
    const refusal = read && guards.refusalAt('scriptStart', new Call(engine, client, read, call.argv, call));
    if (refusal !== undefined) throw refusal;
    return;
  }
  if (flags & ScriptFlag.noCluster && engine.mode === 'cluster') {
    throw new ReplyError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
  }
  const isQueued = call.parent !== undefined;
  if (isQueued) throwIfRefused(guards.refusalAt('scriptStart', call));
  if (flags & ScriptFlag.noWrites) return;
  const refusal = isQueued ? guards.refusalAt('scriptWrite', call) : undefined;
  // Redis reports the wrong command after a read-only replica or a failing disk, but before a lack of replicas.
  if (command.flags & Flag.readonly && (refusal === undefined || refusal.text.startsWith('NOREPLICAS'))) {
    throw new ReplyError('ERR Can not execute a script with write flag using *_ro command.');
  }
  if (isQueued) throwIfRefused(refusal ?? guards.refusalAt('scriptMemory', call));
}

function throwIfRefused(refusal: ReplyError | undefined): void {
  if (refusal === undefined) return;
  const [code] = refusal.text.split(' ', 1);
  throw code in WORDINGS ? new ReplyError(`${code} ${WORDINGS[code]}`) : refusal;
}
