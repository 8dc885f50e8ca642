/** The sums behind INCRBY and INCRBYFLOAT, for strings and for the fields of hashes alike. */

import { Slice } from '../../util/bytes/slice.ts';
import { addInt64, type Int64 } from '../../util/numbers/int64.ts';
import {
  addLongDouble,
  formatLongDouble,
  isFiniteLongDouble,
  LONG_DOUBLE_ZERO,
  type LongDouble,
  parseLongDouble,
} from '../../util/numbers/long-double.ts';
import { NOT_A_FLOAT, ReplyError } from '../../util/reply-error.ts';

const OVERFLOW = new ReplyError('ERR increment or decrement would overflow');
const NOT_FINITE = new ReplyError('ERR increment would produce NaN or Infinity');

export function integerSum(value: Int64, increment: Int64): Int64 {
  const sum = addInt64(value, increment);
  if (sum === undefined) throw OVERFLOW;
  return sum;
}

/** A missing value counts as zero. */
export function longDoubleOf(word: Slice | undefined, error: ReplyError = NOT_A_FLOAT): LongDouble {
  const value = word === undefined ? LONG_DOUBLE_ZERO : parseLongDouble(word);
  if (value === undefined) throw error;
  return value;
}

/** The sum, as INCRBYFLOAT and HINCRBYFLOAT store it. */
export function floatSum(value: LongDouble, increment: LongDouble): Slice {
  const sum = addLongDouble(value, increment);
  if (!isFiniteLongDouble(sum)) throw NOT_FINITE;
  return Slice.from(formatLongDouble(sum));
}
