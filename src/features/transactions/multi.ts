/**
 * Transactions. Between MULTI and EXEC the dispatcher queues a client's commands; EXEC runs them back to back. There
 * is no rollback: a command that fails puts its error in its own slot of the reply, and the others still run.
 */

import { Call } from '../../engine/call.ts';
import { command, Flag, type FlagName, type Unfinished } from '../../engine/command.ts';
import { HeapRoom } from '../../engine/heap-room.ts';
import { keysFrom } from '../../engine/key-specs.ts';
import { Transaction } from '../../engine/transaction.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Watches } from './watches.ts';

const FLAGS: readonly FlagName[] = ['noscript', 'loading', 'stale', 'fast', 'allow_busy'];

/** EXEC takes on these if any queued command has them, and the next only if all do. */
const FROM_ANY = Flag.write | Flag.readonly | Flag.denyoom | Flag.may_replicate | Flag.no_async_loading;
const FROM_ALL = Flag.loading | Flag.stale;

export const multi = command({
  syntax: 'MULTI',
  summary: 'Starts queueing commands, for EXEC to run as one.',
  since: '1.2.0',
  arity: 1,
  flags: [...FLAGS, 'unqueued'],
  run({ engine, client, reply }) {
    if (client.transaction !== undefined) throw new ReplyError('ERR MULTI calls can not be nested');
    client.transaction = new Transaction(engine.store.arena);
    reply.ok();
  },
});

export const exec = command({
  syntax: 'EXEC',
  summary: 'Runs the queued commands, with nothing between them.',
  since: '1.2.0',
  arity: 1,
  flags: ['noscript', 'loading', 'stale', 'skip_slowlog', 'unqueued'],
  flagsFor({ client: { transaction }, command: { flags } }) {
    if (transaction === undefined) return flags;
    return (flags | (transaction.someFlags & FROM_ANY)) & (transaction.commonFlags | ~FROM_ALL);
  },
  run(call) {
    const { engine, client, reply } = call;
    const { transaction } = client;
    if (transaction === undefined) throw new ReplyError('ERR EXEC without MULTI');
    const isDirty = engine.service(Watches).isDirty(client);
    engine.endTransaction(client);
    if (transaction.isDoomed) throw new ReplyError('EXECABORT Transaction discarded because of previous errors.');
    call.propagateNothing();
    if (isDirty) return reply.nullArray();
    reply.array(transaction.queue.length);
    const steps = runQueue(call, transaction);
    return steps.next().done ? undefined : steps;
  },
});

/** Yields only while a slow script in the queue does. */
function* runQueue(parent: Call, { queue }: Transaction): Unfinished {
  const { engine, client } = parent;
  const heap = engine.service(HeapRoom);
  for (const { command, argv } of queue) {
    const call = new Call(engine, client, command, argv, parent);
    // The user's rights may have been cut since the command was queued, and those before it may have filled the heap.
    const refusal = engine.guards.refusalAt('exec', call) ?? heap.refusal(call);
    if (refusal !== undefined) {
      engine.dispatcher.reject(client, command, argv, refusal);
      continue;
    }
    const rest = engine.dispatcher.execute(call);
    if (rest === undefined) continue;
    yield;
    yield* rest;
  }
}

export const discard = command({
  syntax: 'DISCARD',
  summary: 'Drops the queued commands and the watches.',
  since: '2.0.0',
  arity: 1,
  flags: [...FLAGS, 'unqueued'],
  run({ engine, client, reply }) {
    if (client.transaction === undefined) throw new ReplyError('ERR DISCARD without MULTI');
    engine.endTransaction(client);
    reply.ok();
  },
});

export const watch = command({
  syntax: 'WATCH key [key ...]',
  summary: 'Makes the next EXEC run nothing if one of the keys changes first.',
  since: '2.2.0',
  arity: -2,
  flags: [...FLAGS, 'unqueued'],
  keys: [keysFrom(1, 'RO')],
  run({ engine, client, db, reply }, args) {
    if (client.transaction !== undefined) throw new ReplyError('ERR WATCH inside MULTI is not allowed');
    engine.service(Watches).add(client, db, args.rest());
    reply.ok();
  },
});

export const unwatch = command({
  syntax: 'UNWATCH',
  summary: 'Stops watching all keys.',
  since: '2.2.0',
  arity: 1,
  flags: FLAGS,
  run({ engine, client, reply }) {
    engine.service(Watches).clear(client);
    reply.ok();
  },
});
