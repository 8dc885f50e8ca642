/** The timeout of a blocking command, as `Wait.timeoutMs` takes it: in milliseconds, and zero for none. */

import type { Slice } from '../util/bytes/slice.ts';
import { parseDouble } from '../util/numbers/double.ts';
import { addInt64, type Int64, toInt64 } from '../util/numbers/int64.ts';
import { isFiniteLongDouble, parseLongDouble } from '../util/numbers/long-double.ts';
import { ReplyError } from '../util/reply-error.ts';
import { int64Of } from './args.ts';

const NOT_A_FLOAT = new ReplyError('ERR timeout is not a float or out of range');
const NOT_AN_INTEGER = new ReplyError('ERR timeout is not an integer or out of range');
const NEGATIVE = new ReplyError('ERR timeout is negative');
const OUT_OF_RANGE = new ReplyError('ERR timeout is out of range');

/** A fraction of a millisecond is rounded up, so that a short wait does not become an endless one. */
export function secondsTimeout(word: Slice, now: number): number {
  const milliseconds = Math.ceil((parseDouble(word) ?? beyondDoubles(word)) * 1000);
  if (milliseconds < 0) throw NEGATIVE;
  return checked(now, milliseconds === Infinity ? undefined : toInt64(BigInt(milliseconds)));
}

export function millisecondsTimeout(word: Slice, now: number): number {
  const milliseconds = int64Of(word, NOT_AN_INTEGER);
  if (milliseconds < 0) throw NEGATIVE;
  return checked(now, milliseconds);
}

/** Redis reads a long double. One that no double can hold is as good as infinite, or as good as the least. */
function beyondDoubles(word: Slice): number {
  const value = parseLongDouble(word);
  if (value === undefined) throw NOT_A_FLOAT;
  const isHuge = !isFiniteLongDouble(value) || value.exponent > 0;
  return Math.sign(Number(value.significand)) * (isHuge ? Infinity : Number.MIN_VALUE);
}

function checked(now: number, milliseconds: Int64 | undefined): number {
  if (milliseconds === undefined || addInt64(milliseconds, now) === undefined) throw OUT_OF_RANGE;
  return Number(milliseconds);
}
