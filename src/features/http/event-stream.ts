/**
 * SUBSCRIBE, PSUBSCRIBE and MONITOR, whose every reply is a server-sent event: `data: message,news,hello`.
 *
 * While the subscriber does not read, messages wait in its reply buffer. That has the hard limit of the `pubsub` class
 * in `client-output-buffer-limit`, past which the engine closes the client.
 */

import { type PlainReply, ReplyReader } from '../../protocol/read-reply.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { MB } from '../../util/numbers/units.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { refuse, Status } from './refusal.ts';
import { RequestClient } from './request-client.ts';

/** Even where the setting has no limit. Line breaks make events six times as long, and those must fit in a string. */
const MAX_BACKLOG_BYTES = 64 * MB;

export class EventStream extends RequestClient {
  private isOpen = false;

  override start(): void {
    const { hard } = this.engine.settings['client-output-buffer-limit'].pubsub;
    this.client.reply.limit = Math.min(hard || Infinity, MAX_BACKLOG_BYTES);
    super.start();
  }

  flush(reply: Reply): void {
    const { engine, exchange, client } = this;
    if (exchange.isFull) return;
    const bytes = reply.take();
    const replies: PlainReply[] = [];
    for (const reader = new ReplyReader(Slice.of(bytes), 'buffers'); !reader.isDone; ) replies.push(reader.read());
    if (replies[0] instanceof ReplyError) {
      refuse(exchange, Status.badRequest, replies[0].text);
      this.leave();
      return;
    }
    const events = replies.map(eventOf);
    if (!this.isOpen) {
      exchange.openEvents(() => engine.output.schedule(client));
      // Upstash quotes MONITOR's first reply.
      if (events[0] === 'OK') events[0] = '"OK"';
      this.isOpen = true;
    }
    exchange.writeEvents(events);
    engine.stats.outputBytes += bytes.length;
    if (reply.buffer.length > MB) reply.release();
  }
}

function eventOf(reply: PlainReply): string {
  if (Array.isArray(reply)) return reply.map(eventOf).join();
  return Buffer.isBuffer(reply) ? reply.toString('latin1') : String(reply);
}
