/** How built-in functions read their arguments: by index from 0, with Lua's coercions and its error messages. */
import { BuiltinError } from '../errors.ts';
import { asNumber, asString, truncate } from '../numbers.ts';
import { LuaTable } from '../table.ts';
import { type Builtin, isFunction, type LuaFunction, type LuaValue, typeName, type Values } from '../values.ts';

export type Library = Record<string, Builtin>;

/** The most arguments and results that a built-in function can have together. */
export const MAX_VALUES = 8000;

function wrongType(args: Values, index: number, expected: string): BuiltinError {
  return new BuiltinError(
    `${expected} expected, got ${index < args.length ? typeName(args[index]) : 'no value'}`,
    index,
  );
}

export function anyAt(args: Values, index: number): LuaValue {
  if (index >= args.length) throw new BuiltinError('value expected', index);
  return args[index];
}

export function tableAt(args: Values, index: number): LuaTable {
  const value = args[index];
  if (value instanceof LuaTable) return value;
  throw wrongType(args, index, 'table');
}

export function functionAt(args: Values, index: number): LuaFunction {
  const value = args[index];
  if (isFunction(value)) return value;
  throw wrongType(args, index, 'function');
}

/** In this and those below, a `fallback` stands in for nil. */
export function stringAt(args: Values, index: number, fallback?: string): string {
  const text = args[index] === undefined ? fallback : asString(args[index]);
  if (text === undefined) throw wrongType(args, index, 'string');
  return text;
}

export function numberAt(args: Values, index: number, fallback?: number): number {
  const value = args[index] === undefined ? fallback : asNumber(args[index]);
  if (value === undefined) throw wrongType(args, index, 'number');
  return value;
}

export function int64At(args: Values, index: number, fallback?: number): number {
  return truncate(numberAt(args, index, fallback));
}

/** Wraps around, as C's `int` does. */
export function int32At(args: Values, index: number, fallback?: number): number {
  return int64At(args, index, fallback) | 0;
}

export function choiceAt<T extends string>(args: Values, index: number, choices: readonly T[], fallback?: T): T {
  const choice = stringAt(args, index, fallback) as T;
  if (!choices.includes(choice)) throw new BuiltinError(`invalid option '${choice}'`, index);
  return choice;
}
