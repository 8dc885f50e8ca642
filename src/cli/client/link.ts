/** One connection to a server. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import { getSystemErrorMap } from 'node:util';
import { formatAddress } from '../../features/net/listeners.ts';
import { loadBuiltin } from '../../platform/builtins.ts';
import { type Answer, AnswerReader } from '../../protocol/answers.ts';
import { encodeCommand } from '../../protocol/reply.ts';
import type { Endpoint } from './options.ts';

export class Link {
  /** Resolves with the cause, once the connection is gone. */
  readonly closed: Promise<string>;
  onAnswer: (answer: Answer) => void = () => undefined;

  private constructor(private readonly socket: Socket) {
    const reader = new AnswerReader((answer) => this.onAnswer(answer));
    socket.on('data', (bytes) => {
      try {
        reader.feed(bytes);
      } catch (error) {
        socket.destroy(error as Error);
      }
    });
    this.closed = new Promise((resolve) => {
      socket.on('error', (error) => resolve(causeOf(error)));
      socket.on('close', () => resolve('Server closed the connection'));
    });
  }

  static async open(endpoint: Endpoint, signal: AbortSignal): Promise<Link> {
    const socket = dial(endpoint);
    try {
      await once(socket, endpoint.tls === undefined ? 'connect' : 'secureConnect', { signal });
    } catch (error) {
      socket.destroy();
      throw new Error(`Could not connect to Redis at ${nameOf(endpoint)}: ${causeOf(error as Error)}`);
    }
    return new Link(socket);
  }

  send(words: readonly string[]): void {
    this.socket.write(encodeCommand(words));
  }

  /** Sends bytes that are already requests, as fast as the server takes them. A last line is given its end. */
  async sendAll(input: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of input) if (!this.socket.write(chunk)) await once(this.socket, 'drain');
    this.socket.write('\r\n');
  }

  close(): void {
    this.socket.destroy();
  }
}

export function nameOf({ host, port, path }: Endpoint): string {
  return path ?? formatAddress(host, port);
}

function dial({ host, port, path, tls }: Endpoint): Socket {
  const address = path === undefined ? { host, port } : { path };
  if (tls === undefined) return connect(address);
  const [ca, cert, key] = [tls.cacert, tls.cert, tls.key].map((file) => file && readFileSync(file));
  return loadBuiltin('node:tls').connect({ ...address, ca, cert, key, servername: isIP(host) ? undefined : host });
}

function causeOf(error: NodeJS.ErrnoException): string {
  const known = [...getSystemErrorMap().values()].find(([code]) => code === error.code);
  return (known?.[1] ?? error.message).replace(/^./, (letter) => letter.toUpperCase());
}
