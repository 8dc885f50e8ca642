/** The commands that read, count, copy or remove a range. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { type RangeForm, type RangeKind, readRangeQuery, select } from './range-query.ts';
import { layoutFor, replyWithRun } from './replies.ts';

export const zrange = command({
  syntax: 'ZRANGE key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]',
  summary: 'Returns a range of members, by rank, by score or by name.',
  since: '1.2.0',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRange(call, args, {}),
});

export const zrevrange = command({
  syntax: 'ZREVRANGE key start stop [WITHSCORES]',
  summary: 'Returns a range of members by rank, from the highest score down.',
  since: '1.2.0',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRange(call, args, { kind: 'rank', reverse: true }),
});

export const zrangebyscore = command({
  syntax: 'ZRANGEBYSCORE key min max [WITHSCORES] [LIMIT offset count]',
  summary: 'Returns the members between two scores.',
  since: '1.0.5',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRange(call, args, { kind: 'score', reverse: false }),
});

export const zrevrangebyscore = command({
  syntax: 'ZREVRANGEBYSCORE key max min [WITHSCORES] [LIMIT offset count]',
  summary: 'Returns the members between two scores, from the highest down.',
  since: '2.2.0',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRange(call, args, { kind: 'score', reverse: true }),
});

export const zrangebylex = command({
  syntax: 'ZRANGEBYLEX key min max [LIMIT offset count]',
  summary: 'Returns the members between two names, where all scores are equal.',
  since: '2.8.9',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRange(call, args, { kind: 'lex', reverse: false }),
});

export const zrevrangebylex = command({
  syntax: 'ZREVRANGEBYLEX key max min [LIMIT offset count]',
  summary: 'Returns the members between two names, from the last to the first.',
  since: '2.8.9',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRange(call, args, { kind: 'lex', reverse: true }),
});

export const zrangestore = command({
  syntax: 'ZRANGESTORE dst src min max [BYSCORE | BYLEX] [REV] [LIMIT offset count]',
  summary: 'Copies a range of members to another key.',
  since: '6.2.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update'), keyAt(2, 'RO', 'access')],
  run({ db, reply, engine }, args) {
    const destination = args.next();
    const key = args.next();
    const query = readRangeQuery(args, { stores: true });
    const source = db.read(key, SortedSet);
    const copy = new SortedSet(engine.store);
    if (source !== undefined) {
      const run = select(source, query);
      if ('start' in query.range) copy.reserve(run.to - run.from);
      source.walk(run, false, (member, score) => copy.append(member, score));
    }
    const { size } = copy;
    db.put(destination, copy, 'zrangestore');
    reply.integer(size);
  },
});

export const zcount = command({
  syntax: 'ZCOUNT key min max',
  summary: 'Counts the members between two scores.',
  since: '2.0.0',
  arity: 4,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => countRange(call, args, 'score'),
});

export const zlexcount = command({
  syntax: 'ZLEXCOUNT key min max',
  summary: 'Counts the members between two names, where all scores are equal.',
  since: '2.8.9',
  arity: 4,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => countRange(call, args, 'lex'),
});

export const zremrangebyrank = command({
  syntax: 'ZREMRANGEBYRANK key start stop',
  summary: 'Removes the members between two ranks.',
  since: '2.0.0',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'delete')],
  run: (call, args) => removeRange(call, args, 'rank'),
});

export const zremrangebyscore = command({
  syntax: 'ZREMRANGEBYSCORE key min max',
  summary: 'Removes the members between two scores.',
  since: '1.2.0',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'delete')],
  run: (call, args) => removeRange(call, args, 'score'),
});

export const zremrangebylex = command({
  syntax: 'ZREMRANGEBYLEX key min max',
  summary: 'Removes the members between two names, where all scores are equal.',
  since: '2.8.9',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'delete')],
  run: (call, args) => removeRange(call, args, 'lex'),
});

function replyWithRange({ db, reply }: Call, args: Args, form: RangeForm): void {
  const key = args.next();
  const query = readRangeQuery(args, form);
  const zset = db.read(key, SortedSet);
  if (zset === undefined) reply.array(0);
  else replyWithRun(reply, zset, select(zset, query), query.reverse, layoutFor(reply, query.withScores));
}

function countRange({ db, reply }: Call, args: Args, kind: RangeKind): void {
  const key = args.next();
  const query = readRangeQuery(args, { kind });
  const zset = db.read(key, SortedSet);
  const run = zset && select(zset, query);
  reply.integer(run === undefined ? 0 : run.to - run.from);
}

function removeRange({ db, reply, command }: Call, args: Args, kind: RangeKind): void {
  const key = args.next();
  const query = readRangeQuery(args, { kind });
  const removed = db.update(key, SortedSet, command.name, (zset) => {
    const run = select(zset, query);
    zset.deleteRun(run);
    return run.to - run.from;
  });
  reply.integer(removed ?? 0);
}
