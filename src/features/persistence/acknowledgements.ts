/**
 * Keeps a write from being acknowledged unless it has reached the AOF. A command runs before its record is written, so
 * its reply is already in the client's buffer when the disk turns out to be full. Such a reply is replaced by an error
 * before it leaves: the write may yet reach the file when the disk recovers, but the client is not told that it has.
 */
import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { AofWriter } from './aof-writer.ts';

/** A reply that has not left yet, and how far the AOF must have come for it to be true. */
interface PendingReply {
  readonly client: Client;
  readonly start: number;
  readonly end: number;
  readonly position: number;
}

export class Acknowledgements {
  private pending: PendingReply[] = [];
  private readonly lastWrites = new WeakMap<Client, number>();
  /** The top-level command that is running, and where its reply and its records start. */
  private call: Call | undefined = undefined;
  private replyStart = 0;
  private positionBefore = 0;

  constructor(
    private readonly engine: Engine,
    private readonly writer: AofWriter,
  ) {}

  listen(how: 'on' | 'off'): void {
    this.engine.commandStarting[how](this.noteStart);
    this.engine.unitEnded[how](this.noteEnd);
    this.call = undefined;
    this.pending = [];
  }

  /** The position of the AOF after the client's latest write. */
  lastWriteOf(client: Client): number {
    return this.lastWrites.get(client) ?? 0;
  }

  /** The replies are about to leave. */
  confirm(): void {
    if (this.pending.length > 0) this.pending = [];
  }

  /** Puts the error in place of each reply whose records lie beyond `reached`. */
  withdraw(reached: number, error: string): void {
    const byClient = new Map<Client, PendingReply[]>();
    for (const each of this.pending) {
      if (each.position <= reached) continue;
      const list = byClient.get(each.client) ?? [];
      list.push(each);
      byClient.set(each.client, list);
    }
    for (const [{ reply }, list] of byClient) {
      const old = Slice.of(reply.take());
      reply.release();
      let at = 0;
      for (const { start, end } of list.filter((each) => each.end <= old.length)) {
        reply.raw(old.sub(at, start));
        reply.error(error);
        this.engine.stats.countError(error);
        at = end;
      }
      reply.raw(old.sub(at));
    }
  }

  private readonly noteStart = (call: Call): void => {
    if (this.call !== undefined) return;
    this.call = call;
    this.replyStart = call.reply.length;
    this.positionBefore = this.writer.position;
  };

  /** A read may propagate the expiry of a key, but its reply acknowledges no write. */
  private readonly noteEnd = (): void => {
    const { call } = this;
    const { position } = this.writer;
    this.call = undefined;
    if (call === undefined || position === this.positionBefore || call.command.flags & Flag.readonly) return;
    const { client, reply } = call;
    this.lastWrites.set(client, position);
    if (client.replyMode === 'on' && client.origin !== 'primary' && reply.length > this.replyStart) {
      this.pending.push({ client, start: this.replyStart, end: reply.length, position });
    }
  };
}
