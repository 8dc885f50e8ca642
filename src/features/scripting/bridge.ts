/**
 * How a script runs commands. `redis.call` is a client like any other: its words go through the dispatcher,
 * which counts and propagates the command, and the reply is read back from the client's buffer.
 */

import { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { type Command, Flag } from '../../engine/command.ts';
import type { CommandTable } from '../../engine/command-table.ts';
import type { Engine } from '../../engine/engine.ts';
import { LuaDialect } from '../../engine/ports/lua.ts';
import type { Protocol } from '../../protocol/reply.ts';
import { NO_BYTES, Slice, type WideBytes, widen } from '../../util/bytes/slice.ts';
import { formatDouble } from '../../util/numbers/double.ts';
import { writeDecimal } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { ScriptFlag } from './flags.ts';
import { LuaError } from './lua/errors.ts';
import { allocate, OBJECT_BYTES, reading } from './lua/memory.ts';
import type { LuaValue, Values } from './lua/values.ts';
import { errorTable, LuaReplyReader } from './reply-to-lua.ts';

const SCRATCH_BYTES = 32 * 1024;
/** Text up to this long is quicker to copy in a loop than through Node. */
const SHORT_TEXT = 24;
const LONGEST_INTEGER = 17;
const ERROR_TYPE = 0x2d;

const WRONG_ARITY = new ReplyError('ERR Wrong number of args calling Redis command from script');
const NOT_FROM_SCRIPTS = new ReplyError('ERR This Redis command is not allowed from script');
const STALE = new ReplyError('ERR Can not execute the command on a stale replica');
const READ_ONLY_SCRIPT = new ReplyError('ERR Write commands are not allowed from read-only scripts.');

/** The error that a `redis.*` function raises. */
export function raised(message: string): LuaError {
  return new LuaError(errorTable(message));
}

/** The literal arguments of one `redis.call` site, encoded once, and the command that they name. */
export interface KnownWords {
  readonly words: readonly (Slice | undefined)[];
  readonly command: Command | undefined;
  /** Where the command was found. A server that renames commands has a table of its own. */
  readonly table: CommandTable;
}

export class Bridge {
  /** Once a script has written, it cannot be killed: there is no rollback. */
  hasWritten = false;
  private readonly client: Client;
  private readonly reader: LuaReplyReader;
  private caller: Call | undefined = undefined;
  private flags = 0;
  /**
   * Holds the commands' arguments. Propagation borrows them until the unit ends, so while it is active no byte is
   * reused.
   */
  private scratch: WideBytes = NO_BYTES;
  private scratchUsed = 0;

  constructor(private readonly engine: Engine) {
    this.client = engine.internalClient('script');
    this.reader = new LuaReplyReader(this.client.reply);
  }

  get protocol(): Protocol {
    return this.client.reply.protocol;
  }

  set protocol(protocol: Protocol) {
    this.client.reply.protocol = protocol;
  }

  open(caller: Call, flags: number): void {
    this.caller = caller;
    this.flags = flags;
    this.hasWritten = false;
    this.protocol = 2;
    this.client.db = caller.db;
    this.client.user = caller.client.user;
  }

  close(): void {
    this.caller = undefined;
    if (this.client.reply.buffer.length > SCRATCH_BYTES) this.client.reply.release();
    if (this.scratch.length > SCRATCH_BYTES) this.scratch = NO_BYTES;
  }

  prepare(literals: Values): KnownWords {
    const words = literals.map((value) => (typeof value === 'string' ? Slice.from(value) : undefined));
    const table = this.engine.commands;
    const command = words[0] && table.find([words[0]]);
    return { words, command: command?.subcommands === undefined ? command : undefined, table };
  }

  /** Runs a command. An error reply is raised as a table. */
  call(args: Values, known: KnownWords): LuaValue {
    const { engine, client, scratchUsed } = this;
    const argv = this.words(args, known.words);
    const command = known.command ?? this.find(argv);
    if (command === undefined) throw this.rejection(command, new ReplyError(engine.service(LuaDialect).unknownCommand));
    const call = new Call(engine, client, command, argv, this.caller);
    const refusal = this.refusal(call);
    if (refusal !== undefined) throw this.rejection(command, refusal);
    if (command.flags & Flag.write) this.hasWritten = true;
    const { reply } = client;
    reply.length = 0;
    engine.dispatcher.execute(call);
    if (!engine.propagation.isActive) this.scratchUsed = scratchUsed;
    const value = reply.length === 0 ? undefined : this.reader.read();
    if (reply.length > 0 && reply.buffer[0] === ERROR_TYPE) throw new LuaError(value);
    return value;
  }

  /**
   * Whether the caller's user may run the command. The call has no parent, which tells the guard that it is only a
   * question.
   */
  permits(args: Values): boolean {
    const { engine } = this;
    const argv = this.words(args, []);
    const command = engine.commands.find(argv);
    if (command === undefined) throw raised('Invalid command passed to redis.acl_check_cmd()');
    if (!command.accepts(argv.length)) throw raised('Wrong number of args for redis.acl_check_cmd()');
    return (
      engine.guards.refusalAt('permissionQuery', new Call(engine, this.client, command, argv, undefined)) === undefined
    );
  }

  private find(argv: readonly Slice[]): Command | undefined {
    const { commands } = this.engine;
    return (this.caller?.client.isReplaying ? commands.forReplay : commands).find(argv);
  }

  private refusal(call: Call): ReplyError | undefined {
    const { command, argv } = call;
    if (!command.accepts(argv.length)) return WRONG_ARITY;
    if (command.flags & Flag.noscript && !this.engine.scriptsMayRunAnything) return NOT_FROM_SCRIPTS;
    if (command.flags & (Flag.write | Flag.may_replicate) && this.flags & ScriptFlag.noWrites) {
      return this.accessRefusal(call) ?? READ_ONLY_SCRIPT;
    }
    return this.accessRefusal(call) ?? this.writeRefusal(call) ?? this.engine.guards.refusalAt('scriptKeys', call);
  }

  private accessRefusal(call: Call): ReplyError | undefined {
    const refusal = this.engine.guards.refusalAt('scriptCall', call);
    if (refusal === undefined) return undefined;
    if (refusal.text.startsWith('MASTERDOWN')) return STALE;
    return new ReplyError(refusal.text.replace(/^NOPERM/, 'ERR ACL failure in script:'));
  }

  /** Only the first write can be refused. A script that declared its flags was checked for memory as a whole. */
  private writeRefusal(call: Call): ReplyError | undefined {
    if (this.hasWritten || !(call.command.flags & Flag.write)) return undefined;
    const { guards } = this.engine;
    const refusal = guards.refusalAt('scriptWrite', call);
    return refusal ?? (this.flags & ScriptFlag.undeclared ? guards.refusalAt('scriptMemory', call) : undefined);
  }

  private rejection(command: Command | undefined, { text }: ReplyError): LuaError {
    const { stats } = this.engine;
    if (command !== undefined) stats.of(command.id).rejected++;
    stats.countError(text);
    return new LuaError(errorTable(`-${text}`, true));
  }

  private words(args: Values, known: KnownWords['words']): Slice[] {
    if (args.length === 0) throw raised('Please specify at least one argument for this redis lib call');
    allocate(args.length * OBJECT_BYTES);
    const argv = new Array<Slice>(args.length);
    for (let i = 0; i < args.length; i++) {
      const value = args[i];
      const word = i < known.length ? known[i] : undefined;
      if (word !== undefined) argv[i] = word;
      else if (typeof value === 'string') argv[i] = this.word(value);
      else if (typeof value === 'number') argv[i] = this.numberWord(value);
      else throw raised('Lua redis lib command arguments must be strings or integers');
    }
    return argv;
  }

  private word(text: string): Slice {
    const { length } = reading(text);
    const start = this.reserve(length);
    const { scratch } = this;
    if (length > SHORT_TEXT) scratch.write(text, start, 'latin1');
    else for (let i = 0; i < length; i++) scratch[start + i] = text.charCodeAt(i);
    this.scratchUsed = start + length;
    return new Slice(scratch, start, start + length);
  }

  /** Unlike `tostring`, which keeps 14 digits, this loses nothing. */
  private numberWord(value: number): Slice {
    if (!Number.isSafeInteger(value)) return this.word(Number.isNaN(value) ? '-nan' : formatDouble(value));
    const start = this.reserve(LONGEST_INTEGER);
    this.scratchUsed = writeDecimal(this.scratch, start, value);
    return new Slice(this.scratch, start, this.scratchUsed);
  }

  /** Where in the scratch buffer there is room for so many bytes. */
  private reserve(length: number): number {
    if (this.scratchUsed + length <= this.scratch.length) return this.scratchUsed;
    this.scratch = widen(Buffer.allocUnsafeSlow(Math.max(length, SCRATCH_BYTES)));
    return 0;
  }
}
