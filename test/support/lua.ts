import { compile } from '../../src/features/scripting/lua/compiler.ts';
import { newGlobals, standardLibrary } from '../../src/features/scripting/lua/library/index.ts';
import { Rand48 } from '../../src/features/scripting/lua/library/math.ts';
import { Machine, PAUSED } from '../../src/features/scripting/lua/machine.ts';
import { LuaTable } from '../../src/features/scripting/lua/table.ts';

/** Lua with its standard library and no server. */
export function luaMachine(shouldPause = () => false) {
  const library = standardLibrary();
  const host = { random: new Rand48(), seconds: () => 0, usedBytes: () => 0 };
  return new Machine(newGlobals(library), LuaTable.of({ __index: library.string }), host, shouldPause);
}

/** The chunk's first result. An error is thrown as a LuaError. */
export function runLua(source, args = [], machine = luaMachine()) {
  let result = machine.start(compile(source, '=test'), args);
  while (result === PAUSED) result = machine.run();
  return result;
}

/** As `runLua`, but compiled as a server does it: for read-only globals that are known beforehand. */
export function runSealed(source, machine = luaMachine()) {
  let result = machine.start(compile(source, '=test', { libraries: [], globals: machine.globals.freeze() }), []);
  while (result === PAUSED) result = machine.run();
  return result;
}

/** The value of the error that the chunk ends with. */
export function luaError(source, run = runLua) {
  try {
    run(source);
  } catch (error) {
    return error.value;
  }
  throw new Error('the chunk raised no error');
}
