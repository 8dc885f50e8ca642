/**
 * The scripts' global environment: the standard library and `redis`, all read-only, so no script leaves a trace for the
 * next. Being read-only, the libraries serve every Lua state in the process. A built-in function finds its server, and
 * whatever it must remember, through the machine that calls it.
 */
import { BuiltinError } from './lua/errors.ts';
import { protectedCall } from './lua/library/base.ts';
import { newGlobals, standardLibrary } from './lua/library/index.ts';
import { type Machine, NO_SITE } from './lua/machine.ts';
import { asString } from './lua/numbers.ts';
import { index } from './lua/operators.ts';
import type { Seal } from './lua/static-analysis.ts';
import { LuaTable } from './lua/table.ts';
import { beforeZero, firstOf, type LuaValue, type Routine, type Values } from './lua/values.ts';
import { evalMembers, redisMembers } from './redis-library.ts';
import type { Kind } from './runner.ts';

const STANDARD: Record<string, LuaValue> = {
  ...standardLibrary(),
  pcall: (args, machine) => machine.continueWith(pcall(machine, args)),
};
const REDIS: Readonly<Record<Kind, LuaTable>> = {
  SCRIPT: LuaTable.of({ ...redisMembers(), ...evalMembers() }),
  FUNCTION: LuaTable.of(redisMembers()),
};

export const STRING_METATABLE: LuaTable = LuaTable.of({ __index: STANDARD.string }).freeze();

/**
 * Tells the compiler that the globals are read-only, and that `redis` never calls back into Lua. A function library
 * meets other globals as it loads than when its functions run, so only a script's are known.
 */
export const SEALS: Readonly<Record<Kind, Seal>> = {
  SCRIPT: { libraries: ['redis'], globals: LuaTable.of({ ...STANDARD, redis: REDIS.SCRIPT }).freeze() },
  FUNCTION: { libraries: ['redis'] },
};

/** The globals of a new Lua state. */
export function sandbox(kind: Kind): LuaTable {
  const globals = newGlobals(STANDARD);
  globals.set('redis', REDIS[kind]);
  return strict(globals).freeze();
}

/** Makes reading a missing field an error, which catches a misspelt name. */
export function strict(table: LuaTable): LuaTable {
  table.metatable = LuaTable.of({
    __index(args) {
      if (args.length !== 2) throw new BuiltinError('Wrong number of arguments to luaProtectedTableError');
      const name = asString(args[1]);
      if (name === undefined)
        throw new BuiltinError('Second argument to luaProtectedTableError must be a string or number');
      throw new BuiltinError(`Script attempted to access nonexistent global variable '${beforeZero(name)}'`);
    },
  });
  return table;
}

/** `redis.call` raises tables, but scripts written for Redis 6 expect `pcall` to give them the text. */
function* pcall(machine: Machine, args: Values): Routine {
  // Given nothing at all, Redis's `pcall` tries to call `true`.
  const results = yield* protectedCall(machine, args.length === 0 || args[0], args.slice(1));
  const [succeeded, error] = results;
  if (succeeded || !(error instanceof LuaTable)) return results;
  const message = firstOf(yield index(machine, error, 'err', NO_SITE));
  return asString(message) === undefined ? [false, error, message] : [false, message];
}
