/** The commands that combine several sorted sets. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { countedKeys, keyAt } from '../../engine/key-specs.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { readCountingLimit } from '../shared/counts.ts';
import {
  AGGREGATES,
  type Aggregate,
  difference,
  forEachCommon,
  intersection,
  type Operands,
  type Operation,
  Source,
  union,
  withTally,
} from './algebra.ts';
import { beginMembers, layoutFor } from './replies.ts';

const BAD_WEIGHT = new ReplyError('ERR weight value is not a float');

export const zunion = command({
  syntax:
    'ZUNION numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]',
  summary: 'Returns the members that are in any of the sorted sets.',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly'],
  keys: [countedKeys(1, 'RO', 'access')],
  run: (call, args) => replyWithCombination(call, args, union),
});

export const zunionstore = command({
  syntax:
    'ZUNIONSTORE destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]',
  summary: 'Stores the members that are in any of the sorted sets.',
  since: '2.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update'), countedKeys(2, 'RO', 'access')],
  run: (call, args) => storeCombination(call, args, union),
});

export const zinter = command({
  syntax:
    'ZINTER numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>] [WITHSCORES]',
  summary: 'Returns the members that are in all of the sorted sets.',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly'],
  keys: [countedKeys(1, 'RO', 'access')],
  run: (call, args) => replyWithCombination(call, args, intersection),
});

export const zinterstore = command({
  syntax:
    'ZINTERSTORE destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE <SUM | MIN | MAX | COUNT>]',
  summary: 'Stores the members that are in all of the sorted sets.',
  since: '2.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update'), countedKeys(2, 'RO', 'access')],
  run: (call, args) => storeCombination(call, args, intersection),
});

export const zdiff = command({
  syntax: 'ZDIFF numkeys key [key ...] [WITHSCORES]',
  summary: 'Returns the members of the first sorted set that are in none of the others.',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly'],
  keys: [countedKeys(1, 'RO', 'access')],
  run: (call, args) => replyWithCombination(call, args, difference),
});

export const zdiffstore = command({
  syntax: 'ZDIFFSTORE destination numkeys key [key ...]',
  summary: 'Stores the members of the first sorted set that are in none of the others.',
  since: '6.2.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update'), countedKeys(2, 'RO', 'access')],
  run: (call, args) => storeCombination(call, args, difference),
});

export const zintercard = command({
  syntax: 'ZINTERCARD numkeys key [key ...] [LIMIT limit]',
  summary: 'Counts the members that are in all of the sorted sets.',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [countedKeys(1, 'RO', 'access')],
  run(call, args) {
    const sources = readSources(call, args);
    const limit = readCountingLimit(args);
    let count = 0;
    forEachCommon({ sources, aggregate: 'SUM' }, () => ++count < limit);
    call.reply.integer(count);
  },
});

function replyWithCombination(call: Call, args: Args, operation: Operation): void {
  const { reply, engine } = call;
  const request = readRequest(call, args, operation, false);
  withTally(engine.store, (result) => {
    operation(request, result, engine.store);
    result.inOrder(beginMembers(reply, result.size, layoutFor(reply, request.withScores)));
  });
}

function storeCombination(call: Call, args: Args, operation: Operation): void {
  const { store } = call.engine;
  const destination = args.next();
  const request = readRequest(call, args, operation, true);
  withTally(store, (result) => {
    operation(request, result, store);
    const zset = new SortedSet(store);
    zset.reserve(result.size, result.longest);
    result.inOrder((member, score) => zset.append(member, score));
    call.db.put(destination, zset, call.command.name);
    call.reply.integer(result.size);
  });
}

function readRequest(
  call: Call,
  args: Args,
  operation: Operation,
  stores: boolean,
): Operands & { withScores: boolean } {
  const sources = readSources(call, args);
  const mixesScores = operation !== difference;
  let aggregate: Aggregate = 'SUM';
  let withScores = false;
  while (!args.isDone) {
    if (mixesScores && args.accept('WEIGHTS', sources.length)) {
      for (const source of sources) source.weight = args.double(BAD_WEIGHT);
    } else if (mixesScores && args.accept('AGGREGATE', 1)) {
      aggregate = args.keyword(AGGREGATES);
    } else if (!stores && args.accept('WITHSCORES')) {
      withScores = true;
    } else {
      throw SYNTAX;
    }
  }
  return { sources, aggregate, withScores };
}

function readSources({ db, command }: Call, args: Args): Source[] {
  const count = args.integer();
  if (count < 1) throw new ReplyError(`ERR at least 1 input key is needed for '${command.name}' command`);
  return args.take(count).map((key) => new Source(db.lookup(key)?.value));
}
