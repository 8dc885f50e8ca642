/** The commands that pop members from either end, and their blocking forms. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { countedKeys, keyAt, keyRange } from '../../engine/key-specs.ts';
import { secondsTimeout } from '../../engine/timeouts.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import type { Run } from '../../structures/ranking.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { NOT_POSITIVE, SYNTAX } from '../../util/reply-error.ts';
import { type MultiPop, multiPopOf, waitToPop } from '../shared/pops.ts';
import { firstOf } from './range-query.ts';
import { layoutFor, replyWithRun } from './replies.ts';

const ENDS = ['MIN', 'MAX'] as const;
type End = (typeof ENDS)[number];

const EVENTS = { MIN: 'zpopmin', MAX: 'zpopmax' } as const;

export const zpopmin = command({
  syntax: 'ZPOPMIN key [count]',
  summary: 'Removes and returns the members with the lowest scores.',
  since: '5.0.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete')],
  run: (call, args) => popFromKey(call, args, 'MIN'),
});

export const zpopmax = command({
  syntax: 'ZPOPMAX key [count]',
  summary: 'Removes and returns the members with the highest scores.',
  since: '5.0.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete')],
  run: (call, args) => popFromKey(call, args, 'MAX'),
});

export const bzpopmin = command({
  syntax: 'BZPOPMIN key [key ...] timeout',
  summary: 'Pops the lowest member of the first sorted set that has any, or waits for one.',
  since: '5.0.0',
  arity: -3,
  flags: ['write', 'blocking', 'fast'],
  keys: [keyRange(1, -2, 1, 'RW', 'access', 'delete')],
  run: (call, args) => popOneOrWait(call, args, 'MIN'),
});

export const bzpopmax = command({
  syntax: 'BZPOPMAX key [key ...] timeout',
  summary: 'Pops the highest member of the first sorted set that has any, or waits for one.',
  since: '5.0.0',
  arity: -3,
  flags: ['write', 'blocking', 'fast'],
  keys: [keyRange(1, -2, 1, 'RW', 'access', 'delete')],
  run: (call, args) => popOneOrWait(call, args, 'MAX'),
});

export const zmpop = command({
  syntax: 'ZMPOP numkeys key [key ...] <MIN | MAX> [COUNT count]',
  summary: 'Pops members from the first sorted set that has any.',
  since: '7.0.0',
  arity: -4,
  flags: ['write'],
  keys: [countedKeys(1, 'RW', 'access', 'delete')],
  run(call, args) {
    if (!popFromFirst(call, multiPopOf(args, ENDS))) call.reply.nullArray();
  },
});

export const bzmpop = command({
  syntax: 'BZMPOP timeout numkeys key [key ...] <MIN | MAX> [COUNT count]',
  summary: 'Pops members from the first sorted set that has any, or waits for some.',
  since: '7.0.0',
  arity: -5,
  flags: ['write', 'blocking'],
  keys: [countedKeys(2, 'RW', 'access', 'delete')],
  run(call, args) {
    const timeout = args.next();
    const request = multiPopOf(args, ENDS);
    const timeoutMs = secondsTimeout(timeout, call.engine.store.now);
    if (!popFromFirst(call, request)) waitToPop(call, SortedSet, request.keys, timeoutMs);
  },
});

function popFromKey(call: Call, args: Args, end: End): void {
  const { reply } = call;
  const key = args.next();
  if (args.remaining > 1) throw SYNTAX;
  const layout = args.isDone ? 'flat' : layoutFor(reply, true);
  const count = args.isDone ? 1 : args.integerIn(0, INT64_MAX, NOT_POSITIVE);
  if (!pop(call, key, end, count, (zset, run) => replyWithRun(reply, zset, run, end === 'MAX', layout))) reply.array(0);
}

function popOneOrWait(call: Call, args: Args, end: End): void {
  const { reply } = call;
  const keys = args.take(args.remaining - 1);
  const timeoutMs = secondsTimeout(args.next(), call.engine.store.now);
  const isServed = keys.some((key) =>
    pop(call, key, end, 1, (zset, run) => {
      reply.array(3);
      reply.bulk(key);
      zset.walk(run, false, (member, score) => {
        reply.bulk(member);
        reply.double(score);
      });
      call.propagateAs(`ZPOP${end}`, key);
    }),
  );
  if (!isServed) waitToPop(call, SortedSet, keys, timeoutMs);
}

function popFromFirst(call: Call, { keys, end, count }: MultiPop<End>): boolean {
  const { reply } = call;
  return keys.some((key) =>
    pop(call, key, end, count, (zset, run) => {
      reply.array(2);
      reply.bulk(key);
      replyWithRun(reply, zset, run, end === 'MAX', 'pairs');
      call.propagateAs(`ZPOP${end}`, key, run.to - run.from);
    }),
  );
}

/** Lets `answer` read the members, and then removes them. False if the key is missing. */
function pop({ db }: Call, key: Slice, end: End, count: number, answer: (zset: SortedSet, run: Run) => void): boolean {
  const found = db.update(key, SortedSet, EVENTS[end], (zset) => {
    const run = firstOf({ from: 0, to: zset.size }, count, end === 'MAX');
    answer(zset, run);
    zset.deleteRun(run);
    return true;
  });
  return found ?? false;
}
