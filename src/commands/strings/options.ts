/** The options that SET, MSETEX and GETEX share, and the comparisons that SET and DELEX do. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Int64 } from '../../util/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { EMPTY, type Slice } from '../../util/slice.ts';
import { xxh3 } from '../../util/xxh3.ts';
import { positiveDeadlineOf, TIME_FORMS, type TimeForm } from '../shared/deadline.ts';

export const COMPARISONS = ['IFEQ', 'IFNE', 'IFDEQ', 'IFDNE'] as const;

export type Comparison = (typeof COMPARISONS)[number];

type Condition = Comparison | 'NX' | 'XX';
type Expiry = TimeForm | 'KEEPTTL' | 'PERSIST';

export type Keyword = Condition | Expiry | 'GET';

const DIGEST_LENGTH = 16;
const BAD_DIGEST = new ReplyError(`ERR must be exactly ${DIGEST_LENGTH} hexadecimal characters`);

/** A request has at most one condition and one kind of expiry. It may repeat either, and then the last counts. */
export class StringOptions {
  condition: Condition | undefined = undefined;
  operand: Slice = EMPTY;
  expiry: Expiry | undefined = undefined;
  amount: Slice = EMPTY;
  get = false;

  /** Reads the rest of the arguments. */
  constructor(args: Args, allowed: readonly Keyword[]) {
    while (!args.isDone) {
      const keyword = args.oneOf(allowed);
      if (keyword === undefined) throw SYNTAX;
      if (keyword === 'GET') {
        this.get = true;
      } else if (keyword === 'NX' || keyword === 'XX' || isComparison(keyword)) {
        this.condition = sole(this.condition, keyword);
        if (isComparison(keyword)) this.operand = args.next();
      } else {
        this.expiry = sole(this.expiry, keyword);
        if (isTimeForm(keyword)) this.amount = args.next();
      }
    }
  }

  /** Redis checks the time only after all the options, and GETEX only after the key. */
  deadline(call: Call): Int64 | undefined {
    return isTimeForm(this.expiry) ? positiveDeadlineOf(call, this.expiry, this.amount) : undefined;
  }
}

export function isComparison(keyword: Keyword | undefined): keyword is Comparison {
  return COMPARISONS.includes(keyword as Comparison);
}

export function isTimeForm(keyword: Keyword | undefined): keyword is TimeForm {
  return TIME_FORMS.includes(keyword as TimeForm);
}

/** A missing value equals nothing. */
export function satisfies(value: Slice | undefined, comparison: Comparison, operand: Slice): boolean {
  const wantsEqual = comparison === 'IFEQ' || comparison === 'IFDEQ';
  if (value === undefined) return !wantsEqual;
  if (comparison === 'IFEQ' || comparison === 'IFNE') return value.equals(operand) === wantsEqual;
  if (operand.length !== DIGEST_LENGTH) throw BAD_DIGEST;
  return operand.is(digestOf(value).toUpperCase()) === wantsEqual;
}

export function digestOf(value: Slice): string {
  return xxh3(value).toString(16).padStart(DIGEST_LENGTH, '0');
}

function sole<K extends Keyword>(earlier: K | undefined, keyword: K): K {
  if (earlier !== undefined && earlier !== keyword) throw SYNTAX;
  return keyword;
}
