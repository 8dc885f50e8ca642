/** The three ways to name part of a sorted set, by rank, by score and by name, and the run of ranks that each selects. */
import { type Args, integerOf } from '../../engine/args.ts';
import type { View } from '../../store/value.ts';
import type { SortedSet } from '../../store/values/sorted-set.ts';
import { type Cut, type Interval, NO_RUN, type Run } from '../../structures/ranking.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { parseLooseDouble } from '../../util/numbers/double.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { resolveRange } from '../shared/indexes.ts';

export type RangeKind = 'rank' | 'score' | 'lex';

export interface RangeQuery {
  /** Inclusive indexes, negative from the far end; or an interval of scores or names. */
  readonly range: { readonly start: number; readonly stop: number } | Interval;
  readonly reverse: boolean;
  readonly offset: number;
  /** Negative for all. */
  readonly limit: number;
  readonly withScores: boolean;
}

/** What a command's name implies. ZRANGE and ZRANGESTORE leave the rest to their options. */
export interface RangeForm {
  readonly kind?: RangeKind;
  readonly reverse?: boolean;
  readonly stores?: boolean;
}

const BAD_SCORE_BOUND = new ReplyError('ERR min or max is not a float');
const BAD_LEX_BOUND = new ReplyError('ERR min or max not valid string range item');
const LIMIT_BY_RANK = new ReplyError(
  'ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX',
);
const SCORES_BY_LEX = new ReplyError('ERR syntax error, WITHSCORES not supported in combination with BYLEX');

const EXCLUSIVE = 0x28;
const INCLUSIVE = 0x5b;
const PLUS = 0x2b;
const MINUS = 0x2d;
const BEFORE_ALL: Cut = { at: -Infinity, after: false };
const AFTER_ALL: Cut = { at: Infinity, after: true };
const NO_LIMIT = -1;

/** Reads two bounds and the options after them. */
export function readRangeQuery(args: Args, form: RangeForm): RangeQuery {
  const first = args.next();
  const second = args.next();
  let { kind, reverse } = form;
  let offset = 0;
  let limit = NO_LIMIT;
  let withScores = false;
  while (!args.isDone) {
    if (!form.stores && args.accept('WITHSCORES')) withScores = true;
    else if (args.accept('LIMIT', 2)) [offset, limit] = [args.integer(), args.integer()];
    else if (reverse === undefined && args.accept('REV')) reverse = true;
    else if (kind === undefined && args.accept('BYSCORE')) kind = 'score';
    else if (kind === undefined && args.accept('BYLEX')) kind = 'lex';
    else throw SYNTAX;
  }
  kind ??= 'rank';
  reverse ??= false;
  if (kind === 'rank' && limit !== NO_LIMIT) throw LIMIT_BY_RANK;
  if (kind === 'lex' && withScores) throw SCORES_BY_LEX;
  const range = reverse && kind !== 'rank' ? rangeOf(kind, second, first) : rangeOf(kind, first, second);
  return { range, reverse, offset, limit, withScores };
}

export function select(zset: View<SortedSet>, { range, reverse, offset, limit }: RangeQuery): Run {
  if ('start' in range) return selectIndexes(zset.size, range.start, range.stop, reverse);
  if (offset < 0) return NO_RUN;
  const run = zset.locate(range, reverse, offset);
  return limit < 0 ? run : firstOf(run, limit, reverse);
}

/** The part of the run that a walk of at most `count` steps covers. */
export function firstOf({ from, to }: Run, count: number, reverse: boolean): Run {
  return reverse ? { from: Math.max(from, to - count), to } : { from, to: Math.min(to, from + count) };
}

function selectIndexes(size: number, start: number, stop: number, reverse: boolean): Run {
  const [from, to] = resolveRange(start, stop, size);
  if (from >= to) return NO_RUN;
  return reverse ? { from: size - to, to: size - from } : { from, to };
}

function rangeOf(kind: RangeKind, low: Slice, high: Slice): RangeQuery['range'] {
  if (kind === 'rank') return { start: integerOf(low), stop: integerOf(high) };
  const cutOf = kind === 'score' ? scoreCut : lexCut;
  return { min: cutOf(low, false), max: cutOf(high, true) };
}

/** An inclusive maximum cuts after its score, and so does an exclusive minimum. */
function scoreCut(word: Slice, isMax: boolean): Cut {
  const isExclusive = word.length > 0 && word.at(0) === EXCLUSIVE;
  const score = parseLooseDouble(isExclusive ? word.sub(1) : word);
  if (score === undefined) throw BAD_SCORE_BOUND;
  return { at: score, after: isMax !== isExclusive };
}

function lexCut(word: Slice, isMax: boolean): Cut {
  const mark = word.length > 0 ? word.at(0) : undefined;
  if (mark === INCLUSIVE || mark === EXCLUSIVE) return { at: word.sub(1), after: isMax !== (mark === EXCLUSIVE) };
  // Redis reads these two as C strings, which a zero byte ends.
  if ((mark === PLUS || mark === MINUS) && (word.length === 1 || word.at(1) === 0)) {
    return mark === PLUS ? AFTER_ALL : BEFORE_ALL;
  }
  throw BAD_LEX_BOUND;
}
