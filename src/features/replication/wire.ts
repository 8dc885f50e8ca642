/** A replica's connection to its primary. The handshake and the snapshot read from it at their own pace. */

import type { Config } from '../../config/config.ts';
import type { Endpoint } from '../../config/special-kinds.ts';
import { secureContextOptions } from '../../config/tls.ts';
import type { Engine } from '../../engine/engine.ts';
import { connect, connectTls, isIP, type Socket } from '../../platform/sockets.ts';
import { encodeCommand } from '../../protocol/reply.ts';
import { toText, type Word } from '../../util/bytes/slice.ts';
import { stopwatch } from '../../util/clock.ts';

const MAX_LINE_BYTES = 64 * 1024;
const LF = 0x0a;

export class Wire {
  readonly socket: Socket;
  isConnected = false;
  lastHeardAt = stopwatch();
  /** Why it ended. What had arrived by then can still be read, unless it was we who closed it. */
  private failure: Error | undefined = undefined;
  private unread: Buffer[] = [];
  private receiver: ((chunk: Buffer) => void) | undefined = undefined;
  private wake: () => void = () => undefined;

  constructor(engine: Engine, primary: Endpoint) {
    const { config } = engine;
    this.socket = open(config, primary).setNoDelay(true);
    this.socket.once('connect', () => {
      this.isConnected = true;
    });
    this.socket.on('data', (chunk: Buffer) => {
      this.lastHeardAt = stopwatch();
      engine.stats.replicationInputBytes += chunk.length;
      this.receive(chunk);
    });
    this.socket.on('error', (error) => this.end(error));
    this.socket.on('close', () => this.end(new Error('the primary closed the connection')));
  }

  send(words: readonly Word[]): void {
    this.socket.write(encodeCommand(words));
  }

  async chunk(): Promise<Buffer> {
    while (this.unread.length === 0) {
      this.check();
      this.socket.resume();
      await this.event();
    }
    return this.unread.shift() as Buffer;
  }

  /** The next line that is not empty. A primary sends empty ones to show that it is alive. */
  async line(): Promise<string> {
    for (let text = ''; text.length <= MAX_LINE_BYTES; ) {
      const chunk = await this.chunk();
      const end = chunk.indexOf(LF) + 1 || chunk.length;
      text += chunk.toString('latin1', 0, end);
      this.putBack(chunk.subarray(end));
      if (!text.endsWith('\n')) continue;
      text = text.trim();
      if (text !== '') return text;
    }
    throw new Error('the primary sent a line without end');
  }

  putBack(bytes: Buffer): void {
    if (bytes.length > 0) this.unread.unshift(bytes);
  }

  /** Hands over all further input as it comes, until the connection ends, and throws the reason for that. */
  async pipe(receiver: (chunk: Buffer) => void): Promise<never> {
    this.receiver = receiver;
    this.socket.resume();
    while (this.unread.length > 0) receiver(this.unread.shift() as Buffer);
    for (;;) {
      this.check();
      await this.event();
    }
  }

  /** Throws if the connection has ended. */
  check(): void {
    if (this.failure !== undefined) throw this.failure;
  }

  close(cause: string): void {
    this.unread = [];
    this.end(new Error(cause));
  }

  private receive(chunk: Buffer): void {
    if (this.failure !== undefined) return;
    if (this.receiver !== undefined) {
      this.receiver(chunk);
      return;
    }
    this.unread.push(chunk);
    this.socket.pause();
    this.wake();
  }

  private event(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private end(failure: Error): void {
    this.failure ??= failure;
    this.socket.destroy();
    this.wake();
  }
}

function open(config: Config, primary: Endpoint): Socket {
  const host = toText(primary.host);
  const source = config.values['bind-source-addr'];
  const address = { host, port: primary.port, ...(source !== '' && { localAddress: source }) };
  if (!config.values['tls-replication']) return connect(address);
  return connectTls({
    ...address,
    ...secureContextOptions(config, 'client'),
    ...(isIP(host) === 0 && { servername: host }),
    // As in Redis, the authority's signature is what counts: Sentinel names servers by addresses that no certificate has.
    checkServerIdentity: () => undefined,
  });
}
