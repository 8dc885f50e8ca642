/** Lua, which loads with the first script or function. */

export { compileScript } from './compiled-scripts.ts';
export { readHeader, registerAll } from './library-loader.ts';
export { allocate, OBJECT_BYTES } from './lua/memory.ts';
export { LuaTable } from './lua/table.ts';
export { beforeZero, NOTHING } from './lua/values.ts';
export { sha1 } from './redis-library.ts';
export { trimLineBreaks } from './reply-to-lua.ts';
export { busyError, Runner } from './runner.ts';
