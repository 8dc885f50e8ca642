/**
 * The scripts' global environment: the standard library and `redis`, all read-only, so no script leaves a trace for the
 * next.
 */
import { BuiltinError } from './lua/errors.ts';
import { protectedCall } from './lua/library/base.ts';
import { type Environment, type Host, standardEnvironment } from './lua/library/index.ts';
import { type Machine, NO_SITE } from './lua/machine.ts';
import { asString } from './lua/numbers.ts';
import { index } from './lua/operators.ts';
import type { Seal } from './lua/static-analysis.ts';
import { LuaTable } from './lua/table.ts';
import { beforeZero, firstOf, type LuaValue, type Routine, type Values } from './lua/values.ts';

/** Tells the compiler that these globals are read-only, and that `redis` never calls back into Lua. */
export const SEAL: Seal = { libraries: ['redis'] };

export function sandbox(host: Host, redis: Record<string, LuaValue>): Environment {
  const environment = standardEnvironment(host);
  const { globals, stringMetatable } = environment;
  globals.set('redis', LuaTable.of(redis));
  globals.set('pcall', (args, machine) => machine.continueWith(pcall(machine, args)));
  strict(globals).freeze();
  stringMetatable.freeze();
  return environment;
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
