/** The global functions. Those that reach files, the terminal or a function's environment are left out. */

import { compile } from '../compiler.ts';
import { BuiltinError, caught, LuaError } from '../errors.ts';
import { type Machine, Want } from '../machine.ts';
import { reading } from '../memory.ts';
import { asNumber, asString, BLANK } from '../numbers.ts';
import { comparing } from '../operators.ts';
import { LuaTable, READ_ONLY } from '../table.ts';
import {
  beforeZero,
  isTruthy,
  type LuaValue,
  listOf,
  NOTHING,
  type Outcome,
  type Results,
  type Routine,
  typeName,
  type Values,
} from '../values.ts';
import { anyAt, choiceAt, functionAt, int32At, type Library, MAX_VALUES, stringAt, tableAt } from './arguments.ts';

const COLLECTOR_OPTIONS = ['stop', 'restart', 'collect', 'count', 'step', 'setpause', 'setstepmul'] as const;
const MAX_HANDLER_FAILURES = 200;

export function baseLibrary(): Library {
  return {
    ...{ assert, error, next, select, tonumber, unpack },
    ...metatableFunctions(),
    ...collectorFunctions(),
    tostring,
    type: (args) => typeName(anyAt(args, 0)),
    pairs: (args) => [next, tableAt(args, 0), undefined],
    ipairs: (args) => [nextItem, tableAt(args, 0), 0],
    pcall: (args, machine) => machine.continueWith(protectedCall(machine, anyAt(args, 0), args.slice(1))),
    xpcall: (args, machine) => machine.continueWith(handledCall(machine, args[0], anyAt(args, 1))),
    loadstring: (args) => load(stringAt(args, 0), stringAt(args, 1, stringAt(args, 0))),
    load(args, machine) {
      const chunkName = stringAt(args, 1, '=(load)');
      return machine.continueWith(loadPieces(machine, functionAt(args, 0), chunkName));
    },
  };
}

function metatableFunctions(): Library {
  return {
    rawequal(args) {
      comparing(args[0], args[1]);
      return anyAt(args, 0) === anyAt(args, 1);
    },
    rawget: (args) => tableAt(args, 0).get(anyAt(args, 1)),
    rawset(args) {
      tableAt(args, 0).set(anyAt(args, 1), anyAt(args, 2));
      return args[0];
    },
    getmetatable(args, machine) {
      const metatable = machine.metatableOf(anyAt(args, 0));
      const standIn = metatable?.get('__metatable');
      return standIn === undefined ? metatable : standIn;
    },
    setmetatable(args) {
      const table = tableAt(args, 0);
      const metatable = args[1];
      if (args.length < 2 || !(metatable === undefined || metatable instanceof LuaTable)) {
        throw new BuiltinError('nil or table expected', 1);
      }
      if (table.metatable?.get('__metatable') !== undefined)
        throw new BuiltinError('cannot change a protected metatable');
      if (table.isReadOnly) throw new LuaError(READ_ONLY);
      table.metatable = metatable;
      return table;
    },
  };
}

/** V8 collects Lua's values, so these settings are only remembered. */
class CollectorTuning {
  setpause = 200;
  setstepmul = 200;
}

function collectorFunctions(): Library {
  return {
    gcinfo: (_, machine) => Math.floor(machine.host.usedBytes() / 1024),
    collectgarbage(args, machine) {
      const option = choiceAt(args, 0, COLLECTOR_OPTIONS, 'collect');
      const setting = int32At(args, 1, 0);
      if (option === 'count') return machine.host.usedBytes() / 1024;
      if (option !== 'setpause' && option !== 'setstepmul') return option === 'step' ? true : 0;
      const tuning = machine.state(CollectorTuning);
      const previous = tuning[option];
      tuning[option] = setting;
      return previous;
    },
  };
}

/** Where Lua prints an address, this prints a serial number. */
class Serials {
  private readonly given = new WeakMap<object, number>();
  private count = 0;

  of(value: object): number {
    if (!this.given.has(value)) this.given.set(value, ++this.count);
    return this.given.get(value) as number;
  }
}

function tostring(args: Values, machine: Machine): Outcome {
  const value = anyAt(args, 0);
  const handler = machine.metamethod(value, '__tostring');
  if (handler !== undefined) return machine.continueWith(firstResult(machine, handler, value));
  if (value === undefined || value === null) return value === null ? 'userdata: (nil)' : 'nil';
  if (typeof value !== 'object' && typeof value !== 'function') return asString(value) ?? String(value);
  return `${typeName(value)}: 0x${machine.state(Serials).of(value).toString(16).padStart(12, '0')}`;
}

