/**
 * A connection's replies on their way out, and the limits on them.
 *
 * The socket is given one piece at a time. While it has one, newer replies collect in the client's reply buffer and
 * move to a spool in batches, so a backlog takes the memory of its bytes however small the replies are.
 *
 * Where `client-output-buffer-limit` sets a limit, a backlog beyond it closes the client, as in Redis. Where it sets
 * none, Redis lets the backlog grow for ever. Here the outbox is *full* at a high-water mark, and the client's
 * commands wait until it reads (backpressure). Messages pushed to it cannot wait, so they get an allowance on top.
 */

import type { OutputLimit } from '../../config/special-kinds.ts';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Socket } from '../../platform/sockets.ts';
import { MAX_REPLY_BYTES } from '../../protocol/reply.ts';
import { NO_BYTES, type WideBytes } from '../../util/bytes/slice.ts';
import { KB, MB } from '../../util/numbers/units.ts';
import { discard, PIECE_BYTES, Spool } from './spool.ts';

export const HIGH_WATER_BYTES = 8 * MB;
export const PUSH_ALLOWANCE_BYTES = 128 * MB;
/** Replies that are worth flushing before more of a pipeline runs. */
const BATCH_BYTES = 128 * KB;
/** A reply buffer larger than this is not kept for the next reply. */
const KEPT_BUFFER_BYTES = 8 * MB;
/** How far past its hard limit a reply may grow before it is cut short. */
const LIMIT_SLACK_BYTES = 64 * KB;
/** Redis does not count its fixed buffer toward the limits. */
const UNCOUNTED_BYTES = 16 * KB;
const NEVER = Infinity;

export class Outbox {
  /** Taken from the reply buffer, and not yet given to the socket. */
  private readonly unsent = new Spool();
  /** Whether the socket could not take the latest piece at once. */
  private isWaiting = false;
  /** A reply buffer that is still being sent from. It goes back once all is sent. */
  private lent: WideBytes = NO_BYTES;
  private overSoftLimitSince = NEVER;
  /** The backlog at which the allowance for pushes is spent. Set when the outbox fills. */
  private ceiling = Infinity;

  constructor(
    private readonly engine: Engine,
    private readonly client: Client,
    private readonly socket: Socket,
    /** Called when the socket has taken everything that was flushed. */
    private readonly onEmptied: () => void,
  ) {}

  /** Bytes flushed that the other end has not taken yet. */
  get pendingBytes(): number {
    return this.unsent.length + (this.isWaiting ? this.socket.writableLength : 0);
  }

  get backlog(): number {
    return this.pendingBytes + this.client.reply.length;
  }

  /** Backpressure: whether the client's commands must wait, for the next flush, or until it reads. */
  get hasBackpressure(): boolean {
    const { length } = this.client.reply;
    return (length >= BATCH_BYTES && this.isPaced()) || (this.isWaiting && this.isFull);
  }

  flush(): void {
    const { reply, kind } = this.client;
    const { unsent } = this;
    const isIdle = this.pendingBytes === 0;
    this.applyLimit();
    // A replica's buffer is refilled from the replication backlog whenever it has room, so it must stay there.
    if (!isIdle && (reply.length < BATCH_BYTES || kind === 'replica')) return;
    const bytes = reply.take();
    if (bytes.length > PIECE_BYTES) unsent.adopt(bytes);
    else if (isIdle) this.send(bytes);
    else unsent.append(bytes);
    // Unless the system took all the bytes at once, the socket still reads from the buffer.
    const isLent = bytes.length > PIECE_BYTES || (isIdle && this.isWaiting);
    const isKept = reply.buffer.length <= KEPT_BUFFER_BYTES;
    if (isLent && isKept) this.lent = reply.buffer;
    if (isLent || !isKept) reply.release();
    if (isIdle && unsent.length > 0) this.sendUnsent();
  }

  /** Before the socket is closed: writes the remaining bytes if `graceful`, or else discards them. */
  close(graceful: boolean): void {
    for (let piece = this.unsent.shift(); piece !== undefined; piece = this.unsent.shift()) {
      if (graceful) this.socket.write(piece);
      else discard(piece);
    }
    if (graceful && this.client.reply.length > 0) this.socket.write(this.client.reply.take());
  }

  /** Stops even a single reply soon after the hard limit. The client's class or the setting may have changed. */
  applyLimit(): void {
    const { hard } = this.limit();
    this.client.reply.limit = hard === 0 ? MAX_REPLY_BYTES : Math.min(hard + LIMIT_SLACK_BYTES, MAX_REPLY_BYTES);
  }

  /** Whether the client must be closed. It also updates how long the soft limit has been exceeded. */
  isOverLimit(): boolean {
    const counted = this.backlog - UNCOUNTED_BYTES;
    if (counted <= 0) {
      this.overSoftLimitSince = NEVER;
      this.ceiling = Infinity;
      return false;
    }
    const { hard, soft, softSeconds } = this.limit();
    const now = this.engine.clock.now();
    this.overSoftLimitSince = soft > 0 && counted >= soft ? Math.min(this.overSoftLimitSince, now) : NEVER;
    this.ceiling = this.isFull ? Math.min(this.ceiling, counted + PUSH_ALLOWANCE_BYTES) : Infinity;
    return (
      (hard > 0 && counted >= hard) || now - this.overSoftLimitSince > softSeconds * 1000 || counted > this.ceiling
    );
  }

  /** A command may well have a huge reply, so the allowance counts from after it. */
  renewAllowance(): void {
    this.ceiling = Infinity;
  }

  private get isFull(): boolean {
    return this.backlog >= HIGH_WATER_BYTES && this.isPaced();
  }

  private limit(): OutputLimit {
    const limits = this.engine.settings['client-output-buffer-limit'];
    const { kind } = this.client;
    return kind === 'normal' || kind === 'master' ? limits.normal : limits[kind];
  }

  /** A replica's acknowledgements must be read however far behind it is. */
  private isPaced(): boolean {
    const { hard, soft } = this.limit();
    return hard === 0 && soft === 0 && this.client.kind !== 'replica';
  }

  private send(bytes: Buffer): void {
    this.write(bytes);
    // A write callback costs a `nextTick`, so it is requested only when the write is incomplete.
    if (this.isWaiting) this.socket.write(NO_BYTES, this.afterPiece);
  }

  private sendUnsent(): void {
    const piece = this.unsent.shift() as Buffer;
    this.write(piece);
    this.socket.write(NO_BYTES, (error) => {
      discard(piece);
      this.afterPiece(error);
    });
  }

  private write(bytes: Buffer): void {
    this.engine.stats.writes++;
    this.engine.stats.outputBytes += bytes.length;
    this.client.outputBytes += bytes.length;
    this.socket.write(bytes);
    this.isWaiting = this.socket.writableLength > 0;
  }

  private readonly afterPiece = (error?: Error | null): void => {
    if (error || this.client.state === 'closed' || this.socket.writableLength > 0) return;
    // A client that is working its way through a long reply is not idle.
    if (this.isWaiting) this.client.lastActiveAt = this.engine.clock.now();
    this.isWaiting = false;
    if (this.unsent.length > 0) {
      this.sendUnsent();
      return;
    }
    if (this.client.reply.buffer === NO_BYTES) this.client.reply.buffer = this.lent;
    this.lent = NO_BYTES;
    this.onEmptied();
  };
}
