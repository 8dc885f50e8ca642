/**
 * What compiled code calls: the operators with their coercions and metamethods, and a few constructors. This module
 * is all that the code can reach, beside the machine. An operator gives its value, or PENDING if a metamethod must run.
 */

import { type Machine, Want } from './machine.ts';
import { allocate, OBJECT_BYTES, SLOT_BYTES } from './memory.ts';
import { asNumber, asString, power } from './numbers.ts';
import { hashString, LuaTable } from './table.ts';
import {
  Closure,
  isFunction,
  isList,
  type LuaValue,
  type Outcome,
  type Prototype,
  type Results,
  typeName,
  type Values,
} from './values.ts';

export { power } from './numbers.ts';
export { firstOf, listOf, NOTHING, PENDING } from './values.ts';

const MAX_METATABLE_CHAIN = 100;
const NO_OPERAND = -1;
const INDEX_HASH = hashString('__index');

export const ARITHMETIC = [
  { symbol: '+', event: '__add', apply: (a: number, b: number): number => a + b },
  { symbol: '-', event: '__sub', apply: (a: number, b: number): number => a - b },
  { symbol: '*', event: '__mul', apply: (a: number, b: number): number => a * b },
  { symbol: '/', event: '__div', apply: (a: number, b: number): number => a / b },
  { symbol: '%', event: '__mod', apply: modulo },
  { symbol: '^', event: '__pow', apply: power },
  { symbol: 'negate', event: '__unm', apply: (a: number): number => -a },
] as const;

export function modulo(a: number, b: number): number {
  return a - Math.floor(a / b) * b;
}

export function arithmetic(machine: Machine, operation: number, a: LuaValue, b: LuaValue, site: number): Outcome {
  const { event, apply } = ARITHMETIC[operation];
  const x = asNumber(a);
  const y = asNumber(b);
  if (x !== undefined && y !== undefined) return apply(x, y);
  return binaryMetamethod(machine, event, 'perform arithmetic on', a, b, x === undefined ? 0 : 1, site);
}

export function concat(machine: Machine, a: LuaValue, b: LuaValue, site: number): Outcome {
  allocate(OBJECT_BYTES);
  // Neither string is read.
  const x = typeof a === 'string' ? a : asString(a);
  const y = typeof b === 'string' ? b : asString(b);
  if (x !== undefined && y !== undefined) return x + y;
  return binaryMetamethod(machine, '__concat', 'concatenate', a, b, x === undefined ? 0 : 1, site);
}

function binaryMetamethod(
  machine: Machine,
  event: string,
  action: string,
  a: LuaValue,
  b: LuaValue,
  culprit: number,
  site: number,
): Outcome {
  machine.frame.site = site;
  const handler = machine.metamethod(a, event) ?? machine.metamethod(b, event);
  if (handler === undefined) throw machine.operandError(action, culprit === 0 ? a : b, culprit);
  return machine.callBack(handler, [a, b]);
}

export function length(machine: Machine, value: LuaValue, site: number): number {
  if (value instanceof LuaTable) return value.length;
  if (typeof value === 'string') return value.length;
  machine.frame.site = site;
  throw machine.operandError('get length of', value, 0);
}

/** Accounts for `===`, which flattens two ropes of equal length. */
export function comparing(a: LuaValue, b: LuaValue): void {
  if (typeof a === 'string' && typeof b === 'string' && a.length === b.length) allocate(a.length);
}

/** For two values that are not the same one. */
export function equal(machine: Machine, a: LuaValue, b: LuaValue, site: number): Outcome {
  machine.frame.site = site;
  const handler = sharedMetamethod(machine, a, b, '__eq');
  return handler !== undefined && machine.callBack(handler, [a, b], Want.truth);
}

export function less(machine: Machine, a: LuaValue, b: LuaValue, orEqual: boolean, site: number): Outcome {
  if (typeof a === 'number' && typeof b === 'number') return orEqual ? a <= b : a < b;
  if (typeof a === 'string' && typeof b === 'string') {
    allocate(a.length + b.length);
    return orEqual ? a <= b : a < b;
  }
  machine.frame.site = site;
  const handler = sharedMetamethod(machine, a, b, orEqual ? '__le' : '__lt');
  if (handler !== undefined) return machine.callBack(handler, [a, b], Want.truth);
  const opposite = orEqual ? sharedMetamethod(machine, a, b, '__lt') : undefined;
  if (opposite !== undefined) return machine.callBack(opposite, [b, a], Want.falsity);
  const [first, second] = [typeName(a), typeName(b)];
  // Lua tells two types apart by the third letter of their names, so it takes a thread for a string.
  throw machine.error(
    `attempt to compare ${first[2] === second[2] ? `two ${first} values` : `${first} with ${second}`}`,
  );
}

