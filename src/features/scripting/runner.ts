/**
 * Runs one script at a time, for EVAL and FCALL alike.
 *
 * A script normally ends within its command. One that outlasts `busy-reply-threshold` goes on in slices, with turns
 * of the event loop between them. It is still atomic: in those turns every other client is told -BUSY, except for
 * the few commands that can end the wait, such as SCRIPT KILL.
 */

import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag, type Unfinished } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Verdict } from '../../engine/guards.ts';
import { PropagateTo } from '../../engine/propagation.ts';
import { processMemory } from '../../platform/heap.ts';
import { stopwatch } from '../../util/clock.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { admit } from './admission.ts';
import { Bridge } from './bridge.ts';
import { ScriptFlag } from './flags.ts';
import { type Location, LuaError } from './lua/errors.ts';
import { Rand48 } from './lua/library/math.ts';
import { type Host, Machine, PAUSED } from './lua/machine.ts';
import { OUT_OF_MEMORY } from './lua/memory.ts';
import { asString } from './lua/numbers.ts';
import { LuaTable } from './lua/table.ts';
import { firstOf, type LuaValue, PENDING, type Values } from './lua/values.ts';
import { writeError, writeResult } from './lua-to-reply.ts';
import { wrapped } from './reply-to-lua.ts';
import { Sandbox, STRING_METATABLE } from './sandbox.ts';

const SLICE_MS = 2;
const KILLED = 'ERR Script killed by user with SCRIPT KILL...';

/** Named after the command that manages it. */
export type Kind = 'SCRIPT' | 'FUNCTION';

export interface Runnable {
  readonly kind: Kind;
  /** A function's name, or a script's SHA-1. */
  readonly name: string;
  readonly flags: number;
  readonly body: LuaValue;
}

/** A script that has outlasted the threshold. */
interface Slow {
  readonly script: Runnable;
  readonly caller: Client;
  readonly words: readonly string[];
  /** A primary's stream cannot be refused, so it waits. */
  readonly held: Client[];
  isKilled: boolean;
}

export class Runner implements Host {
  readonly random = new Rand48();
  slow: Slow | undefined = undefined;
  readonly bridge: Bridge;
  /** Unknown until the machine first asks whether to pause. Most scripts end before that, and never read the clock. */
  private startedAt: number | undefined = undefined;
  private sliceEnd = 0;
  private mayPause = true;

  constructor(readonly engine: Engine) {
    this.bridge = new Bridge(engine);
    engine.serverReset.on(() => this.random.reset());
  }

  get elapsedMs(): number {
    this.startedAt ??= stopwatch();
    return stopwatch() - this.startedAt;
  }

  seconds(): number {
    return stopwatch() / 1000;
  }

  usedBytes(): number {
    return processMemory().heapUsed;
  }

  /** A new Lua state. */
  newMachine(kind: Kind): Machine {
    return new Machine(Sandbox.of(this.engine).newGlobals(kind), STRING_METATABLE, this, () => this.shouldPause());
  }

  run(call: Call, machine: Machine, script: Runnable, args: Values): Unfinished | undefined {
    admit(call, script.flags);
    call.propagateNothing();
    this.bridge.open(call, call.command.flags & Flag.readonly ? script.flags | ScriptFlag.noWrites : script.flags);
    this.startedAt = undefined;
    this.mayPause = call.client.origin !== 'aof';
    return this.advance(call, machine, script, args) ? undefined : this.continueBusy(call, machine, script);
  }

  kill(kind: Kind): void {
    const { slow } = this;
    if (slow === undefined) throw new ReplyError('NOTBUSY No scripts in execution right now.');
    if (slow.caller.origin === 'primary') {
      throw new ReplyError(
        'UNKILLABLE The busy script was sent by a master instance in the context of replication and cannot be killed.',
      );
    }
    if (this.bridge.hasWritten) {
      throw new ReplyError(
        'UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.',
      );
    }
    if (slow.script.kind !== kind) throw busyError(slow.script.kind);
    slow.isKilled = true;
  }

