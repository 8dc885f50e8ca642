/** The options that SET, MSETEX and GETEX share, and the comparisons that SET and DELEX do. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { xxh3 } from '../../util/hashes/xxh3.lazy.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { positiveDeadlineOf, TIME_FORMS, type TimeForm } from '../shared/deadline.ts';

export const COMPARISONS = ['IFEQ', 'IFNE', 'IFDEQ', 'IFDNE'] as const;

export type Comparison = (typeof COMPARISONS)[number];

type Existence = 'NX' | 'XX';
type Expiry = TimeForm | 'KEEPTTL' | 'PERSIST';

export type Keyword = Existence | Comparison | Expiry | 'GET';

const DIGEST_LENGTH = 16;
const BAD_DIGEST = new ReplyError(`ERR must be exactly ${DIGEST_LENGTH} hexadecimal characters`);

/** A request has at most one option of each kind. It may repeat that one, and then the last counts. */
export class StringOptions {
  existence: Existence | undefined = undefined;
  comparison: Comparison | undefined = undefined;
  operand: Slice = EMPTY;
  expiry: Expiry | undefined = undefined;
  amount: Slice = EMPTY;
  get = false;

  /** Reads the rest of the arguments. */
  constructor(args: Args, allowed: readonly Keyword[]) {
    while (!args.isDone) {
      const keyword = args.keyword(allowed);
      if (keyword === 'GET') {
        this.get = true;
      } else if (keyword === 'NX' || keyword === 'XX') {
        this.existence = sole(this.existence, keyword);
      } else if (isComparison(keyword)) {
        // Only in this order: Redis lets NX or XX follow a comparison, and then both must hold.
        if (this.existence !== undefined) throw SYNTAX;
        this.comparison = sole(this.comparison, keyword);
        this.operand = args.next();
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

function isComparison(keyword: Keyword | undefined): keyword is Comparison {
  return COMPARISONS.includes(keyword as Comparison);
}

function isTimeForm(keyword: Keyword | undefined): keyword is TimeForm {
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
