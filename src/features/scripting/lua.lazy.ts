/** Lua, which loads with the first script or function. */
export { readHeader, registerAll } from './library-loader.ts';
export { compile } from './lua/compiler.ts';
export { caught } from './lua/errors.ts';
export { allocate, OBJECT_BYTES } from './lua/memory.ts';
export { LuaTable } from './lua/table.ts';
export { beforeZero, NOTHING } from './lua/values.ts';
export { evalMembers, sha1 } from './redis-library.ts';
export { busyError, Runner } from './runner.ts';
export { SEAL } from './sandbox.ts';
