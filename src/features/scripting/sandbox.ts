/**
 * The scripts' global environment: the standard library and `redis`, all read-only, so no script leaves a trace for the
 * next. Being read-only, the libraries serve every Lua state in the process. A built-in function finds its server, and
 * whatever it must remember, through the machine that calls it.
 */
import type { Engine } from '../../engine/engine.ts';
import { LuaDialect, type LuaNames } from '../../engine/ports/lua.ts';
import { BuiltinError } from './lua/errors.ts';
import { protectedCall } from './lua/library/base.ts';
import { newGlobals, standardLibrary } from './lua/library/index.ts';
import { type Machine, NO_SITE } from './lua/machine.ts';
import { asString } from './lua/numbers.ts';
import { index } from './lua/operators.ts';
import type { Seal } from './lua/static-analysis.ts';
import { LuaTable } from './lua/table.ts';
import { beforeZero, firstOf, type LuaValue, type Routine, type Values } from './lua/values.ts';
import { evalMembers, globalsFor, redisMembers } from './redis-library.ts';
import type { Kind } from './runner.ts';

const STANDARD: Record<string, LuaValue> = {
  ...standardLibrary(),
  pcall: (args, machine) => machine.continueWith(pcall(machine, args)),
};

export const STRING_METATABLE: LuaTable = LuaTable.of({ __index: STANDARD.string }).freeze();

/** The environment of one dialect. Only `emulate` makes a process need more than one. */
export class Sandbox {
  private static readonly byNames = new Map<string, Sandbox>();
  /**
   * Tells the compiler that the globals are read-only, and that `redis` never calls back into Lua. A function library
   * meets other globals as it loads than when its functions run, so only a script's are known.
   */
  readonly seals: Readonly<Record<Kind, Seal>>;
  readonly id: number = Sandbox.byNames.size;
  private readonly members: Readonly<Record<Kind, Record<string, LuaValue>>>;

  private constructor(names: LuaNames) {
    const standard = without(names.missing, STANDARD);
    const membersWith = (extras: Record<string, LuaValue>): Record<string, LuaValue> => {
      const redis = LuaTable.of(without(names.missing, { ...redisMembers(names), ...extras }, 'redis.'));
      return { ...standard, ...globalsFor(redis, names) };
    };
    this.members = { SCRIPT: membersWith(evalMembers()), FUNCTION: membersWith({}) };
    const libraries = ['redis', ...names.aliases];
    this.seals = { SCRIPT: { libraries, globals: LuaTable.of(this.members.SCRIPT).freeze() }, FUNCTION: { libraries } };
  }

  static of(engine: Engine): Sandbox {
    const { names } = engine.service(LuaDialect);
    const key = JSON.stringify(names);
    const sandbox = Sandbox.byNames.get(key) ?? new Sandbox(names);
    Sandbox.byNames.set(key, sandbox);
    return sandbox;
  }

  /** The globals of a new Lua state. */
  newGlobals(kind: Kind): LuaTable {
    return strict(newGlobals(this.members[kind])).freeze();
  }
}

/** Leaves out the members whose paths are listed. A library that loses one is copied. */
function without(paths: readonly string[], members: Record<string, LuaValue>, prefix = ''): Record<string, LuaValue> {
  const kept: Record<string, LuaValue> = {};
  for (const [name, value] of Object.entries(members)) {
    if (paths.includes(prefix + name)) continue;
    kept[name] = value;
    if (!(value instanceof LuaTable && paths.some((path) => path.startsWith(`${prefix}${name}.`)))) continue;
    const fields: Record<string, LuaValue> = {};
    value.forEach((key, field) => {
      fields[key as string] = field;
    });
    kept[name] = LuaTable.of(without(paths, fields, `${prefix}${name}.`));
  }
  return kept;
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
