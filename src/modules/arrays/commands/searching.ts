import type { Args } from '../../../engine/args.ts';
import { command } from '../../../engine/command.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, SYNTAX } from '../../../util/reply-error.ts';
import { ArrayValue } from '../array-value.ts';
import { type Index, plus } from '../indexes.ts';
import { type Condition, matcherFor, PREDICATE_KINDS, RecentRegexes } from '../predicates.ts';
import { indexIn, limitIn, READS, replyIndex } from './shared.ts';

const MAX_PREDICATES = 250;
const MAX_REGEX_BYTES = 2048;
const TOO_MANY = new ReplyError(`ERR too many predicates, maximum is ${MAX_PREDICATES}`);
const TOO_LONG = new ReplyError(`ERR regular expression is too long, maximum is ${MAX_REGEX_BYTES} bytes`);

interface Search extends Condition {
  limit: number;
  withValues: boolean;
}

export const argrep = command({
  ...READS,
  syntax:
    'ARGREP key start end <EXACT string | MATCH string | GLOB pattern | RE pattern> ' +
    '[<EXACT string | MATCH string | GLOB pattern | RE pattern> ...] [AND | OR] [LIMIT limit] [WITHVALUES] [NOCASE]',
  summary: 'Returns the indexes in a range whose elements match. The bounds - and + are the ends of the array.',
  arity: -6,
  run({ db, engine, reply }, args) {
    const key = args.next();
    const start = boundIn(args.next());
    const end = boundIn(args.next());
    const search = searchIn(args);
    const matches = matcherFor(search, engine.service(RecentRegexes));
    const elements = db.read(key, ArrayValue)?.elements;
    if (elements === undefined) return reply.array(0);
    const highest = plus(elements.length, -1);
    reply.counted('array', () => {
      let count = 0;
      elements.scan(start ?? highest, end ?? highest, (index, element) => {
        if (!matches(element)) return false;
        if (search.withValues) reply.array(2);
        replyIndex(reply, index);
        if (search.withValues) reply.bulk(element);
        return ++count === search.limit;
      });
      return count;
    });
  },
});

/** Undefined stands for the highest index. */
function boundIn(word: Slice): Index | undefined {
  return word.is('+') ? undefined : word.is('-') ? 0 : indexIn(word);
}

function searchIn(args: Args): Search {
  const search: Search = { predicates: [], needsAll: false, ignoreCase: false, limit: Infinity, withValues: false };
  while (!args.isDone) {
    const kind = args.oneOf(PREDICATE_KINDS);
    if (kind !== undefined) {
      const pattern = args.next();
      if (search.predicates.push({ kind, pattern }) > MAX_PREDICATES) throw TOO_MANY;
      if (kind === 'RE' && pattern.length > MAX_REGEX_BYTES) throw TOO_LONG;
    } else if (args.accept('LIMIT')) search.limit = limitIn(args);
    else if (args.accept('WITHVALUES')) search.withValues = true;
    else if (args.accept('NOCASE')) search.ignoreCase = true;
    else search.needsAll = args.keyword(['AND', 'OR']) === 'AND';
  }
  if (search.predicates.length === 0) throw SYNTAX;
  return search;
}
