import type { Socket } from 'node:net';
import type { Client, Transport } from '../engine/client.ts';
import type { Engine } from '../engine/engine.ts';
import type { Reply } from '../protocol/reply.ts';
import { RequestParser } from '../protocol/request-parser.ts';
import type { Slice } from '../util/slice.ts';

/** A reply buffer larger than this is not kept for the next reply. */
const KEPT_BUFFER_BYTES = 64 * 1024;

/** Joins a socket to a client of the engine. */
export class Connection implements Transport {
  readonly address: string;
  readonly localAddress: string;
  private readonly parser = new RequestParser();
  private readonly client: Client;

  constructor(
    private readonly engine: Engine,
    private readonly socket: Socket,
  ) {
    this.address = `${socket.remoteAddress}:${socket.remotePort}`;
    this.localAddress = `${socket.localAddress}:${socket.localPort}`;
    this.client = engine.connect('network', this);
    engine.stats.connections++;
    socket.on('data', (chunk: Buffer) => this.receive(chunk));
    socket.on('end', () => engine.closeAfterReply(this.client));
    socket.on('error', () => engine.closeClient(this.client));
    socket.on('close', () => engine.closeClient(this.client));
  }

  get pendingInput(): number {
    return this.parser.pendingBytes;
  }

  get pendingOutput(): number {
    return this.socket.writableLength;
  }

  nextRequest(): Slice[] | undefined {
    return this.parser.next(this.engine.settings['proto-max-bulk-len'], this.client.isAuthenticated);
  }

  flush(reply: Reply): void {
    this.engine.stats.outputBytes += reply.length;
    this.socket.write(reply.take());
    // Unless the system took all the bytes at once, the socket still reads from the buffer.
    if (this.socket.writableLength > 0 || reply.buffer.length > KEPT_BUFFER_BYTES) reply.release();
  }

  close(graceful: boolean): void {
    if (graceful) this.socket.destroySoon();
    else this.socket.destroy();
  }

  private receive(chunk: Buffer): void {
    if (this.client.state !== 'open') return;
    this.engine.stats.inputBytes += chunk.length;
    this.parser.feed(chunk);
    this.engine.serve(this.client);
  }
}
