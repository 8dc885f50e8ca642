/** Taking elements from an end. The multi-key and blocking forms are propagated as the plain pop that they did. */
import type { Call } from '../../engine/call.ts';
import { command, type Declaration } from '../../engine/command.ts';
import { countedKeys, keyAt, keyRange } from '../../engine/key-specs.ts';
import { secondsTimeout } from '../../engine/timeouts.ts';
import type { Reply } from '../../protocol/reply.ts';
import { type End, List } from '../../store/values/list.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { NOT_POSITIVE, wrongArity } from '../../util/reply-error.ts';
import { multiPopOf, waitToPop } from '../shared/pops.ts';
import { ENDS, popEvent } from './ends.ts';

export const lpop = popping('LPOP', 'LEFT', 'Removes and returns the first elements of a list.');
export const rpop = popping('RPOP', 'RIGHT', 'Removes and returns the last elements of a list.');
export const blpop = blockingPop('BLPOP', 'LEFT', 'Pops the head of the first list that has one, or waits for it.');
export const brpop = blockingPop('BRPOP', 'RIGHT', 'Pops the tail of the first list that has one, or waits for it.');

export const lmpop = command({
  syntax: 'LMPOP numkeys key [key ...] <LEFT | RIGHT> [COUNT count]',
  summary: 'Pops elements from the first of several lists that has any.',
  since: '7.0.0',
  arity: -4,
  flags: ['write'],
  keys: [countedKeys(1, 'RW', 'access', 'delete')],
  run(call, args) {
    const { keys, end, count } = multiPopOf(args, ENDS);
    if (!popFromFirst(call, keys, end, count)) call.reply.nullArray();
  },
});

export const blmpop = command({
  syntax: 'BLMPOP timeout numkeys key [key ...] <LEFT | RIGHT> [COUNT count]',
  summary: 'Pops elements from the first of several lists that has any, or waits for one.',
  since: '7.0.0',
  arity: -5,
  flags: ['write', 'blocking'],
  keys: [countedKeys(2, 'RW', 'access', 'delete')],
  run(call, args) {
    const timeout = args.next();
    const { keys, end, count } = multiPopOf(args, ENDS);
    const timeoutMs = secondsTimeout(timeout, call.engine.store.now);
    if (!popFromFirst(call, keys, end, count)) waitToPop(call, List, keys, timeoutMs);
  },
});

function popping(name: string, end: End, summary: string): Declaration {
  const event = popEvent(end);
  return command({
    syntax: `${name} key [count]`,
    summary,
    since: '1.0.0',
    arity: -2,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW', 'access', 'delete')],
    run({ db, reply }, args) {
      const key = args.next();
      if (args.remaining > 1) throw wrongArity(event);
      const count = args.isDone ? undefined : args.integerIn(0, INT64_MAX, NOT_POSITIVE);
      if (db.update(key, List, event, (list) => pop(reply, list, end, count)) !== undefined) return;
      if (count === undefined) reply.null();
      else reply.nullArray();
    },
  });
}

function blockingPop(name: string, end: End, summary: string): Declaration {
  return command({
    syntax: `${name} key [key ...] timeout`,
    summary,
    since: '2.0.0',
    arity: -3,
    flags: ['write', 'blocking'],
    keys: [keyRange(1, -2, 1, 'RW', 'access', 'delete')],
    run(call, args) {
      const keys = args.take(args.remaining - 1);
      const timeoutMs = secondsTimeout(args.next(), call.engine.store.now);
      if (!popFromFirst(call, keys, end, undefined)) waitToPop(call, List, keys, timeoutMs);
    },
  });
}

/** Replies with the first key that exists and what was popped from it. False if there is none. */
function popFromFirst(call: Call, keys: readonly Slice[], end: End, count: number | undefined): boolean {
  const { db, reply } = call;
  const name = end === 'LEFT' ? 'LPOP' : 'RPOP';
  for (const key of keys) {
    const popped = db.update(key, List, popEvent(end), (list) => {
      reply.array(2);
      reply.bulk(key);
      return pop(reply, list, end, count);
    });
    if (popped === undefined) continue;
    call.propagateList(count === undefined ? [name, key] : [name, key, popped]);
    return true;
  }
  return false;
}

/**
 * Replies with one element, or with an array of up to `count`, and returns how many were taken. They are written
 * straight from the list and removed afterwards, so a reply that turns out too large loses nothing.
 */
function pop(reply: Reply, list: List, end: End, count: number | undefined): number {
  const taken = Math.min(count ?? 1, list.size);
  if (count === undefined) {
    reply.bulk(list.peek(end));
  } else {
    reply.array(taken);
    list.walk(list.indexAt(end), taken, end === 'RIGHT', (element) => reply.bulk(element));
  }
  if (taken > 0) list.drop(end, taken);
  return taken;
}
