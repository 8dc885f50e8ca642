/**
 * Joins a socket to a client of the engine.
 *
 * The socket is always read, even while the client's commands cannot run. A client may write a whole pipeline
 * before it reads anything, and if we stopped reading too, the two would deadlock. So what bounds
 * the input is `client-query-buffer-limit`, and what bounds the output is the outbox.
 */

import type { Client, Transport } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Socket } from '../../platform/sockets.ts';
import { type Slice, toByteString } from '../../util/bytes/slice.ts';
import { setImmediate } from '../../util/clock.ts';
import { KB, MB } from '../../util/numbers/units.ts';
import { receiveFrom } from './direct-socket.ts';
import { formatAddress } from './listeners.ts';
import { Lookahead } from './lookahead.ts';
import { Outbox } from './outbox.ts';
import { certifiedName } from './tls.lazy.ts';

const MAX_INPUT_BEFORE_AUTH = MB;
const BUFFER_IDLE_MS = 2000;
/** A larger buffer is kept only until the next tick, so a run of large values does not need a new one for each. */
const LASTING_BUFFER_BYTES = 256 * KB;
const MONITOR_FLAG = 'O';

export class Connection implements Transport {
  readonly address: string;
  readonly localAddress: string;
  /** The user that the client's TLS certificate names, under `tls-auth-clients-user CN`. */
  readonly certifiedUser: string | undefined;
  readonly client: Client;
  readonly outbox: Outbox;
  private readonly input: Lookahead;
  /** Why `nextRequest` last returned nothing, if nothing has changed since. */
  private waitingFor: 'input' | 'room' | undefined = undefined;

  constructor(
    private readonly engine: Engine,
    private readonly socket: Socket,
    path: string | undefined,
  ) {
    const unixAddress = path && `${toByteString(path)}:0`;
    this.address = unixAddress ?? formatAddress(socket.remoteAddress, socket.remotePort);
    this.localAddress = unixAddress ?? formatAddress(socket.localAddress, socket.localPort);
    const name = engine.settings['tls-auth-clients-user'] === 'CN' ? certifiedName(socket) : undefined;
    this.certifiedUser = name && toByteString(name);
    this.input = new Lookahead(engine.settings, engine.commands);
    this.client = engine.connect('network', this);
    this.outbox = new Outbox(engine, this.client, socket, () => this.afterSending());
    this.outbox.applyLimit();
    receiveFrom(socket, (chunk) => this.receive(chunk));
    socket.on('end', () => this.endOfInput());
    socket.on('error', () => engine.closeClient(this.client));
    socket.on('close', () => engine.closeClient(this.client));
  }

  get pendingInput(): number {
    return this.input.pendingBytes;
  }

  get spareInput(): number {
    return Math.max(0, this.input.bufferBytes - this.pendingInput);
  }

  get pendingOutput(): number {
    return this.outbox.pendingBytes;
  }

  nextRequest(): Slice[] | undefined {
    if (this.outbox.hasBackpressure) {
      this.waitingFor = 'room';
      return undefined;
    }
    this.outbox.renewAllowance();
    const argv = this.input.next(this.client);
    this.waitingFor = argv === undefined ? 'input' : undefined;
    return argv;
  }

  dropsFor(name: Slice): boolean {
    const isHttp = name.is('POST') || name.is('HOST:');
    if (isHttp)
      this.drop('Possible SECURITY ATTACK detected: it sent HTTP, as a web page would to smuggle in commands');
    return isHttp;
  }

  flush(): void {
    if (!this.enforceOutputLimit()) return;
    this.outbox.flush();
    // Not at once: its commands could add to other clients' replies, which would then be sent before the AOF is written.
    if (this.waitingFor === 'room' && !this.outbox.hasBackpressure) setImmediate(() => this.engine.serve(this.client));
  }

  close(graceful: boolean): void {
    this.engine.output.beforeFlush.off(this.leaveWhenDone);
    this.outbox.close(graceful);
    if (graceful) this.socket.destroySoon();
    else this.socket.destroy();
  }

  /** Closes the client at once, and logs why. */
  drop(cause: string): void {
    this.engine.log.warning(`Closing client ${this.client.id} (${this.address}): ${cause}`);
    this.engine.closeClient(this.client);
  }

  /** The checks that depend on time passing. */
  review(now: number): void {
    const { client, engine } = this;
    const idleMs = now - client.lastActiveAt;
    const timeoutMs = engine.settings.timeout * 1000;
    if (!this.enforceOutputLimit()) return;
    if (timeoutMs > 0 && idleMs > timeoutMs && this.canTimeOut()) {
      engine.log.verbose(`Closing idle client ${client.id}`);
      engine.closeClient(client);
    } else if (client.reply.length === 0) {
      const keptBytes = idleMs > BUFFER_IDLE_MS ? 0 : LASTING_BUFFER_BYTES;
      if (client.reply.buffer.length > keptBytes) client.reply.release();
      if (this.input.bufferBytes > keptBytes) this.input.release();
    }
  }

  /** Subscribers, monitors, replicas and blocked clients are exempt from `timeout`. */
  private canTimeOut(): boolean {
    const { client } = this;
    if (client.kind !== 'normal' || client.suspensions > 0) return false;
    const details = { flags: '', watchedKeys: 0, redirect: -1 };
    this.engine.describingClient.emit(client, details);
    return !details.flags.includes(MONITOR_FLAG);
  }

  private receive(chunk: Slice): void {
    const { client, engine } = this;
    if (client.state !== 'open') return;
    engine.stats.reads++;
    engine.stats.inputBytes += chunk.length;
    client.inputBytes += chunk.length;
    if (this.waitingFor === 'input') {
      // Every request so far has run to its end, so its bytes are free to be written over.
      this.input.rewind();
      this.waitingFor = undefined;
    }
    this.input.feed(chunk);
    const limit = client.isAuthenticated ? engine.settings['client-query-buffer-limit'] : MAX_INPUT_BEFORE_AUTH;
    if (this.pendingInput + (client.transaction?.bytes ?? 0) > limit) {
      engine.stats.inputLimitDisconnections++;
      this.drop('it reached client-query-buffer-limit');
    } else {
      engine.serve(client);
    }
  }

  /** False if the client was closed. */
  private enforceOutputLimit(): boolean {
    if (!this.outbox.isOverLimit()) return true;
    this.engine.stats.outputLimitDisconnections++;
    this.drop('it left too much output unread (client-output-buffer-limit)');
    return false;
  }

  private afterSending(): void {
    const { client, engine } = this;
    if (this.waitingFor === 'room') engine.serve(client);
    else if (client.reply.length > 0 || client.state === 'closing') engine.output.schedule(client);
  }

  /** The other end sends no more, but may still be reading, as `echo PING | nc` does. */
  private endOfInput(): void {
    if (this.client.state === 'closed') return;
    this.engine.output.beforeFlush.on(this.leaveWhenDone);
    this.leaveWhenDone();
  }

  /** A blocked client leaves at once: it may be gone altogether, and must not take an element with it. */
  private readonly leaveWhenDone = (): void => {
    const { client, engine } = this;
    if (client.state !== 'open') return;
    const hasRunAll = this.pendingInput === 0 || this.waitingFor === 'input';
    const isDone = hasRunAll && client.suspensions === 0 && client.heldRequest === undefined;
    const answered = client.reply.length;
    if (!isDone && !engine.blocking.unblock(client)) return;
    client.reply.length = answered;
    engine.closeAfterReply(client);
  };
}