  /** Starts the script, or without `args` goes on with it. True once it has ended and its reply is written. */
  private advance(call: Call, machine: Machine, script: Runnable, args?: Values): boolean {
    let isPaused = false;
    try {
      // Thrown from out here, it is beyond the reach of the script's `pcall`.
      if (this.slow?.isKilled) throw new LuaError(wrapped('err', KILLED), machine.location);
      const result = args === undefined ? machine.run() : machine.start(script.body, args);
      isPaused = result === PAUSED;
      if (result !== PAUSED) writeResult(call, result, this.bridge.protocol);
    } catch (thrown) {
      if (thrown === OUT_OF_MEMORY) {
        // A result that is too large to convert comes from no line.
        throw new ReplyError(OUT_OF_MEMORY.text + (machine.isRunning ? origin(script, machine.location) : ''));
      }
      if (!(thrown instanceof LuaError)) throw thrown;
      const { value, location } = thrown;
      const error = value instanceof LuaTable ? value : wrapped('err', `ERR ${describe(machine, value)}`);
      writeError(call, error, origin(script, location));
    } finally {
      if (!isPaused) this.finish(machine);
    }
    return !isPaused;
  }

  private shouldPause(): boolean {
    const { elapsedMs } = this;
    if (this.slow !== undefined) return elapsedMs >= this.sliceEnd;
    const threshold = this.engine.settings['busy-reply-threshold'];
    return this.mayPause && threshold > 0 && elapsedMs >= threshold;
  }

  private continueBusy(call: Call, machine: Machine, script: Runnable): Unfinished {
    const { kind, name } = script;
    const slow: Slow = { script, caller: call.client, words: call.argv.map(String), held: [], isKilled: false };
    this.slow = slow;
    this.engine.guards.set('busy', (other) => guardBusy(slow, other));
    this.engine.log.warning(
      `Slow script ${name}: still running after ${Math.round(this.elapsedMs)} ms. ${kind} KILL may end it.`,
    );
    return this.slices(call, machine, script);
  }

  private *slices(call: Call, machine: Machine, script: Runnable): Unfinished {
    do {
      yield;
      this.sliceEnd = this.elapsedMs + SLICE_MS;
    } while (!this.advance(call, machine, script));
  }

  private finish(machine: Machine): void {
    const { engine, slow } = this;
    machine.reset();
    this.bridge.close();
    engine.propagation.targets = PropagateTo.all;
    if (slow === undefined) return;
    this.slow = undefined;
    engine.guards.set('busy', undefined);
    for (const client of slow.held) engine.resume(client);
  }
}

export function busyError(kind: Kind): ReplyError {
  return new ReplyError(`BUSY Redis is busy running a script. You can only call ${kind} KILL or SHUTDOWN NOSAVE.`);
}

function guardBusy({ script, held }: Slow, { client, command, argv }: Call): Verdict {
  if (client.origin === 'primary') {
    held.push(client);
    return 'hold';
  }
  // Saving now would keep half of the script's writes.
  const maySave = command.name === 'shutdown' && !argv.some((word) => word.is('NOSAVE') || word.is('ABORT'));
  return command.flags & Flag.allow_busy && !maySave ? undefined : busyError(script.kind);
}

/** What the message of a script's error ends with. */
function origin({ name, body }: Runnable, location: Location | undefined): string {
  return typeof body === 'function' ? '' : ` script: ${name}, on ${location?.chunkName}:${location?.line}.`;
}

/** As `tostring`, for anything but a table. */
function describe(machine: Machine, value: LuaValue): string {
  const tostring = machine.globals.get('tostring');
  const outcome = typeof tostring === 'function' ? tostring([value], machine) : PENDING;
  return (outcome === PENDING ? undefined : asString(firstOf(outcome))) ?? '';
}
