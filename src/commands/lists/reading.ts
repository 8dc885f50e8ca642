import type { Args } from '../../engine/args.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { List } from '../../store/values/list.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { resolveIndex, resolveRange } from '../shared/indexes.ts';

const ZERO_RANK = new ReplyError(
  "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
    'or use negative to start from the end of the list',
);
const NEGATIVE_COUNT = new ReplyError("ERR COUNT can't be negative");
const NEGATIVE_MAXLEN = new ReplyError("ERR MAXLEN can't be negative");

export const llen = command({
  syntax: 'LLEN key',
  summary: 'Counts the elements of a list.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), List)?.size ?? 0);
  },
});

export const lindex = command({
  syntax: 'LINDEX key index',
  summary: 'Returns the element at an index.',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const list = db.read(args.next(), List);
    const index = list && resolveIndex(args.integer(), list.size);
    reply.bulk(index === undefined ? undefined : list?.get(index));
  },
});

export const lrange = command({
  syntax: 'LRANGE key start stop',
  summary: 'Returns the elements between two indexes.',
  since: '1.0.0',
  arity: 4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const key = args.next();
    const start = args.integer();
    const stop = args.integer();
    const list = db.read(key, List);
    const [from, to] = resolveRange(start, stop, list?.size ?? 0);
    reply.array(to - from);
    list?.walk(from, to - from, false, (element) => reply.bulk(element));
  },
});

export const lpos = command({
  syntax: 'LPOS key element [RANK rank] [COUNT num-matches] [MAXLEN len]',
  summary: 'Finds where an element stands in a list.',
  since: '6.0.6',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const key = args.next();
    const element = args.next();
    const { rank, count, maxLength } = searchOptions(args);
    const indexes: number[] = [];
    let toSkip = Math.abs(rank) - 1;
    db.read(key, List)?.search(element, rank > 0 ? 'LEFT' : 'RIGHT', maxLength, (index) => {
      if (toSkip > 0) toSkip--;
      else indexes.push(index);
      return indexes.length < (count ?? 1);
    });
    if (count !== undefined) reply.array(indexes.length);
    else if (indexes.length === 0) reply.null();
    for (const index of indexes) reply.integer(index);
  },
});

/** For COUNT and MAXLEN, zero means no limit. */
function searchOptions(args: Args): { rank: number; count: number | undefined; maxLength: number } {
  let rank = 1;
  let count: number | undefined;
  let maxLength = Infinity;
  while (!args.isDone) {
    if (args.accept('RANK')) rank = args.integerIn(-INT64_MAX);
    else if (args.accept('COUNT')) count = args.integerIn(0, INT64_MAX, NEGATIVE_COUNT) || Infinity;
    else if (args.accept('MAXLEN')) maxLength = args.integerIn(0, INT64_MAX, NEGATIVE_MAXLEN) || Infinity;
    else throw SYNTAX;
    if (rank === 0) throw ZERO_RANK;
  }
  return { rank, count, maxLength };
}
