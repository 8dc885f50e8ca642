import type { Reply } from '../protocol/reply.ts';
import type { Database } from '../store/database.ts';
import { ownedSlices, type Slice, type Word } from '../util/bytes/slice.ts';
import type { Wait } from './blocking.ts';
import type { Client } from './client.ts';
import type { Command } from './command.ts';
import type { Engine } from './engine.ts';

/** One request on its way through the dispatcher: what guards judge, and what a command runs with. */
export class Call {
  readonly db: Database;
  readonly reply: Reply;
  /** What is propagated in place of the request, if the command chose. */
  replacements: Slice[][] | undefined = undefined;
  /** What the command is waiting for, if it could not answer yet. */
  wait: Wait | undefined = undefined;
  /** Whether it ended with an error reply. */
  failed = false;

  constructor(
    readonly engine: Engine,
    readonly client: Client,
    readonly command: Command,
    readonly argv: readonly Slice[],
    /** The EXEC or script that this runs inside. */
    readonly parent: Call | undefined,
  ) {
    this.db = client.db;
    this.reply = client.reply;
  }

  /** The connection on whose behalf this runs. Inside a script, `client` is the script's own. */
  get caller(): Client {
    return this.parent?.caller ?? this.client;
  }

  /** The flags for guards to judge by. */
  get flags(): number {
    return this.command.spec.flagsFor?.(this) ?? this.command.flags;
  }

  /** A transaction, a script or a replay cannot stop halfway, so a blocking command answers at once. */
  get mayBlock(): boolean {
    return this.parent === undefined && !this.client.isReplaying;
  }

  /** Instead of replying: waits, and runs the command again when one of the keys may serve it. */
  block(wait: Wait): void {
    if (this.mayBlock) {
      this.engine.blocking.requireRoom(this, wait);
      this.wait = wait;
    } else {
      wait.onTimeout(this.reply);
    }
  }

  /**
   * A command that changed data is propagated verbatim. One that depends on time or chance calls this, once or more,
   * with commands that replay the same. These are propagated whether or not any data changed.
   */
  propagateAs(...words: Word[]): void {
    this.propagateList(words);
  }

  /** As `propagateAs`, for a list that may be too long to spread. */
  propagateList(words: readonly Word[]): void {
    this.replacements ??= [];
    if (this.engine.propagation.isActive) this.replacements.push(ownedSlices(words));
  }

  /** For a command whose inner commands are propagated one by one. */
  propagateNothing(): void {
    this.replacements ??= [];
  }
}
