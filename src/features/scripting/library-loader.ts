/** Reads a function library: its first line, then its body, which runs once with nothing to call but `redis.register_function`. */

import type { Settings } from '../../config/config.ts';
import type { Engine } from '../../engine/engine.ts';
import type { LuaNames } from '../../engine/ports/lua.ts';
import { stopwatch } from '../../util/clock.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { raised } from './bridge.ts';
import { compileOrRefuse } from './compiled-scripts.ts';
import { flagNamed, splitShebang } from './flags.ts';
import { caught } from './lua/errors.ts';
import { Machine, PAUSED } from './lua/machine.ts';
import { OUT_OF_MEMORY } from './lua/memory.ts';
import { asString } from './lua/numbers.ts';
import { LuaTable } from './lua/table.ts';
import { isFunction, type LuaValue, NOTHING, type Values } from './lua/values.ts';
import { commonMembers, globalsFor } from './redis-library.ts';
import { type Runnable, Runner } from './runner.ts';
import { STRING_METATABLE, strict } from './sandbox.ts';

const NAME = /^\w+$/;
const BAD_NAME =
  'Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';

export interface LibraryFunction extends Runnable {
  readonly description: string | undefined;
}

export interface Header {
  readonly name: string;
  readonly source: string;
  readonly code: string;
}

export function readHeader(source: string): Header {
  if (!source.startsWith('#!')) throw new ReplyError('ERR Missing library metadata');
  const shebang = splitShebang(source);
  if (shebang?.words === undefined) throw new ReplyError('ERR Invalid library metadata');
  const [first, ...options] = shebang.words;
  let name: string | undefined;
  for (const option of options) {
    if (!/^name=/i.test(option)) throw new ReplyError(`ERR Invalid metadata value given: ${option}`);
    if (name !== undefined) throw new ReplyError('ERR Invalid metadata value, name argument was given multiple times');
    name = option.slice('name='.length);
  }
  if (name === undefined) throw new ReplyError('ERR Library name was not given');
  if (!NAME.test(name)) throw new ReplyError(`ERR ${BAD_NAME}`);
  if (first.toLowerCase() !== '#!lua') throw new ReplyError(`ERR Engine '${first.slice('#!'.length)}' not found`);
  return { name, source, code: shebang.code };
}

/** Runs the library's body, and returns the functions that it registers. */
export function registerAll(engine: Engine, names: LuaNames, code: string, timeoutMs: number): LibraryFunction[] {
  const body = compileOrRefuse(engine, 'FUNCTION', code);
  const functions = new Map<string, LibraryFunction>();
  let isLoading = true;
  const redis = LuaTable.of({
    ...commonMembers(names),
    register_function(args) {
      if (!isLoading) throw raised('redis.register_function can only be called on FUNCTION LOAD command');
      const entry = registration(args, engine.settings);
      if (!NAME.test(entry.name)) throw raised(BAD_NAME);
      if (functions.has(entry.name)) throw raised('Function already exists in the library');
      functions.set(entry.name, entry);
      return NOTHING;
    },
  });
  try {
    runBounded(engine, strict(LuaTable.of(globalsFor(strict(redis), names))).freeze(), body, timeoutMs);
  } catch (thrown) {
    const error = thrown === OUT_OF_MEMORY ? 'not enough memory' : caught(thrown);
    const text = error instanceof LuaTable ? asString(error.get('err')) : `ERR ${asString(error)}`;
    throw new ReplyError(`ERR Error registering functions: ${text}`);
  } finally {
    isLoading = false;
  }
  if (functions.size === 0) throw new ReplyError('ERR No functions registered');
  return [...functions.values()];
}

function runBounded(engine: Engine, globals: LuaTable, body: LuaValue, timeoutMs: number): void {
  const deadline = stopwatch() + timeoutMs;
  const machine = new Machine(globals, STRING_METATABLE, engine.service(Runner), () => true);
  for (let result = machine.start(body, NOTHING); result === PAUSED; result = machine.run()) {
    if (stopwatch() > deadline) throw raised('FUNCTION LOAD timeout');
  }
}

function registration(args: Values, settings: Settings): LibraryFunction {
  if (args.length === 1) return namedRegistration(args[0], settings);
  if (args.length !== 2) throw raised('wrong number of arguments to redis.register_function');
  const name = asString(args[0]);
  if (name === undefined) throw raised('first argument to redis.register_function must be a string');
  if (!isFunction(args[1])) throw raised('second argument to redis.register_function must be a function');
  return { kind: 'FUNCTION', name, body: args[1], flags: 0, description: undefined };
}

function namedRegistration(fields: LuaValue, settings: Settings): LibraryFunction {
  if (!(fields instanceof LuaTable)) {
    throw raised(
      'calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).',
    );
  }
  let name: string | undefined;
  let description: string | undefined;
  let body: LuaValue;
  let flags = 0;
  fields.forEach((key, value) => {
    const field = asString(key)?.toLowerCase();
    if (field === undefined) throw raised('named argument key given to redis.register_function is not a string');
    if (field === 'function_name') name = textField(field, value);
    else if (field === 'description') description = textField(field, value);
    else if (field === 'flags') flags = flagsField(value, settings);
    else if (field !== 'callback') throw raised('unknown argument given to redis.register_function');
    else if (isFunction(value)) body = value;
    else throw raised('callback argument given to redis.register_function must be a function');
  });
  if (name === undefined) throw raised('redis.register_function must get a function name argument');
  if (body === undefined) throw raised('redis.register_function must get a callback argument');
  return { kind: 'FUNCTION', name, body, flags, description };
}

function textField(field: string, value: LuaValue): string {
  const text = asString(value);
  if (text === undefined) throw raised(`${field} argument given to redis.register_function must be a string`);
  return text;
}

function flagsField(list: LuaValue, settings: Settings): number {
  if (!(list instanceof LuaTable)) {
    throw raised('flags argument to redis.register_function must be a table representing function flags');
  }
  let flags = 0;
  for (let i = 1; list.get(i) !== undefined; i++) {
    const flag = flagNamed(asString(list.get(i))?.toLowerCase() ?? '', settings);
    if (flag === undefined) throw raised('unknown flag given');
    flags |= flag;
  }
  return flags;
}
