/** Arithmetic on JSON numbers. Two signed 64-bit integers give one, exactly, and anything else gives a float. */
import { addInt64, type Int64, toInt64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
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
  onFloats: (a, b) => a ** b,
  onIntegers(base, exponent) {
    if (exponent < 0 || exponent >= 2 ** 32) return undefined;
    if (base >= -1 && base <= 1) return Number(base) ** Number(exponent);
    return exponent < 64 ? toInt64(BigInt(base) ** BigInt(exponent)) : undefined;
  },
};

export function calculate(operation: Operation, a: JsonNumber, b: JsonNumber): JsonNumber {
  if (isInt64(a) && isInt64(b)) {
    const result = operation.onIntegers(a, b);
    if (result === undefined) throw OVERFLOW;
    return result;
  }
  const result = operation.onFloats(toDouble(a), toDouble(b));
  if (!Number.isFinite(result)) throw NOT_A_NUMBER;
  return floatOf(result);
}
