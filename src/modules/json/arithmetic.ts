/** Arithmetic on JSON numbers. Two signed 64-bit integers give one, exactly, and anything else gives a float. */
import { addInt64, type Int64, toInt64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { formatFloat, type Precision, roundTo } from './floats.ts';
import { floatOf, isInt64, type JsonNumber, toDouble } from './tree.ts';

const OVERFLOW = new ReplyError('ERR numeric overflow');
const NOT_A_NUMBER = new ReplyError('ERR result is not a number');

export interface Operation {
  onFloats(a: number, b: number): number;
  /** Undefined if there is no result in 64 bits. */
  onIntegers(a: Int64, b: Int64): Int64 | undefined;
}

export const ADD: Operation = { onFloats: (a, b) => a + b, onIntegers: addInt64 };

export const MULTIPLY: Operation = { onFloats: (a, b) => a * b, onIntegers: (a, b) => toInt64(BigInt(a) * BigInt(b)) };

export const POWER: Operation = {
  onFloats: power,
  onIntegers(base, exponent) {
    if (exponent < 0 || exponent >= 2 ** 32) return undefined;
    if (base >= -1 && base <= 1) return Number(base) ** Number(exponent);
    return exponent < 64 ? toInt64(BigInt(base) ** BigInt(exponent)) : undefined;
  },
};

const MAX_EXACT_EXPONENT = 64;

/** `**` can be off in the last digit, where C's `pow` is not. A small whole power is therefore worked out in integers. */
function power(base: number, exponent: number): number {
  const rough = base ** exponent;
  const isModerate = Math.abs(rough) > 1e-280 && Math.abs(rough) < 1e280;
  if (!isModerate || !Number.isInteger(exponent) || exponent < 2 || exponent > MAX_EXACT_EXPONENT) return rough;
  const scale = Math.floor(Math.log2(Math.abs(base))) - 53;
  const exact = BigInt(Math.abs(base) / 2 ** scale) ** BigInt(exponent);
  // The top 64 bits are kept, and the lowest of them is set if any that follow are, so that they round the same.
  const dropped = BigInt(exact.toString(2).length - 64);
  const top = exact >> dropped;
  const sticky = top << dropped === exact ? 0n : 1n;
  return Math.sign(rough) * Number(top | sticky) * 2 ** (scale * exponent + Number(dropped));
}

/**
 * `precision` is that of the packed array that `a` is in. If `a` was rounded to it, as FPHA does, so is the result. If it
 * only happened to fit, as 0.5 does, the result is not.
 */
export function calculate(
  operation: Operation,
  a: JsonNumber,
  b: JsonNumber,
  precision: Precision = 'F64',
): JsonNumber {
  if (isInt64(a) && isInt64(b)) {
    const result = operation.onIntegers(a, b);
    if (result === undefined) throw OVERFLOW;
    return result;
  }
  const result = operation.onFloats(toDouble(a), toDouble(b));
  if (!Number.isFinite(result)) throw NOT_A_NUMBER;
  const wasRounded = precision !== 'F64' && Number(formatFloat(toDouble(a), precision)) !== toDouble(a);
  const rounded = wasRounded ? roundTo(precision, result) : result;
  return floatOf(Number.isFinite(rounded) ? rounded : result);
}
