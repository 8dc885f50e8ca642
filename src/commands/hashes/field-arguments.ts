/**
 * The `FIELDS numfields field ...` clause, and the options around it. Redis has three parsers for these, which
 * word the same mistakes differently.
 */
import { type Args, int64Of } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { Hash, MAX_FIELD_DEADLINE } from '../../store/values/hash.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { cString, ReplyError, wrongArity } from '../../util/reply-error.ts';
import { deadlineOf, invalidExpireTime, type TimeForm } from '../shared/deadline.ts';

const FIELDS_MISPLACED = new ReplyError('ERR Mandatory argument FIELDS is missing or not at the right position');
const FIELDS_MISSING = new ReplyError('ERR missing FIELDS argument');
const FIELDS_REPEATED = new ReplyError('ERR FIELDS keyword specified multiple times');
const COUNT_NOT_POSITIVE = new ReplyError('ERR Number of fields must be a positive integer');
const COUNT_MISMATCH = new ReplyError('ERR The `numfields` parameter must match the number of arguments');
const TOO_FEW_WORDS = new ReplyError('ERR wrong number of arguments');
const NEGATIVE_TIME = new ReplyError('ERR invalid expire time, must be >= 0');
const MAX_COUNT = 2 ** 31 - 1;

/** Most commands with the clause check the key's type before they look at their other arguments. */
export function checkType({ db }: Call, key: Slice): void {
  db.read(key, Hash, 'silent');
}

/** For a command without options, where the clause is all that follows the key. */
export function readFields(args: Args): Slice[] {
  if (!args.accept('FIELDS')) throw FIELDS_MISPLACED;
  if (args.integerIn(1, INT64_MAX, COUNT_NOT_POSITIVE) !== args.remaining) throw COUNT_MISMATCH;
  return args.rest();
}

/**
 * For a command whose options may stand on either side of the clause. `readClause` takes what follows FIELDS, and
 * `readOption` takes one option, or says that the next word is none.
 */
export function readFieldsAmongOptions(args: Args, readClause: () => Slice[], readOption: () => boolean): Slice[] {
  let clause: Slice[] | undefined;
  while (!args.isDone) {
    if (args.accept('FIELDS')) {
      if (clause !== undefined) throw FIELDS_REPEATED;
      clause = readClause();
    } else if (!readOption()) {
      throw new ReplyError(`ERR unknown argument: ${cString(args.next())}`);
    }
  }
  if (clause === undefined) throw FIELDS_MISSING;
  return clause;
}

/** A count, and then `wordsPerField` words for each. */
export function readCounted({ command }: Call, args: Args, wordsPerField: number, badCount: ReplyError): Slice[] {
  if (args.isDone) throw wrongArity(command.name);
  const words = args.integerIn(1, MAX_COUNT, badCount) * wordsPerField;
  if (words > args.remaining) throw TOO_FEW_WORDS;
  return args.take(words);
}

/** A field's deadline. Unlike a key's, it may be zero but not negative, and has a lower maximum. */
export function fieldDeadlineOf(call: Call, word: Slice, form: TimeForm): number {
  const amount = int64Of(word);
  if (amount < 0) throw NEGATIVE_TIME;
  const deadline = deadlineOf(call, form, amount);
  if (deadline > MAX_FIELD_DEADLINE) throw invalidExpireTime(call);
  return Number(deadline);
}
