/** What a test can hear of a server's commands, and the methods by which it listens. */
import type { Origin } from '../../engine/client.ts';
import type { FaultKind } from './faults.ts';
import type { Listeners } from './listeners.ts';

export interface CommandEvent {
  /** In upper case. A subcommand is the first of the arguments. */
  readonly name: string;
  readonly args: string[];
  readonly db: number;
  /** `network` for a client's commands, `embedded` for those of `call`, `script` for those inside a script. */
  readonly origin: Origin;
}

export interface ReplyEvent extends CommandEvent {
  /** The arguments, byte for byte. */
  readonly argsBuffer: Buffer[];
  /** The connection. For a command inside a script, it is the one that ran the script. */
  readonly client: { readonly id: number; readonly name: string; readonly user: string; readonly address: string };
  /** False if the server refused the command, or a fault kept it from running. */
  readonly ran: boolean;
  /** As `call` would give it. It is missing if there is an `error`, or the command gave no reply. */
  // biome-ignore lint/suspicious/noExplicitAny: the type depends on the command, and tests should need no cast
  readonly reply?: any;
  readonly error?: string;
  /** The fault that hit it. */
  readonly fault?: FaultKind;
}

export interface ServerEvents {
  /** A command has begun to run. One that blocks is reported then, and not again when it wakes. */
  command: CommandEvent;
  /** A command has ended: it ran, or was refused, or met a fault. */
  reply: ReplyEvent;
}

export type EventName = keyof ServerEvents;
export type Listener<Name extends EventName> = (event: ServerEvents[Name]) => void;
/** A command's name, or a test of the event. */
export type EventMatch<Name extends EventName> = string | ((event: ServerEvents[Name]) => boolean);

export interface WaitOptions {
  /** In milliseconds of real time. 3000 by default. */
  readonly timeout?: number;
}

/** A listener runs once the command is over, so it may use any control, and cannot break the command by throwing. */
export abstract class CommandEmitter {
  protected abstract get listeners(): Listeners;

  on<Name extends EventName>(event: Name, listener: Listener<Name>): this {
    this.listeners.add(event, listener, 'always');
    return this;
  }

  once<Name extends EventName>(event: Name, listener: Listener<Name>): this {
    this.listeners.add(event, listener, 'once');
    return this;
  }

  off<Name extends EventName>(event: Name, listener: Listener<Name>): this {
    this.listeners.remove(event, listener);
    return this;
  }

  /** The next event that matches. It rejects when the time is up, or the server is closed. */
  waitFor<Name extends EventName>(
    event: Name,
    match?: EventMatch<Name>,
    options?: WaitOptions,
  ): Promise<ServerEvents[Name]> {
    return this.listeners.waitFor(event, match, options);
  }
}