function* firstResult(machine: Machine, callee: LuaValue, argument: LuaValue): Routine {
  return yield machine.callBack(callee, [argument]);
}

function assert(args: Values): Results {
  if (isTruthy(anyAt(args, 0))) return args;
  throw new BuiltinError(beforeZero(stringAt(args, 1, 'assertion failed!')));
}

function error(args: Values, machine: Machine): never {
  const level = int32At(args, 1, 1);
  const message = asString(args[0]);
  throw new LuaError(message !== undefined && level > 0 ? machine.positionAt(level) + message : args[0]);
}

function next(args: Values): Results {
  const table = tableAt(args, 0);
  const position = table.seek(table.positionAfter(args[1]));
  return position === -1 ? undefined : [table.keyAt(position), table.valueAt(position)];
}

function nextItem(args: Values): Results {
  const index = int32At(args, 1) + 1;
  const value = tableAt(args, 0).get(index);
  return value === undefined ? NOTHING : [index, value];
}

function select(args: Values): Results {
  if (typeof args[0] === 'string' && reading(args[0])[0] === '#') return args.length - 1;
  const given = int32At(args, 0);
  const index = given < 0 ? args.length + given : given;
  if (index < 1) throw new BuiltinError('index out of range', 0);
  return args.slice(index);
}

function tonumber(args: Values): Results {
  const base = args.length === 1 ? 10 : int32At(args, 1, 10);
  if (base === 10) return asNumber(anyAt(args, 0));
  const text = beforeZero(stringAt(args, 0));
  if (base < 2 || base > 36) throw new BuiltinError('base out of range', 1);
  return parseUnsigned(text, base);
}

/** As C's `strtoul`: it stops growing at 64 bits, and a minus sign wraps around. */
function parseUnsigned(text: string, base: number): number | undefined {
  const [lead, sign] = (base === 16 ? /^[ \t-\r]*([+-]?)(?:0x)?/i : /^[ \t-\r]*([+-]?)/).exec(text) as string[];
  let value = 0n;
  let at = lead.length;
  for (; Number.parseInt(text[at] ?? '', 36) < base; at++) {
    if (value < 2n ** 64n) value = value * BigInt(base) + BigInt(Number.parseInt(text[at], 36));
  }
  if (at === lead.length || !BLANK.test(text.slice(at))) return undefined;
  return value >= 2n ** 64n ? 2 ** 64 : Number(BigInt.asUintN(64, sign === '-' ? -value : value));
}

function unpack(args: Values): Results {
  const table = tableAt(args, 0);
  const first = int32At(args, 1, 1);
  const last = args[2] === undefined ? table.length : int32At(args, 2);
  if (last - first + 1 + args.length > MAX_VALUES) throw new BuiltinError('too many results to unpack');
  const values: LuaValue[] = [];
  for (let i = first; i <= last; i++) values.push(table.get(i));
  return values;
}

export function* protectedCall(machine: Machine, callee: LuaValue, args: Values): Routine<Values> {
  try {
    return [true, ...listOf(yield machine.callBack(callee, args, Want.all))];
  } catch (thrown) {
    return [false, caught(thrown)];
  }
}

/** An error in the handler goes to the handler too. */
function* handledCall(machine: Machine, callee: LuaValue, handler: LuaValue): Routine {
  let results = yield* protectedCall(machine, callee, NOTHING);
  if (results[0]) return results;
  for (let failures = 0; failures < MAX_HANDLER_FAILURES && typeName(handler) === 'function'; failures++) {
    results = yield* protectedCall(machine, handler, [results[1]]);
    if (results[0]) return [false, results[1]];
  }
  return [false, 'error in error handling'];
}

function load(source: string, chunkName: string): Results {
  try {
    return compile(reading(source), beforeZero(chunkName));
  } catch (thrown) {
    return [undefined, caught(thrown)];
  }
}

function* loadPieces(machine: Machine, reader: LuaValue, chunkName: string): Routine {
  for (let source = ''; ; ) {
    const [succeeded, result] = yield* protectedCall(machine, reader, NOTHING);
    if (!succeeded) return [undefined, result];
    if (result === undefined || result === '') return load(source, chunkName);
    const piece = asString(result);
    if (piece === undefined) return [undefined, `${machine.frame.caller.position}reader function must return a string`];
    source += piece;
  }
}