/** A comparison uses a metamethod only if both sides have the same one. */
function sharedMetamethod(machine: Machine, a: LuaValue, b: LuaValue, event: string): LuaValue {
  const handler = machine.metamethod(a, event);
  return handler === machine.metamethod(b, event) ? handler : undefined;
}

export function index(machine: Machine, subject: LuaValue, key: LuaValue, site: number): Outcome {
  if (subject instanceof LuaTable) {
    const value = subject.get(key);
    if (value !== undefined || subject.metatable === undefined) return value;
  }
  return inherit(machine, subject, key, site);
}

export function field(machine: Machine, subject: LuaValue, name: string, hash: number, site: number): Outcome {
  if (subject instanceof LuaTable) {
    const value = subject.field(name, hash);
    if (value !== undefined || subject.metatable === undefined) return value;
  } else if (typeof subject === 'string') {
    // A method, as in `text:upper()`. This is the first hop of `inherit`, with both hashes known.
    const methods = machine.stringMetatable.field('__index', INDEX_HASH);
    const method = methods instanceof LuaTable ? methods.field(name, hash) : undefined;
    if (method !== undefined) return method;
  }
  return inherit(machine, subject, name, site);
}

/** Follows `__index` for a key that the subject itself lacks. */
function inherit(machine: Machine, subject: LuaValue, key: LuaValue, site: number): Outcome {
  machine.frame.site = site;
  let holder = subject;
  for (let hops = 1; ; hops++) {
    const handler = machine.metamethod(holder, '__index');
    if (handler === undefined) {
      if (holder instanceof LuaTable) return undefined;
      throw machine.operandError('index', holder, hops === 1 ? 0 : NO_OPERAND);
    }
    if (isFunction(handler)) return machine.callBack(handler, [holder, key]);
    if (hops === MAX_METATABLE_CHAIN) throw machine.error('loop in gettable');
    holder = handler;
    const value = holder instanceof LuaTable ? holder.get(key) : undefined;
    if (value !== undefined) return value;
  }
}

export function assign(machine: Machine, subject: LuaValue, key: LuaValue, value: LuaValue, site: number): Outcome {
  machine.frame.site = site;
  let holder = subject;
  for (let hops = 0; hops < MAX_METATABLE_CHAIN; hops++) {
    const handler = machine.metamethod(holder, '__newindex');
    if (holder instanceof LuaTable) {
      const refusal = holder.refusal(key);
      if (refusal !== undefined) throw machine.error(refusal);
      if (handler === undefined || holder.get(key) !== undefined) {
        holder.put(key, value);
        return undefined;
      }
    } else if (handler === undefined) {
      throw machine.operandError('index', holder, hops === 0 ? 0 : NO_OPERAND);
    }
    if (isFunction(handler)) return machine.callBack(handler, [holder, key, value]);
    holder = handler;
  }
  throw machine.error('loop in settable');
}

const LOOP_BOUNDS = ['initial value', 'limit', 'step'];

export function loopBound(machine: Machine, value: LuaValue, which: number, site: number): number {
  const bound = asNumber(value);
  if (bound !== undefined) return bound;
  machine.frame.site = site;
  throw machine.error(`'for' ${LOOP_BOUNDS[which]} must be a number`);
}

/** One iteration of a `for ... in`. */
export function iterate(
  machine: Machine,
  iterator: LuaValue,
  state: LuaValue,
  control: LuaValue,
  site: number,
): Outcome {
  machine.frame.site = site;
  if (!isFunction(iterator) && !isFunction(machine.metamethod(iterator, '__call'))) {
    throw machine.operandError('call', iterator, NO_OPERAND);
  }
  return machine.callBack(iterator, [state, control], Want.all);
}

/** Notes where a loop has run out of fuel. */
export function pauseAt(machine: Machine, site: number): void {
  machine.frame.site = site;
}

/** Ends a new list with all the results of a call. */
export function append(list: LuaValue[], results: Results): Values {
  if (isList(results)) {
    allocate(results.length * SLOT_BYTES);
    for (let i = 0; i < results.length; i++) list.push(results[i]);
  } else {
    list.push(results);
  }
  return list;
}

export function closure(prototype: Prototype, upvalues: readonly unknown[]): Closure {
  allocate(OBJECT_BYTES + upvalues.length * SLOT_BYTES);
  return new Closure(prototype, upvalues);
}

export function table(items: LuaValue[], arraySize: number, hashSize: number): LuaTable {
  while (items.length < arraySize) items.push(undefined);
  return new LuaTable(items, hashSize);
}

export function argumentTable(extra: Values): LuaTable {
  const arg = new LuaTable([...extra], 1);
  arg.put('n', extra.length);
  return arg;
}
