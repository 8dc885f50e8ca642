import type { LuaValue } from './values.ts';

export interface Location {
  readonly chunkName: string;
  readonly line: number;
}

/**
 * A Lua error on its way up the stack. Any value can be one. Scripts raise and catch them freely, so it is no `Error`.
 */
export class LuaError {
  constructor(
    readonly value: LuaValue,
    /** Filled in by the machine. */
    public location: Location | undefined = undefined,
  ) {}
}

/** The value of a Lua error. Anything else that was thrown is not for a script to catch. */
export function caught(thrown: unknown): LuaValue {
  if (thrown instanceof LuaError) return thrown.value;
  throw thrown;
}

/**
 * What a built-in function throws, like `luaL_error` and `luaL_argerror`. The machine makes a LuaError of it, adding
 * who called, where, and by what name.
 */
export class BuiltinError {
  constructor(
    readonly message: string,
    /** The index of the argument at fault, if one is. */
    readonly argument: number | undefined = undefined,
  ) {}
}

/** The room that Lua gives a chunk's name in a run-time error, and in a syntax error. */
const RUNTIME_NAME_BYTES = 60;
export const SYNTAX_NAME_BYTES = 80;

/** How messages show a chunk: `=name` as it is, `@file` by its end, and source text by its beginning. */
export function displayName(chunkName: string, room = RUNTIME_NAME_BYTES): string {
  if (chunkName[0] === '=') return chunkName.slice(1, room);
  if (chunkName[0] === '@') return chunkName.length > room - 7 ? `...${chunkName.slice(8 - room)}` : chunkName.slice(1);
  const shown = chunkName.slice(0, room - 17).split(/[\r\n]/, 1)[0];
  return `[string "${shown}${shown === chunkName ? '' : '...'}"]`;
}
