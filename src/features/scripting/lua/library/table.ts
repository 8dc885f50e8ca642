/** The `table` library. The functions that call back into Lua are generators, so a script can pause inside them. */

import { BuiltinError } from '../errors.ts';
import { type Machine, NO_SITE, Want } from '../machine.ts';
import { allocate, join, OBJECT_BYTES } from '../memory.ts';
import { asString } from '../numbers.ts';
import { less } from '../operators.ts';
import type { LuaTable } from '../table.ts';
import {
  type LuaValue,
  NOTHING,
  type Outcome,
  PENDING,
  type Results,
  type Routine,
  typeName,
  type Values,
} from '../values.ts';
import { functionAt, int32At, type Library, stringAt, tableAt } from './arguments.ts';

export function tableLibrary(): Library {
  return {
    ...{ concat, insert, remove },
    getn: (args) => tableAt(args, 0).length,
    foreach: (args, machine) => machine.continueWith(visitPairs(machine, tableAt(args, 0), functionAt(args, 1))),
    foreachi: (args, machine) => machine.continueWith(visitItems(machine, tableAt(args, 0), functionAt(args, 1))),
    maxn(args) {
      let max = 0;
      tableAt(args, 0).forEach((key) => {
        if (typeof key === 'number' && key > max) max = key;
      });
      return max;
    },
    setn(args) {
      tableAt(args, 0);
      throw new BuiltinError("'setn' is obsolete");
    },
    sort(args, machine) {
      const table = tableAt(args, 0);
      const order = args[1] === undefined ? undefined : functionAt(args, 1);
      const isBefore: Order =
        order === undefined
          ? (a, b) => less(machine, a, b, false, NO_SITE)
          : (a, b) => machine.callBack(order, [a, b], Want.truth);
      return machine.continueWith(sort(table, 1, table.length, isBefore));
    },
  };
}

function concat(args: Values): Results {
  const separator = stringAt(args, 1, '');
  const table = tableAt(args, 0);
  const first = int32At(args, 2, 1);
  const last = int32At(args, 3, table.length);
  const pieces: string[] = [];
  for (let i = first; i <= last; i++) {
    const piece = asString(table.get(i));
    if (piece === undefined) {
      throw new BuiltinError(`invalid value (${typeName(table.get(i))}) at index ${i} in table for 'concat'`);
    }
    allocate(OBJECT_BYTES);
    pieces.push(piece);
  }
  return join(pieces, separator);
}

function insert(args: Values): Results {
  const table = tableAt(args, 0);
  const end = table.length + 1;
  if (args.length !== 2 && args.length !== 3) throw new BuiltinError("wrong number of arguments to 'insert'");
  const position = args.length === 2 ? end : int32At(args, 1);
  for (let i = end; i > position; i--) table.set(i, table.get(i - 1));
  table.set(position, args[args.length - 1]);
  return NOTHING;
}

function remove(args: Values): Results {
  const table = tableAt(args, 0);
  const last = table.length;
  const position = int32At(args, 1, last);
  if (position < 1 || position > last) return NOTHING;
  const removed = table.get(position);
  for (let i = position; i < last; i++) table.set(i, table.get(i + 1));
  table.set(last, undefined);
  return removed;
}

function* visitPairs(machine: Machine, table: LuaTable, visitor: LuaValue): Routine {
  for (let at = table.seek(0); at !== -1; at = table.seek(at + 1)) {
    const result = yield machine.callBack(visitor, [table.keyAt(at), table.valueAt(at)]);
    if (result !== undefined) return result;
  }
  return NOTHING;
}

function* visitItems(machine: Machine, table: LuaTable, visitor: LuaValue): Routine {
  for (let i = 1, last = table.length; i <= last; i++) {
    const result = yield machine.callBack(visitor, [i, table.get(i)]);
    if (result !== undefined) return result;
  }
  return NOTHING;
}

type Order = (a: LuaValue, b: LuaValue) => Outcome;

/**
 * Sedgewick's quicksort, with the median of three as the pivot. It is not stable, so where equal items end up depends
 * on the very sequence of comparisons, and that is kept as Lua has it. Recursion takes the smaller side only.
 */
function* sort(table: LuaTable, from: number, to: number, isBefore: Order): Routine {
  for (let low = from, high = to; low < high; ) {
    const middle = (low + high) >>> 1;
    if (yield isBefore(table.get(high), table.get(low))) swap(table, low, high);
    if (high - low === 1) break;
    if (yield isBefore(table.get(middle), table.get(low))) swap(table, middle, low);
    else if (yield isBefore(table.get(high), table.get(middle))) swap(table, middle, high);
    if (high - low === 2) break;
    swap(table, middle, high - 1);
    const split = yield* partition(table, low, high, isBefore);
    const isLeftSmaller = split - low < high - split;
    yield* isLeftSmaller ? sort(table, low, split - 1, isBefore) : sort(table, split + 1, high, isBefore);
    if (isLeftSmaller) low = split + 1;
    else high = split - 1;
  }
  return NOTHING;
}

/** The pivot stands just before `high`. Returns where it belongs. */
function* partition(table: LuaTable, low: number, high: number, isBefore: Order): Routine<number> {
  const pivot = table.get(high - 1);
  let up = low;
  let down = high - 1;
  for (;;) {
    for (;;) {
      const outcome = isBefore(table.get(++up), pivot);
      if (!(outcome === PENDING ? yield outcome : outcome)) break;
      if (up > high) throw new BuiltinError('invalid order function for sorting');
    }
    for (;;) {
      const outcome = isBefore(pivot, table.get(--down));
      if (!(outcome === PENDING ? yield outcome : outcome)) break;
      if (down < low) throw new BuiltinError('invalid order function for sorting');
    }
    if (down < up) break;
    swap(table, up, down);
  }
  swap(table, high - 1, up);
  return up;
}

function swap(table: LuaTable, i: number, j: number): void {
  const held = table.get(i);
  table.set(i, table.get(j));
  table.set(j, held);
}
