/**
 * A connection's replies on their way out, and the limits on them.
 *
 * The socket is given one piece at a time. While it has one, newer replies stay in the client's reply buffer, so a
 * backlog takes the memory of its bytes however small the replies are.
 *
 * Where `client-output-buffer-limit` sets a limit, a backlog beyond it closes the client, as in Redis. Where it sets
 * none, Redis lets the backlog grow for ever. Here the outbox is *full* at a high-water mark, and the client's
 * commands wait until it reads. Messages pushed to it cannot wait, so they get an allowance on top.
 */
import type { Socket } from 'node:net';
import type { OutputLimit } from '../config/special-kinds.ts';
import type { Client } from '../engine/client.ts';
import type { Engine } from '../engine/engine.ts';
import { MAX_REPLY_BYTES } from '../protocol/reply.ts';
import { NO_BYTES } from '../util/slice.ts';
import { KB, MB } from '../util/units.ts';

export const HIGH_WATER_BYTES = 8 * MB;
export const PUSH_ALLOWANCE_BYTES = 128 * MB;
const PIECE_BYTES = MB;
/** A reply buffer larger than this is not kept for the next reply. */
const KEPT_BUFFER_BYTES = MB;
/** How far past its hard limit a reply may grow before it is cut short. */
const LIMIT_SLACK_BYTES = 64 * KB;
/** Redis does not count its fixed buffer toward the limits. */
const UNCOUNTED_BYTES = 16 * KB;
const NEVER = Infinity;

export class Outbox {
  /** Taken from the reply buffer, and not yet given to the socket. */
  private unsent: Buffer = NO_BYTES;
  /** Whether the socket could not take the latest piece at once. */
  private isWaiting = false;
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

  get isFull(): boolean {
    return this.backlog >= HIGH_WATER_BYTES && this.isPaced();
  }

  flush(): void {
    const { reply } = this.client;
    this.followLimit();
    if (this.pendingBytes > 0) return;
    this.unsent = reply.take();
    this.sendPiece(this.unsent.length > PIECE_BYTES);
    // Unless the system took all the bytes at once, the socket still reads from the buffer.
    if (this.pendingBytes > 0 || reply.buffer.length > KEPT_BUFFER_BYTES) reply.release();
  }

  /** Hands the socket all that is left, before it is closed. */
  flushAll(): void {
    for (const bytes of [this.unsent, this.client.reply.take()]) if (bytes.length > 0) this.socket.write(bytes);
    this.unsent = NO_BYTES;
  }

  /** Stops even a single reply soon after the hard limit. The client's class or the setting may have changed. */
  followLimit(): void {
    const { hard } = this.limit();
    this.client.reply.limit = hard === 0 ? MAX_REPLY_BYTES : Math.min(hard + LIMIT_SLACK_BYTES, MAX_REPLY_BYTES);
  }

  /** Whether the client must be closed. Asking also keeps the soft limit's time. */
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

  private sendPiece(isOneOfMany: boolean): void {
    const { unsent } = this;
    const isLast = unsent.length <= PIECE_BYTES;
    const piece = isLast ? unsent : unsent.subarray(0, PIECE_BYTES);
    this.unsent = isLast ? NO_BYTES : unsent.subarray(PIECE_BYTES);
    this.engine.stats.outputBytes += piece.length;
    this.client.outputBytes += piece.length;
    this.socket.write(piece);
    this.isWaiting = this.socket.writableLength > 0;
    // A callback costs a tick, so it is asked for only if there is something to come back to.
    if (this.isWaiting || isOneOfMany) this.socket.write(NO_BYTES, this.afterPiece);
  }

  private readonly afterPiece = (error?: Error | null): void => {
    if (error || this.client.state === 'closed' || this.socket.writableLength > 0) return;
    // A client that is working its way through a long reply is not idle.
    if (this.isWaiting) this.client.lastActiveAt = this.engine.clock.now();
    this.isWaiting = false;
    if (this.unsent.length > 0) this.sendPiece(true);
    else this.onEmptied();
  };
}
