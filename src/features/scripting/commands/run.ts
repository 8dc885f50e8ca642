/** The commands that run Lua. Each has a read-only twin, which differs only in its flags. */

import { type Args, integerOf } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { type CommandSpec, command, type Unfinished } from '../../../engine/command.ts';
import { countedKeys } from '../../../engine/key-specs.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { commandFlags, parseScript } from '../flags.ts';
import { FunctionRegistry } from '../function-registry.ts';
import type { LuaValue } from '../lua/values.ts';
import { allocate, LuaTable, NOTHING, OBJECT_BYTES, Runner } from '../lua.lazy.ts';
import type { Runnable } from '../runner.ts';
import { ScriptCache } from '../script-cache.ts';

const SHA_LENGTH = 40;
const SHORT_RUN = 16 * 1024;
const HASH_SIGN = 0x23;
const NO_SCRIPT = new ReplyError('NOSCRIPT No matching script. Please use EVAL.');
const BAD_KEY_COUNT = new ReplyError('ERR Bad number of keys provided');

type Behaviour = Pick<CommandSpec, 'flagsFor' | 'run'>;

const OPERANDS = 'numkeys [key [key ...]] [arg [arg ...]]';
const SHARED_FLAGS = ['noscript', 'stale', 'skip_monitor', 'no_mandatory_keys'] as const;
const READ_WRITE = {
  arity: -3,
  flags: [...SHARED_FLAGS, 'may_replicate'],
  keys: [countedKeys(2, 'RW', 'access', 'update')],
  prefetch: { key: 3 },
} as const;
const READ_ONLY = {
  since: '7.0.0',
  arity: -3,
  flags: [...SHARED_FLAGS, 'readonly'],
  keys: [countedKeys(2, 'RO', 'access')],
  prefetch: { key: 3 },
} as const;

const BY_SOURCE: Behaviour = {
  flagsFor({ engine, command, argv: [, source] }) {
    if (source.at(0) !== HASH_SIGN) return command.flags;
    try {
      return commandFlags(command.flags, parseScript(source.toString(), engine.settings).flags);
    } catch {
      // The command itself will say what is wrong with the line.
      return command.flags;
    }
  },
  run(call, args) {
    const cache = call.engine.service(ScriptCache);
    const source = args.next();
    const keyCount = readKeyCount(args);
    return runScript(call, cache, cache.touch(cache.add(source, true)), keyCount, args);
  },
};

const BY_SHA: Behaviour = {
  flagsFor: (call) => flagsOf(call, call.engine.service(ScriptCache).find(call.argv[1])),
  run(call, args) {
    const cache = call.engine.service(ScriptCache);
    const sha = args.next();
    if (sha.length !== SHA_LENGTH) throw NO_SCRIPT;
    const keyCount = readKeyCount(args);
    const script = cache.find(sha);
    if (script === undefined) throw NO_SCRIPT;
    return runScript(call, cache, cache.touch(script), keyCount, args);
  },
};

const BY_NAME: Behaviour = {
  flagsFor: (call) => flagsOf(call, call.engine.service(FunctionRegistry).find(call.argv[1].toString())),
  run(call, args) {
    const registry = call.engine.service(FunctionRegistry);
    const entry = registry.find(args.next().toString());
    if (entry === undefined) throw new ReplyError('ERR Function not found');
    const keyCount = readKeyCount(args, BAD_KEY_COUNT);
    return call.engine.service(Runner).run(call, registry.machine, entry, operands(args, keyCount));
  },
};

export const evaluate = command({
  syntax: `EVAL script ${OPERANDS}`,
  summary: 'Runs a Lua script, with no other command in between.',
  since: '2.6.0',
  ...READ_WRITE,
  ...BY_SOURCE,
});

export const evalRo = command({
  syntax: `EVAL_RO script ${OPERANDS}`,
  summary: 'Runs a Lua script that may only read.',
  ...READ_ONLY,
  ...BY_SOURCE,
});

export const evalsha = command({
  syntax: `EVALSHA sha1 ${OPERANDS}`,
  summary: 'Runs the cached script that has this SHA-1.',
  since: '2.6.0',
  ...READ_WRITE,
  ...BY_SHA,
});

export const evalshaRo = command({
  syntax: `EVALSHA_RO sha1 ${OPERANDS}`,
  summary: 'Runs a cached script that may only read.',
  ...READ_ONLY,
  ...BY_SHA,
});

export const fcall = command({
  syntax: `FCALL function ${OPERANDS}`,
  summary: 'Runs a function of a loaded library.',
  since: '7.0.0',
  ...READ_WRITE,
  ...BY_NAME,
});

export const fcallRo = command({
  syntax: `FCALL_RO function ${OPERANDS}`,
  summary: 'Runs a function that is flagged no-writes.',
  ...READ_ONLY,
  ...BY_NAME,
});

function flagsOf({ command: { flags } }: Call, script: Runnable | undefined): number {
  return script === undefined ? flags : commandFlags(flags, script.flags);
}

function readKeyCount(args: Args, notAnInteger?: ReplyError): number {
  const count = integerOf(args.next(), notAnInteger);
  if (count > args.remaining) throw new ReplyError("ERR Number of keys can't be greater than number of args");
  if (count < 0) throw new ReplyError("ERR Number of keys can't be negative");
  return count;
}

/** The keys and the other arguments, as two tables. */
function operands({ argv, position }: Args, keyCount: number): [keys: LuaTable, others: LuaTable] {
  const firstOther = position + keyCount;
  const keys = new Array<LuaValue>(keyCount);
  const others = new Array<LuaValue>(argv.length - firstOther);
  // The words of a request usually lie side by side, and then one call into Node decodes them all.
  const last = argv[argv.length - 1];
  const from = (argv[position] ?? last).start;
  const run = last.end - from <= SHORT_RUN ? last.buffer.toString('latin1', from, last.end) : '';
  for (let i = position; i < argv.length; i++) {
    const { buffer, start, end } = argv[i];
    const isInRun = buffer === last.buffer && start >= from && end - from <= run.length;
    allocate(OBJECT_BYTES + end - start);
    const text = isInRun ? run.slice(start - from, end - from) : argv[i].toString();
    if (i < firstOther) keys[i - position] = text;
    else others[i - firstOther] = text;
  }
  return [new LuaTable(keys), new LuaTable(others)];
}

function runScript(
  call: Call,
  { machine }: ScriptCache,
  script: Runnable,
  keyCount: number,
  args: Args,
): Unfinished | undefined {
  const tables = operands(args, keyCount);
  machine.globals.put('KEYS', tables[0]);
  machine.globals.put('ARGV', tables[1]);
  return call.engine.service(Runner).run(call, machine, script, NOTHING);
}
