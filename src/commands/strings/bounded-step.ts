/** The arithmetic of INCREX, which is the same for integers and for decimals. */
import { int64Of } from '../../engine/args.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { addInt64, INT64_MAX, INT64_MIN, type Int64, isLessInt64, toInt64 } from '../../util/numbers/int64.ts';
import {
  addLongDouble,
  formatLongDouble,
  isFiniteLongDouble,
  isLessLongDouble,
  LONG_DOUBLE_MAX,
  LONG_DOUBLE_ONE,
  type LongDouble,
  negateLongDouble,
} from '../../util/numbers/long-double.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { longDoubleOf } from '../shared/increments.ts';

export interface Limits {
  lower: Slice | undefined;
  upper: Slice | undefined;
  /** A step that would leave the bounds stops at them, instead of being refused. */
  saturates: boolean;
}

/** An integer, or the text of a decimal. */
type Shown = Int64 | string;

export interface BoundedStep {
  readonly event: 'incrby' | 'incrbyfloat';
  from(stored: Slice | undefined): { value: Shown; added: Shown; isTaken: boolean };
}

interface Arithmetic<N> {
  readonly event: BoundedStep['event'];
  readonly min: N;
  readonly max: N;
  /** The error text that follows the name of a malformed operand. */
  readonly parseError: string;
  readonly overflowError: ReplyError;
  /** A missing value is zero. */
  parse(word: Slice | undefined, error?: ReplyError): N;
  /** The result may be one that does not fit. */
  add(a: N, b: N): N;
  negate(a: N): N;
  fits(a: N): boolean;
  isLess(a: N, b: N): boolean;
  show(a: N): Shown;
}

const INTEGERS: Arithmetic<Int64> = {
  event: 'incrby',
  min: INT64_MIN,
  max: INT64_MAX,
  parseError: 'is not an integer or out of range',
  overflowError: new ReplyError('ERR applied increment would overflow'),
  parse: (word, error) => (word === undefined ? 0 : int64Of(word, error)),
  add: (a, b) => addInt64(a, b) ?? BigInt(a) + BigInt(b),
  negate: (a) => (a === 0 ? 0 : -a),
  fits: (a) => typeof a === 'number' || toInt64(a) !== undefined,
  isLess: isLessInt64,
  show: (a) => a,
};

const DECIMALS: Arithmetic<LongDouble> = {
  event: 'incrbyfloat',
  min: negateLongDouble(LONG_DOUBLE_MAX),
  max: LONG_DOUBLE_MAX,
  parseError: 'is not a valid float',
  overflowError: new ReplyError('ERR applied increment would be Infinity'),
  parse: longDoubleOf,
  add: addLongDouble,
  negate: negateLongDouble,
  fits: isFiniteLongDouble,
  isLess: isLessLongDouble,
  show: formatLongDouble,
};

const INFINITE_INCREMENT = new ReplyError('ERR BYFLOAT increment cannot be Infinity');
const INFINITE_VALUE = new ReplyError('ERR value cannot be Infinity');
const CROSSED_BOUNDS = new ReplyError("ERR LBOUND can't be greater than UBOUND");

/** The increment is checked at once, but the limits only when all the options are known. It defaults to one. */
export function integerStep(word: Slice | undefined): (limits: Limits) => BoundedStep {
  const increment = operand(INTEGERS, 'Increment', word, 1);
  return (limits) => boundedStep(INTEGERS, increment, limits);
}

export function floatStep(word: Slice): (limits: Limits) => BoundedStep {
  const increment = operand(DECIMALS, 'Increment', word, LONG_DOUBLE_ONE);
  if (!isFiniteLongDouble(increment)) throw INFINITE_INCREMENT;
  return (limits) => boundedStep(DECIMALS, increment, limits);
}

function boundedStep<N>(numbers: Arithmetic<N>, increment: N, limits: Limits): BoundedStep {
  const lower = operand(numbers, 'LBOUND', limits.lower, numbers.min);
  const upper = operand(numbers, 'UBOUND', limits.upper, numbers.max);
  if (numbers.isLess(upper, lower)) throw CROSSED_BOUNDS;
  return {
    event: numbers.event,
    from(stored) {
      const old = numbers.parse(stored);
      if (!numbers.fits(old)) throw INFINITE_VALUE;
      const sum = numbers.add(old, increment);
      const clamped = numbers.isLess(upper, sum) ? upper : numbers.isLess(sum, lower) ? lower : sum;
      const isTaken = limits.saturates || (clamped === sum && numbers.fits(sum));
      const value = isTaken ? clamped : old;
      const added = numbers.add(value, numbers.negate(old));
      if (!numbers.fits(added)) throw numbers.overflowError;
      return { value: numbers.show(value), added: numbers.show(added), isTaken };
    },
  };
}

function operand<N>(numbers: Arithmetic<N>, name: string, word: Slice | undefined, fallback: N): N {
  return word === undefined ? fallback : numbers.parse(word, new ReplyError(`ERR ${name} ${numbers.parseError}`));
}
