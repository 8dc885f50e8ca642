/** The `redis` table, through which a script runs commands, builds replies and writes to the server log. */

import type { LuaNames } from '../../engine/ports/lua.ts';
import { PropagateTo } from '../../engine/propagation.ts';
import { sha1 as digestOf } from '../../platform/crypto.ts';
import { toText } from '../../util/bytes/slice.ts';
import { type KnownWords, raised } from './bridge.ts';
import { caught } from './lua/errors.ts';
import type { Machine } from './lua/machine.ts';
import { join, reading } from './lua/memory.ts';
import { asNumber, asString } from './lua/numbers.ts';
import type { LuaTable } from './lua/table.ts';
import { type Builtin, beforeZero, type LuaValue, NOTHING, type Values } from './lua/values.ts';
import { errorTable, wrapped } from './reply-to-lua.ts';
import type { Runner } from './runner.ts';

const LOG_LEVELS = ['debug', 'verbose', 'notice', 'warning'] as const;
/** A command costs as much as many steps of Lua, so it burns more fuel, and the time limit is checked sooner. */
const FUEL_PER_COMMAND = 100;

export function sha1(text: string): string {
  return digestOf(text).toString('hex');
}

/** The part that a function library can use while it loads, too. */
export function commonMembers(names: LuaNames): Record<string, LuaValue> {
  return {
    ...names.constants,
    ...Object.fromEntries(LOG_LEVELS.map((level, number) => [`LOG_${level.toUpperCase()}`, number])),
    log(args, machine) {
      if (args.length < 2) throw raised('redis.log() requires two arguments or more.');
      const number = asNumber(args[0]);
      if (number === undefined) throw raised('First argument must be a number (log level).');
      const level = LOG_LEVELS[Math.trunc(number)];
      if (level === undefined) throw raised('Invalid log level.');
      const words = args.slice(1).flatMap((value) => asString(value) ?? []);
      runnerOf(machine).engine.log.write(level, toText(beforeZero(join(words, ' '))));
      return NOTHING;
    },
  };
}

export function redisMembers(names: LuaNames): Record<string, LuaValue> {
  return {
    ...commonMembers(names),
    call: commandRunner(false),
    pcall: commandRunner(true),
    acl_check_cmd: (args, machine) => runnerOf(machine).bridge.permits(args),
    error_reply: (args) => replyOf(args, (text) => errorTable(`-${beforeZero(text).replace(/^-/, '')}`)),
    status_reply: (args) => replyOf(args, (text) => wrapped('ok', text)),
    sha1hex(args) {
      if (args.length !== 1) throw raised('wrong number of arguments');
      return sha1(asString(args[0]) ?? '');
    },
    setresp(args, machine) {
      const version = onlyInteger(args, 'setresp');
      if (version !== 2 && version !== 3) throw raised('RESP version must be 2 or 3.');
      runnerOf(machine).bridge.protocol = version;
      return NOTHING;
    },
    set_repl(args, machine) {
      const targets = onlyInteger(args, 'set_repl');
      if (!(targets >= 0 && targets <= PropagateTo.all)) {
        throw raised('Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
      }
      runnerOf(machine).engine.propagation.targets = targets;
      return NOTHING;
    },
    REPL_NONE: 0,
    REPL_AOF: PropagateTo.aof,
    REPL_SLAVE: PropagateTo.replicas,
    REPL_REPLICA: PropagateTo.replicas,
    REPL_ALL: PropagateTo.all,
  };
}

/** The `redis` table under each of its names. */
export function globalsFor(redis: LuaTable, { aliases }: LuaNames): Record<string, LuaValue> {
  return Object.fromEntries(['redis', ...aliases].map((name) => [name, redis]));
}

/** `redis.call`, or `redis.pcall`. Specialized for a call site, it encodes its literal words only once. */
function commandRunner(isProtected: boolean, literals: Values = NOTHING): Builtin {
  let known: KnownWords | undefined;
  const run: Builtin = (args, machine) => {
    machine.fuel -= FUEL_PER_COMMAND;
    const { bridge, engine } = runnerOf(machine);
    if (known?.table !== engine.commands) known = bridge.prepare(literals);
    try {
      return bridge.call(args, known);
    } catch (thrown) {
      if (isProtected) return caught(thrown);
      throw thrown;
    }
  };
  run.specialize = (written) => commandRunner(isProtected, written);
  return run;
}

/** Only EVAL has these. Effects are always what is replicated, and no debugger is ever attached. */
export function evalMembers(): Record<string, LuaValue> {
  return { replicate_commands: () => true, breakpoint: () => false, debug: () => NOTHING };
}

/** The table serves every server in the process, so its functions ask the machine whose script this is. */
function runnerOf(machine: Machine): Runner {
  return machine.host as Runner;
}

function replyOf(args: Values, build: (text: string) => LuaValue): LuaValue {
  const [text] = args;
  return args.length === 1 && typeof text === 'string'
    ? build(reading(text))
    : errorTable('wrong number or type of arguments');
}

function onlyInteger(args: Values, name: string): number {
  if (args.length !== 1) throw raised(`redis.${name}() requires one argument.`);
  return Math.trunc(asNumber(args[0]) ?? 0);
}
