/**
 * Applies a primary's commands. To the engine the primary is one more client, whose replies nobody reads.
 *
 * Invariant: the history holds exactly the bytes whose effects are in the data. So a command's bytes are appended only
 * after it has run, and a transaction's only after its EXEC. Whatever else had arrived when the link ends is dropped,
 * and asked for again.
 */
import Denque from 'denque';
import type { Call } from '../../engine/call.ts';
import type { Client, Transport } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { RequestParser } from '../../protocol/request-parser.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { MB } from '../../util/numbers/units.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';
import type { ReplicationHistory } from './history.ts';
import type { Wire } from './wire.ts';

const ERROR = 0x2d;
const MAX_SHOWN_NAME = 40;
/** While the commands cannot run, no more than this is read ahead. */
const MAX_WAITING_BYTES = 64 * MB;

export interface StreamOwner {
  readonly isHeld: boolean;
  /** All that can be applied for now has been. */
  onCaughtUp(): void;
  /** The data is no longer what the primary's was at any offset. */
  onDiverged(cause: string): void;
}

export class PrimaryStream implements Transport {
  readonly address: string;
  readonly localAddress: string;
  readonly pendingOutput = 0;
  readonly client: Client;
  private readonly parser = new RequestParser();
  /** The bytes that have arrived and are not in the history yet. */
  private readonly unapplied = new Denque<Slice>();
  unappliedBytes = 0;
  /** The command that was handed out last, and how many of `unappliedBytes` reach to its end. */
  private request: readonly Slice[] | undefined = undefined;
  private requestEnd = 0;
  private fault: string | undefined = undefined;
  private replyStart = 0;

  constructor(
    private readonly engine: Engine,
    private readonly history: ReplicationHistory,
    private readonly wire: Wire,
    private readonly owner: StreamOwner,
  ) {
    const { remoteAddress, remotePort, localAddress, localPort } = wire.socket;
    this.address = `${remoteAddress}:${remotePort}`;
    this.localAddress = `${localAddress}:${localPort}`;
    this.client = engine.connect('primary', this);
    this.client.kind = 'master';
    this.client.db = engine.store.databases[Math.max(history.db, 0)];
    this.listen('on');
  }

  get pendingInput(): number {
    return this.parser.pendingBytes;
  }

  receive(chunk: Buffer): void {
    const { client } = this;
    client.inputBytes += chunk.length;
    const bytes = Slice.of(chunk);
    this.unapplied.push(bytes);
    this.unappliedBytes += chunk.length;
    this.parser.feed(bytes);
    this.engine.serve(client);
    if (client.suspensions > 0 && this.unappliedBytes > MAX_WAITING_BYTES) this.wire.socket.pause();
  }

  nextRequest(): readonly Slice[] | undefined {
    this.settle();
    if (this.client.state !== 'open' || this.owner.isHeld) return undefined;
    this.request = this.parse();
    this.requestEnd = this.unappliedBytes - this.parser.pendingBytes;
    if (this.request === undefined && this.client.state === 'open') {
      this.wire.socket.resume();
      this.owner.onCaughtUp();
    }
    return this.request;
  }

  /** There is a reply left over only from a command that took several turns. */
  flush(): void {
    this.settle();
  }

  close(): void {
    if (this.client.isRunning) this.engine.store.expiry = 'hide';
    this.listen('off');
    this.wire.close('the connection was closed at this end');
  }

  private parse(): readonly Slice[] | undefined {
    try {
      return this.parser.next(Infinity, true);
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      this.owner.onDiverged(`its stream is malformed: ${error.text}`);
      return undefined;
    }
  }

  /** Checks the latest command's reply. The primary propagates only what succeeded, so an error means divergence. */
  private settle(): void {
    const { request, client } = this;
    const { reply } = client;
    if (request !== undefined && reply.length > 0 && reply.buffer[0] === ERROR) this.noteFault(request, 0);
    reply.length = 0;
    this.request = undefined;
    if (this.fault !== undefined) this.owner.onDiverged(this.fault);
    else if (request !== undefined && client.transaction === undefined) this.commit(this.requestEnd);
  }

  private commit(byteCount: number): void {
    const { unapplied, history } = this;
    for (let left = byteCount; left > 0; ) {
      const bytes = unapplied.shift() as Slice;
      if (bytes.length > left) unapplied.unshift(bytes.sub(left));
      history.append(bytes.length > left ? bytes.sub(0, left) : bytes);
      left -= bytes.length;
    }
    this.unappliedBytes -= byteCount;
    history.db = this.client.db.id;
  }

  private noteFault(argv: readonly Slice[], replyStart: number): void {
    const { buffer, length } = this.client.reply;
    const text = this.engine.log.shownError(buffer.toString('latin1', replyStart + 1, length).trim());
    this.fault ??= `its command '${cString(argv[0], MAX_SHOWN_NAME)}' cannot be applied: ${text}`;
  }

  private listen(how: 'on' | 'off'): void {
    this.engine.commandStarting[how](this.noteStart);
    this.engine.commandEnded[how](this.noteEnd);
  }

  /** The primary's commands must find the keys that they found there, however late it is by this server's clock. */
  private readonly noteStart = ({ client }: Call): void => {
    if (client !== this.client) return;
    this.engine.store.expiry = 'ignore';
    this.replyStart = client.reply.length;
  };

  private readonly noteEnd = ({ client, parent, failed, argv }: Call): void => {
    if (client !== this.client) return;
    if (failed) this.noteFault(argv, this.replyStart);
    if (parent === undefined) this.engine.store.expiry = 'hide';
  };
}
