import { command } from '../../../engine/command.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import type { Int64 } from '../../../util/numbers/int64.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { ArrayValue } from '../array-value.ts';
import type { IntegerTotals } from '../cells.ts';
import type { Index } from '../indexes.ts';
import { add, formatReal, isLess, type Real, realOf, truncated } from '../numbers.ts';
import type { SparseArrayView } from '../sparse-array.ts';
import { indexIn, READS } from './shared.ts';

const OPERATIONS = ['SUM', 'MIN', 'MAX', 'AND', 'OR', 'XOR', 'MATCH', 'USED'] as const;
const UNKNOWN_OPERATION = new ReplyError('ERR unknown operation');
const NO_VALUE = new ReplyError('ERR MATCH requires a value argument');

const ARITHMETIC = {
  SUM: add,
  MIN: (least: Real, value: Real): Real => (isLess(value, least) ? value : least),
  MAX: (most: Real, value: Real): Real => (isLess(most, value) ? value : most),
};

const BITWISE = {
  AND: (a: Int64, b: Int64): Int64 => (isInt32(a) && isInt32(b) ? a & b : BigInt(a) & BigInt(b)),
  OR: (a: Int64, b: Int64): Int64 => (isInt32(a) && isInt32(b) ? a | b : BigInt(a) | BigInt(b)),
  XOR: (a: Int64, b: Int64): Int64 => (isInt32(a) && isInt32(b) ? a ^ b : BigInt(a) ^ BigInt(b)),
};

export const arop = command({
  ...READS,
  syntax: 'AROP key start end <SUM | MIN | MAX | AND | OR | XOR | MATCH value | USED>',
  summary: 'Combines the numbers in a range of an array, or counts its elements.',
  arity: -5,
  run({ db, reply }, args) {
    const key = args.next();
    const start = indexIn(args.next());
    const end = indexIn(args.next());
    const operation = args.keyword(OPERATIONS, UNKNOWN_OPERATION);
    if (operation === 'MATCH' && args.remaining !== 1) throw NO_VALUE;
    if (operation !== 'MATCH' && !args.isDone) throw wrongArity('arop');
    const elements = db.read(key, ArrayValue)?.elements;

    if (operation === 'MATCH' || operation === 'USED') {
      const wanted = args.optional();
      let count = 0;
      elements?.scan(start, end, (_, element) => {
        if (wanted === undefined || element.equals(wanted)) count++;
      });
      reply.integer(count);
    } else if (operation === 'AND' || operation === 'OR' || operation === 'XOR') {
      const bits = reduce<Int64>(elements, start, end, operation, integerPartOf, BITWISE[operation]);
      if (bits === undefined) reply.null();
      else reply.integer(bits);
    } else {
      const result = reduce<Real>(elements, start, end, operation, realOf, ARITHMETIC[operation]);
      reply.bulk(result === undefined ? undefined : formatReal(result));
    }
  },
});

/** Elements that `read` makes nothing of are skipped. */
function reduce<T>(
  elements: SparseArrayView | undefined,
  start: Index,
  end: Index,
  operation: keyof IntegerTotals,
  read: (element: Slice) => T | undefined,
  combine: (a: T | number, b: T | number) => T,
): T | number | undefined {
  let result: T | number | undefined;
  const include = (value: T | number | undefined): void => {
    if (value !== undefined) result = result === undefined ? value : combine(result, value);
  };
  const takesTotals = (totals: IntegerTotals): boolean => {
    // A sum that is not whole is rounded at each step, so its terms cannot be grouped.
    const isExact = operation !== 'SUM' || result === undefined || Number.isSafeInteger(result);
    if (isExact) include(totals[operation]);
    return isExact;
  };
  elements?.scan(start, end, (_, element) => include(read(element)), takesTotals);
  return result;
}

function integerPartOf(element: Slice): Int64 | undefined {
  const value = realOf(element);
  return value === undefined ? undefined : truncated(value);
}

function isInt32(value: Int64): value is number {
  return typeof value === 'number' && value === (value | 0);
}
