/**
 * One replica, as its primary sees it: a client that is sent a snapshot if it needs one, and then the history from
 * there on. It is given only a chunk at a time, so what a slow one lacks waits in the backlog, where it is measured
 * against `client-output-buffer-limit`.
 */
import Denque from 'denque';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { MAX_REPLY_BYTES } from '../../protocol/reply.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { stopwatch } from '../../util/clock.ts';
import { KB, MB } from '../../util/numbers/units.ts';
import type { ReplicationHistory } from './history.ts';

const MIN_CHUNK_BYTES = 4 * KB;
const MAX_CHUNK_BYTES = 8 * MB;
const NEVER = Infinity;

/** What a client has said of itself with REPLCONF, before it asks to sync. */
export class ReplconfOptions {
  host: string | undefined = undefined;
  port = 0;
  /** `capa eof`: it takes a snapshot that ends with a mark, in place of one that starts with its length. */
  supportsEof = false;
  supportsPsync2 = false;
  /** As `redis-cli --rdb` does. */
  isRdbOnly = false;
  /** What the snapshot is cut down to. */
  filter: 'functions' | 'nothing' | undefined = undefined;
}

export class Replica {
  /** By INFO's names: its snapshot is not ready to send, is on its way, or has been sent. */
  state: 'wait_bgsave' | 'send_bulk' | 'online' = 'wait_bgsave';
  /** The offset of the next byte of history for it; undefined until its snapshot's instant. */
  cursor: number | undefined = undefined;
  /** A replica finds a snapshot's mark at the end of its input, so nothing may follow until it says that it has. */
  awaitsAck = false;
  ackedOffset = 0;
  fsyncedOffset = -1;
  readonly host: string;
  /** What goes out ahead of the history. */
  private readonly queue = new Denque<Slice>();
  private queuedBytes = 0;
  private hasAcked = false;
  private isQueueComplete = false;
  private lastHeardAt = stopwatch();
  private bytesMoved = 0;
  private overSoftLimitSince = NEVER;

  constructor(
    private readonly engine: Engine,
    private readonly history: ReplicationHistory,
    readonly client: Client,
    readonly replconf: ReplconfOptions,
    /** SYNC is the old protocol, which has no offsets and no acknowledgements. */
    readonly protocol: 'psync' | 'sync',
  ) {
    this.host = replconf.host ?? client.transport.address.replace(/^\[|\]?:\d+$/g, '');
    client.kind = 'replica';
    client.replyMode = 'off';
    client.reply.limit = MAX_REPLY_BYTES;
  }

  get name(): string {
    return `${this.host}:${this.replconf.port}`;
  }

  get acknowledges(): boolean {
    return this.protocol === 'psync' && !this.replconf.isRdbOnly;
  }

  /** Whole seconds since it last gave a sign of life. */
  get lag(): number {
    return Math.floor((stopwatch() - this.lastHeardAt) / 1000);
  }

  /** The bytes of its snapshot that it has yet to take. */
  get unsentBytes(): number {
    return this.queuedBytes + this.client.reply.length + this.client.transport.pendingOutput;
  }

  send(bytes: Buffer | string): void {
    const slice = typeof bytes === 'string' ? Slice.from(bytes) : Slice.of(bytes);
    this.queue.push(slice);
    this.queuedBytes += slice.length;
    this.engine.output.schedule();
  }

  /** Nothing more will be sent ahead of the history. */
  complete(): void {
    this.isQueueComplete = true;
    this.engine.output.schedule();
  }

  acknowledge(offset: number, fsyncedOffset: number): void {
    this.ackedOffset = Math.max(this.ackedOffset, offset);
    this.fsyncedOffset = Math.max(this.fsyncedOffset, fsyncedOffset);
    this.lastHeardAt = stopwatch();
    if (this.state !== 'online') return;
    this.awaitsAck = false;
    this.hasAcked = true;
  }

  /**
   * Whether it has acknowledged the offset. Even offset zero needs an ACK, since it may not have loaded the snapshot.
   */
  holds(offset: number): boolean {
    return this.hasAcked && this.ackedOffset >= offset;
  }

  /** Tops up the client's output, just before it is flushed. Returns the number of bytes added. */
  pump(): number {
    const { client, engine } = this;
    const { reply } = client;
    const before = reply.length;
    const chunk = this.chunkBytes();
    while (reply.length < chunk && this.hasMore) reply.raw(this.take(chunk - reply.length));
    if (this.state !== 'online' && this.isQueueComplete && this.queue.isEmpty()) this.goOnline();
    // While the socket is busy, it is the transport that asks for the next flush.
    if (reply.length > before || (this.hasMore && client.transport.pendingOutput === 0)) engine.output.schedule(client);
    return reply.length - before;
  }

  /** As in Redis, a hard limit below the size of the backlog would only undo a partial resync, so it is raised. */
  isOverLimit(): boolean {
    const { settings } = this.engine;
    const { hard, soft, softSeconds } = settings['client-output-buffer-limit'].replica;
    const behind = this.history.offset - (this.cursor ?? this.history.offset);
    const now = stopwatch();
    this.overSoftLimitSince = soft > 0 && behind >= soft ? Math.min(this.overSoftLimitSince, now) : NEVER;
    const isOverHardLimit = hard > 0 && behind > Math.max(hard, settings['repl-backlog-size']);
    return isOverHardLimit || now - this.overSoftLimitSince > softSeconds * 1000;
  }

  /** During a transfer the sign of life is that it takes bytes, and afterwards that it sends any. */
  hasTimedOut(): boolean {
    const { client, state } = this;
    const moved = state === 'online' ? client.inputBytes : client.outputBytes;
    const isExcused = state === 'online' ? this.protocol === 'sync' : this.unsentBytes === 0;
    if (moved !== this.bytesMoved || isExcused) this.lastHeardAt = stopwatch();
    this.bytesMoved = moved;
    return this.lag > this.engine.settings['repl-timeout'];
  }

  private get hasMore(): boolean {
    const isStreaming = this.state === 'online' && !this.awaitsAck && this.cursor !== undefined;
    return !this.queue.isEmpty() || (isStreaming && this.cursor !== this.history.offset);
  }

  private take(most: number): Slice {
    const queued = this.queue.shift();
    const next = queued ?? this.history.read(this.cursor as number);
    const taken = next.length > most ? next.sub(0, most) : next;
    if (queued === undefined) {
      this.cursor = (this.cursor as number) + taken.length;
    } else {
      this.queuedBytes -= taken.length;
      if (taken !== next) this.queue.unshift(next.sub(most));
    }
    return taken;
  }

  private goOnline(): void {
    this.state = 'online';
    this.lastHeardAt = stopwatch();
    this.engine.log.notice(`Synchronization with replica ${this.name} succeeded`);
    if (this.replconf.isRdbOnly) this.engine.closeAfterReply(this.client);
  }

  /** Small enough that the chunk being sent and the next stay under the limits which the connection enforces. */
  private chunkBytes(): number {
    const { hard, soft } = this.engine.settings['client-output-buffer-limit'].replica;
    const quarter = Math.floor(Math.min(hard || Infinity, soft || Infinity) / 4);
    return Math.min(Math.max(quarter, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES);
  }
}
