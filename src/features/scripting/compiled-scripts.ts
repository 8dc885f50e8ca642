/**
 * The scripts that this process has compiled, for all its servers. A test suite starts server after server and sends
 * each the same scripts, and only the first pays for compiling them, and for V8 to warm up to their code.
 *
 * A compiled script holds nothing of any server: its constants are strings and the read-only libraries, and all else
 * comes from the machine that runs it. Which scripts a server *knows* is up to its own `ScriptCache`.
 */
import type { Engine } from '../../engine/engine.ts';
import { requireHeap } from '../../engine/heap-room.ts';
import { ChurnMap } from '../../util/churn-map.ts';
import { MB } from '../../util/numbers/units.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { compiledBytes } from './code-size.ts';
import { compile } from './lua/compiler.ts';
import { caught } from './lua/errors.ts';
import type { Closure } from './lua/values.ts';
import type { Kind } from './runner.ts';
import { Sandbox } from './sandbox.ts';

/** The most that is kept for servers to come. The least recently added or asked for goes first. */
export const MAX_SHARED_BYTES: number = 8 * MB;
const MAX_SCRIPT_BYTES = MAX_SHARED_BYTES / 4;

const CHUNK_NAMES = { SCRIPT: '@user_script', FUNCTION: '@user_function' };
const REFUSALS = { SCRIPT: 'ERR Error compiling script (new function)', FUNCTION: 'ERR Error compiling function' };

export interface CompiledScript {
  readonly body: Closure;
  readonly bytes: number;
}

const shared = { byKey: new ChurnMap<string, CompiledScript>(), bytes: 0 };

export function compileScript(engine: Engine, sha: string, code: string): CompiledScript {
  // The code has the libraries compiled in, so it serves only servers of one dialect.
  const key = `${Sandbox.of(engine).id} ${sha}`;
  const script = take(key) ?? compileAnew(engine, code);
  if (script.bytes > MAX_SCRIPT_BYTES) return script;
  shared.byKey.set(key, script);
  shared.bytes += script.bytes;
  while (shared.bytes > MAX_SHARED_BYTES) take(shared.byKey.oldestKey as string);
  return script;
}

export function compileOrRefuse(engine: Engine, kind: Kind, code: string): Closure {
  try {
    return compile(code, CHUNK_NAMES[kind], Sandbox.of(engine).seals[kind]);
  } catch (thrown) {
    throw new ReplyError(`${REFUSALS[kind]}: ${caught(thrown)}`);
  }
}

function compileAnew(engine: Engine, code: string): CompiledScript {
  const bytes = compiledBytes(code);
  requireHeap(engine, bytes);
  return { body: compileOrRefuse(engine, 'SCRIPT', code), bytes };
}

function take(key: string): CompiledScript | undefined {
  const script = shared.byKey.get(key);
  shared.byKey.delete(key);
  shared.bytes -= script?.bytes ?? 0;
  return script;
}
