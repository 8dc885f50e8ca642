/**
 * Lua's values as JavaScript holds them. nil is `undefined`, a string is a byte string, a built-in function is a
 * JavaScript function, and `null` is the one userdata, JSON's null. A script can do nothing with any of them except
 * through the operators and the library: it never names a JavaScript property.
 */
import type { Frame, Machine } from './machine.ts';
import { LuaTable } from './table.ts';

export type LuaValue = undefined | null | boolean | number | string | LuaTable | LuaFunction | Coroutine;
export type LuaFunction = Closure | Builtin;

/** Arguments or results. A list may be shared, so it is never edited once it has been handed over. */
export type Values = readonly LuaValue[];

/** What a function returns. One value, which is the common case, needs no list. */
export type Results = LuaValue | Values;
export const NOTHING: Values = [];

/** In place of results: a new frame is on the stack, and will deliver them once the caller has yielded. */
export const PENDING: unique symbol = Symbol('pending');
export type Outcome = Results | typeof PENDING;

export interface Builtin {
  (args: Values, machine: Machine): Outcome;
  /** Gives a faster version for one call site. `literals` has the arguments written out there, and nil for the rest. */
  specialize?: (literals: Values) => Builtin;
}

/** The body of a frame. It yields the outcome of each call it makes, and is resumed with that call's results. */
export type Routine<T = Results> = Generator<Outcome, T, Results>;

/** How an error message refers to an operand: `local 'x'`, `field 'y'`. */
export interface OperandName {
  readonly kind: 'local' | 'upvalue' | 'global' | 'field' | 'method';
  readonly name: string;
}

/** A place in a script where something can fail. Compiled code knows it only by its index. */
export interface Site {
  readonly line: number;
  readonly operands: readonly (OperandName | undefined)[];
}

/** A function that may yield is a generator. A plain one takes its arguments one by one, and returns its results. */
export type GeneratorCode = (machine: Machine, upvalues: readonly unknown[], args: Values) => Routine;
export type PlainCode = (machine: Machine, upvalues: readonly unknown[], ...args: Values) => Results;
export type Code = GeneratorCode | PlainCode;

/** A function of the source, shared by all the closures that are made from it. */
export class Prototype {
  /** None until the first call, since much of a large script runs only in rare cases. */
  code: Code | undefined = undefined;

  constructor(
    readonly chunkName: string,
    readonly sites: readonly Site[],
    readonly isPlain: boolean,
    private readonly compile: () => Code,
  ) {}

  link(): Code {
    this.code = this.compile();
    return this.code;
  }
}

export class Closure {
  constructor(
    readonly prototype: Prototype,
    readonly upvalues: readonly unknown[],
  ) {}
}

export class Coroutine {
  status: 'suspended' | 'running' | 'normal' | 'dead' = 'suspended';
  /** The frame of the `resume` that is running it. */
  resumer: Frame | undefined = undefined;
  /** Its part of the stack, while it waits in a `yield`. */
  parked: { readonly top: Frame; readonly bottom: Frame } | undefined = undefined;

  constructor(readonly body: Closure) {}
}

export function isList(results: Results): results is Values {
  return Array.isArray(results);
}

export function listOf(results: Results): Values {
  return isList(results) ? results : [results];
}

export function firstOf(results: Results): LuaValue {
  return isList(results) ? results[0] : results;
}

export function isTruthy(value: Results): boolean {
  return value !== undefined && value !== false;
}

export function isFunction(value: LuaValue): value is LuaFunction {
  return typeof value === 'function' || value instanceof Closure;
}

export function typeName(value: LuaValue): string {
  if (value === undefined) return 'nil';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (value instanceof LuaTable) return 'table';
  if (value === null) return 'userdata';
  return value instanceof Coroutine ? 'thread' : 'function';
}

/** What C sees of a string. Messages, patterns and formats that pass through C end at a zero byte. */
export function beforeZero(text: string): string {
  const end = text.indexOf('\0');
  return end === -1 ? text : text.slice(0, end);
}
