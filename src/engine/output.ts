/**
 * Flushes replies, as Redis's `beforeSleep` does. They collect in each client's buffer, and once per turn of the event
 * loop the AOF is written and then every buffer is flushed. So a pipeline costs one system call, and no write is
 * acknowledged before it is in the file.
 */
import { MAX_REPLY_BYTES, REPLY_TOO_LARGE, Reply } from '../protocol/reply.ts';
import { setImmediate } from '../util/clock.ts';
import { Signal } from '../util/signal.ts';
import type { Client } from './client.ts';
import type { Engine } from './engine.ts';

/** How many new connections in a row may go ahead of the replies: enough to empty a full `tcp-backlog` of 511. */
const MAX_ARRIVALS_PER_FLUSH = 1000;

export class Output {
  readonly beforeFlush = new Signal();
  private waiting: Client[] = [];
  private isScheduled = false;
  private hasArrival = false;
  private turnsDeferred = 0;

  constructor(private readonly engine: Engine) {}

  /** Asks for a flush at the end of this turn: of the client's replies, or with no client, just of the AOF. */
  schedule(client?: Client): void {
    if (client !== undefined && !client.isFlushScheduled) {
      client.isFlushScheduled = true;
      this.waiting.push(client);
    }
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(this.endTurn);
  }

  /**
   * A connection was accepted, and more may be waiting. Node takes one per turn, and a busy server's turns are so long
   * that the listen backlog would overflow. So the flush is put off to the next turn, which is short, because most
   * clients send nothing while they wait for a reply.
   */
  noteArrival(): void {
    this.hasArrival = true;
  }

  private readonly endTurn = (): void => {
    const defers = this.hasArrival && this.turnsDeferred < MAX_ARRIVALS_PER_FLUSH;
    this.hasArrival = false;
    this.turnsDeferred = defers ? this.turnsDeferred + 1 : 0;
    if (defers) setImmediate(this.endTurn);
    else this.flush();
  };

  /** Sends an out-of-band message: a published message, an invalidation, a MONITOR line. */
  push(client: Client, write: (reply: Reply) => void): void {
    if (client.state !== 'open') return;
    let { reply } = client;
    if (client.isRunning) {
      client.deferredPushes ??= new Reply();
      reply = client.deferredPushes;
      reply.protocol = client.reply.protocol;
    }
    try {
      write(reply);
      this.schedule(client);
    } catch (error) {
      if (error !== REPLY_TOO_LARGE) throw error;
      if (!this.overflowed(client)) this.engine.closeClient(client);
    }
  }

  /** Called when a reply outgrew its buffer's limit. True if the client was closed for it. */
  overflowed(client: Client): boolean {
    if (client.reply.limit === MAX_REPLY_BYTES) return false;
    this.engine.stats.outputLimitDisconnections++;
    this.engine.log.warning(`Closing client ${client.id}: its output is over client-output-buffer-limit`);
    this.engine.closeClient(client);
    return true;
  }

  readonly flush = (): void => {
    this.isScheduled = false;
    this.flushEarly();
  };

  /** Does now what the end of the turn would. That still comes, for what is written meanwhile. */
  flushEarly(): void {
    this.beforeFlush.emit();
    const clients = this.waiting;
    this.waiting = [];
    for (const client of clients) {
      client.isFlushScheduled = false;
      // The reply of an unfinished command is not whole yet. It is scheduled again when the command ends.
      if (client.state === 'closed' || client.isRunning) continue;
      if (client.reply.length > 0) client.transport.flush(client.reply);
      // A transport that still has bytes to send schedules the client again once they have left.
      if (client.state === 'closing' && client.transport.pendingOutput === 0) this.engine.closeClient(client, true);
    }
  }
}
