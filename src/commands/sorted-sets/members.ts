/** The commands that add, remove and look up individual members. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { ReplyError, SYNTAX, wrongArity } from '../../util/reply-error.ts';
import { AddOptions, addScores, countOf, type ScoredMember } from '../shared/add-scores.ts';
import { replyWithScore } from './replies.ts';

const ADD_KEYWORDS = ['NX', 'XX', 'GT', 'LT', 'CH', 'INCR'] as const;
const NX_WITH_XX = new ReplyError('ERR XX and NX options at the same time are not compatible');
const CONFLICTING_CONDITIONS = new ReplyError('ERR GT, LT, and/or NX options at the same time are not compatible');
const ONE_INCREMENT_ONLY = new ReplyError('ERR INCR option supports a single increment-element pair');

export const zadd = command({
  syntax: 'ZADD key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]',
  summary: 'Adds members to a sorted set, or changes their scores.',
  since: '1.2.0',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  prefetch: { member: 3 },
  run: (call, args) => add(call, args, false),
});

export const zincrby = command({
  syntax: 'ZINCRBY key increment member',
  summary: "Adds to a member's score, which starts from zero.",
  since: '1.2.0',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run: (call, args) => add(call, args, true),
});

export const zrem = command({
  syntax: 'ZREM key member [member ...]',
  summary: 'Removes members from a sorted set.',
  since: '1.2.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete')],
  run({ db, reply }, args) {
    const removed = db.update(args.next(), SortedSet, 'zrem', (zset) =>
      args.countRest((member) => zset.delete(member)),
    );
    reply.integer(removed ?? 0);
  },
});

export const zcard = command({
  syntax: 'ZCARD key',
  summary: 'Counts the members of a sorted set.',
  since: '1.2.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), SortedSet)?.size ?? 0);
  },
});

export const zscore = command({
  syntax: 'ZSCORE key member',
  summary: "Returns a member's score.",
  since: '1.2.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    replyWithScore(reply, db.read(args.next(), SortedSet)?.score(args.next()));
  },
});

export const zmscore = command({
  syntax: 'ZMSCORE key member [member ...]',
  summary: 'Returns the scores of several members.',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const zset = db.read(args.next(), SortedSet);
    reply.array(args.remaining);
    for (const member of args.rest()) replyWithScore(reply, zset?.score(member));
  },
});

export const zrank = command({
  syntax: 'ZRANK key member [WITHSCORE]',
  summary: "Returns a member's place, counted from the lowest score.",
  since: '2.0.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRank(call, args, false),
});

export const zrevrank = command({
  syntax: 'ZREVRANK key member [WITHSCORE]',
  summary: "Returns a member's place, counted from the highest score.",
  since: '2.0.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => replyWithRank(call, args, true),
});

function add({ db, reply }: Call, args: Args, increments: boolean): void {
  const key = args.next();
  const options = new AddOptions(args, ADD_KEYWORDS);
  options.INCR ||= increments;
  const { NX, XX, GT, LT, INCR } = options;
  if (args.isDone || args.remaining % 2 !== 0) throw SYNTAX;
  if (NX && XX) throw NX_WITH_XX;
  if ((NX && (GT || LT)) || (GT && LT)) throw CONFLICTING_CONDITIONS;
  if (INCR && args.remaining > 2) throw ONE_INCREMENT_ONLY;
  const entries: ScoredMember[] = new Array(args.remaining >> 1);
  for (let i = 0; i < entries.length; i++) entries[i] = { score: args.double(), member: args.next() };

  const outcome = addScores(db, key, entries, options);
  if (INCR) replyWithScore(reply, outcome.score);
  else reply.integer(countOf(outcome, options));
}

function replyWithRank({ db, reply, command }: Call, args: Args, reverse: boolean): void {
  const key = args.next();
  const member = args.next();
  if (args.remaining > 1) throw wrongArity(command.name);
  const withScore = args.accept('WITHSCORE');
  args.end();
  const zset = db.read(key, SortedSet);
  const rank = zset?.rank(member);
  if (zset === undefined || rank === undefined) {
    if (withScore) reply.nullArray();
    else reply.null();
    return;
  }
  if (withScore) reply.array(2);
  reply.integer(reverse ? zset.size - 1 - rank : rank);
  if (withScore) replyWithScore(reply, zset.score(member));
}
