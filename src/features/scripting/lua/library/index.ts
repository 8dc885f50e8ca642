/** Puts the standard library together as the globals of one Lua state. */
import { LuaTable } from '../table.ts';
import { baseLibrary } from './base.ts';
import { bitLibrary } from './bit.ts';
import { cjsonModule } from './cjson.ts';
import { cmsgpackModule } from './cmsgpack.ts';
import { coroutineLibrary } from './coroutine.ts';
import { mathLibrary, type Rand48 } from './math.ts';
import { stringLibrary } from './string.ts';
import { structLibrary } from './struct.ts';
import { tableLibrary } from './table.ts';

/** All that the library learns of the world outside. */
export interface Host {
  readonly random: Rand48;
  /** For `os.clock`. */
  seconds(): number;
  /** For `collectgarbage('count')`. */
  usedBytes(): number;
}

export interface Environment {
  readonly globals: LuaTable;
  readonly stringMetatable: LuaTable;
}

export function standardEnvironment(host: Host): Environment {
  const string = LuaTable.of(stringLibrary());
  const globals = LuaTable.of({
    ...baseLibrary(host.usedBytes),
    _VERSION: 'Lua 5.1',
    string,
    table: LuaTable.of(tableLibrary()),
    math: LuaTable.of(mathLibrary(host.random)),
    coroutine: LuaTable.of(coroutineLibrary()),
    os: LuaTable.of({ clock: () => host.seconds() }),
    bit: LuaTable.of(bitLibrary()),
    struct: LuaTable.of(structLibrary()),
    cjson: cjsonModule(),
    cmsgpack: cmsgpackModule(),
  });
  globals.set('_G', globals);
  return { globals, stringMetatable: LuaTable.of({ __index: string }) };
}
