/**
 * Records commands for one page, between two of its polls. Once it has a page's worth it stops listening, and the
 * rest are only counted. So a busy server pays for a few hundred commands at each poll, however many it runs, and a
 * page that has gone away costs nothing after the first few hundred.
 */
import { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { redacted } from '../../features/diagnostics/redaction.ts';
import { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { ReplyError } from '../../util/reply-error.ts';
import type { SeenCommand, Traffic } from '../api.ts';
import { clip } from './text.ts';

const COMMANDS_PER_POLL = 500;
/** Nobody can follow a flood of more than this many for each poll, so a smaller sample does. */
const FLOOD = 5000;
const COMMANDS_IN_A_FLOOD = 40;
const MAX_WORDS = 24;
const WORD_BYTES = 120;
const REPLY_BYTES = 240;

export class Recorder {
  private seen: SeenCommand[] = [];
  private limit = COMMANDS_PER_POLL;
  /** The server's count of commands when the listening stopped. */
  private stoppedAt: number | undefined = undefined;
  /** The commands under way, outermost first, and where each one's reply begins. */
  private readonly running: { readonly call: Call; readonly replyStart: number }[] = [];

  /** MONITOR shows no replies, and they may hold any key's data, so they are only for a user who may do everything. */
  constructor(
    readonly engine: Engine,
    readonly showsReplies: boolean,
  ) {
    this.listen('on');
  }

  take(): Traffic {
    const { seen: commands, stoppedAt } = this;
    this.seen = [];
    this.stoppedAt = undefined;
    const skipped = stoppedAt === undefined ? 0 : Math.max(this.engine.stats.commands - stoppedAt, 0);
    this.limit = skipped > FLOOD ? COMMANDS_IN_A_FLOOD : COMMANDS_PER_POLL;
    this.listen('on');
    return { commands, skipped };
  }

  stop(): void {
    this.listen('off');
    this.running.length = 0;
    this.stoppedAt = this.engine.stats.commands;
  }

  private listen(how: 'on' | 'off'): void {
    const { engine } = this;
    engine.commandStarting[how](this.noteStart);
    engine.commandEnded[how](this.noteEnd);
    engine.commandRefused[how](this.noteRefusal);
    engine.blocking.unblocked[how](this.noteUnblocking);
  }

  private readonly noteStart = (call: Call): void => {
    // A command that blocked has had no end.
    if (call.parent === undefined && !this.engine.dispatcher.isBusy) this.running.length = 0;
    this.running.push({ call, replyStart: call.reply.length });
  };

  private readonly noteEnd = (call: Call, microseconds: number): void => {
    const started = this.running.at(-1)?.call === call ? this.running.pop() : undefined;
    this.record(call, call.reply, started?.replyStart ?? call.reply.length, microseconds);
  };

  /** The words after an unknown name, which its error repeats, may be a password. */
  private readonly noteRefusal = (client: Client, argv: readonly Slice[], { text }: ReplyError): void => {
    this.noteUnblocking(client, argv, (reply) => reply.error(text.split(', with args')[0]));
  };

  private readonly noteUnblocking = (client: Client, argv: readonly Slice[], write: (reply: Reply) => void): void => {
    const reply = new Reply();
    write(reply);
    const command = this.engine.commands.find(argv);
    if (command !== undefined) this.record(new Call(this.engine, client, command, argv, undefined), reply, 0, null);
    else this.add({ caller: client, db: client.db, parent: undefined }, argv.slice(0, 1), reply, 0, null);
  };

  /** As in MONITOR, administration does not show. */
  private record(call: Call, reply: Reply, start: number, microseconds: number | null): void {
    const { flags, name } = call.command;
    if (flags & Flag.admin || call.caller.origin === 'aof') return;
    this.add(call, redacted(call), reply, name === 'acl|genpass' ? reply.length : start, microseconds);
  }

  private add(
    { caller, db, parent }: Pick<Call, 'caller' | 'db' | 'parent'>,
    words: readonly Slice[],
    reply: Reply,
    start: number,
    microseconds: number | null,
  ): void {
    this.seen.push({
      time: this.engine.clock.now(),
      client: caller.name.slice(0, WORD_BYTES) || caller.transport.address,
      db: db.id,
      words: words.slice(0, MAX_WORDS).map((word) => clip(word, WORD_BYTES)),
      wordCount: words.length,
      reply: this.showsReplies
        ? reply.buffer.toString('latin1', start, Math.min(reply.length, start + REPLY_BYTES))
        : '',
      microseconds: microseconds === null ? null : Math.round(microseconds),
      isNested: parent !== undefined,
    });
    if (this.seen.length >= this.limit) this.stop();
  }
}
