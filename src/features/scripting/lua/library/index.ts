/** Puts the standard library together. It keeps no state of its own, so any number of machines can share it. */
import { LuaTable } from '../table.ts';
import type { LuaValue } from '../values.ts';
import { baseLibrary } from './base.ts';
import { bitLibrary } from './bit.ts';
import { cjsonModule } from './cjson.ts';
import { cmsgpackModule } from './cmsgpack.ts';
import { coroutineLibrary } from './coroutine.ts';
import { mathLibrary } from './math.ts';
import { stringLibrary } from './string.ts';
import { structLibrary } from './struct.ts';
import { tableLibrary } from './table.ts';

export function standardLibrary(): Record<string, LuaValue> {
  return {
    ...baseLibrary(),
    _VERSION: 'Lua 5.1',
    string: LuaTable.of(stringLibrary()),
    table: LuaTable.of(tableLibrary()),
    math: LuaTable.of(mathLibrary()),
    coroutine: LuaTable.of(coroutineLibrary()),
    os: LuaTable.of({ clock: (_, machine) => machine.host.seconds() }),
    bit: LuaTable.of(bitLibrary()),
    struct: LuaTable.of(structLibrary()),
    cjson: cjsonModule(),
    cmsgpack: cmsgpackModule(),
  };
}

export function newGlobals(library: Readonly<Record<string, LuaValue>>): LuaTable {
  const globals = LuaTable.of(library);
  globals.set('_G', globals);
  return globals;
}
