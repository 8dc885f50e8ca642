/** The values of a filter expression, and what its operators do. Types convert loosely, and no operation fails. */
import { Slice } from '../../../util/bytes/slice.ts';
import { parseLooseDouble } from '../../../util/numbers/double.ts';

/** Strings are byte strings. True and false are 1 and 0. */
export type FilterValue = number | string | null | readonly FilterValue[];

export interface Operator {
  /** Higher binds tighter. */
  readonly precedence: number;
  readonly operands: 1 | 2;
  apply(a: FilterValue, b: FilterValue): number | boolean;
}

/** A longer text is not read as a number. */
export const MAX_NUMBER_LENGTH = 255;

const binary = (precedence: number, apply: Operator['apply']): Operator => ({ precedence, operands: 2, apply });
const numeric = (precedence: number, apply: (a: number, b: number) => number | boolean): Operator =>
  binary(precedence, (a, b) => apply(toNumber(a), toNumber(b)));

const OR = binary(0, (a, b) => isTruthy(a) || isTruthy(b));
const AND = binary(1, (a, b) => isTruthy(a) && isTruthy(b));
const NOT: Operator = { precedence: 6, operands: 1, apply: (a) => !isTruthy(a) };
/** The only one that groups from the right. JavaScript has NaN for some powers of 1 and −1, where C has 1. */
export const POWER: Operator = numeric(5, (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b));

/** A spelling comes before those that it starts with. */
export const OPERATORS: ReadonlyMap<string, Operator> = new Map([
  ['or', OR],
  ['||', OR],
  ['and', AND],
  ['&&', AND],
  ['==', binary(2, areEqual)],
  ['!=', binary(2, (a, b) => !areEqual(a, b))],
  ['>=', numeric(2, (a, b) => a >= b)],
  ['<=', numeric(2, (a, b) => a <= b)],
  ['>', numeric(2, (a, b) => a > b)],
  ['<', numeric(2, (a, b) => a < b)],
  ['in', binary(2, isIn)],
  ['+', numeric(3, (a, b) => a + b)],
  ['-', numeric(3, (a, b) => a - b)],
  ['**', POWER],
  ['*', numeric(4, (a, b) => a * b)],
  ['/', numeric(4, (a, b) => a / b)],
  ['%', numeric(4, (a, b) => a % b)],
  ['not', NOT],
  ['!', NOT],
]);

export function isTruthy(value: FilterValue): boolean {
  return value !== 0 && value !== '' && value !== null;
}

function toNumber(value: FilterValue): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string' || value.length > MAX_NUMBER_LENGTH) return 0;
  return parseLooseDouble(Slice.from(value)) ?? (/^\s*[+-]?nan$/i.test(value) ? Number.NaN : 0);
}

function areEqual(a: FilterValue, b: FilterValue): boolean {
  const isStrict = a === null || b === null || (typeof a === 'string' && typeof b === 'string');
  return isStrict ? a === b : toNumber(a) === toNumber(b);
}

/** An item of a list, or a part of a string. */
function isIn(a: FilterValue, b: FilterValue): boolean {
  if (typeof b === 'string') return typeof a === 'string' && b.includes(a);
  return Array.isArray(b) && b.some((item) => areEqual(a, item));
}
