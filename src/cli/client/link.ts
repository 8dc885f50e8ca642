/** One connection to a server, in RESP2. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import { getSystemErrorMap } from 'node:util';
import { formatAddress } from '../../features/net/listeners.ts';
import { loadBuiltin } from '../../platform/builtins.ts';
import { encodeCommand } from '../../protocol/reply.ts';
import { loadReplyParser } from '../../protocol/reply-parser.cjs';
import { toByteString } from '../../util/bytes/slice.ts';
import type { Endpoint } from './options.ts';

/** The texts are byte strings. */
export type Answer =
  { readonly type: 'status' | 'bulk' | 'integer' | 'error'; readonly text: string } | null | Answer[];

type Parsed = Buffer | string | Error | null | Parsed[];

export class Link {
  /** Resolves with the cause, once the connection is gone. */
  readonly closed: Promise<string>;
  onAnswer: (answer: Answer) => void = () => undefined;

  private constructor(private readonly socket: Socket) {
    const deliver = (parsed: Parsed): void => this.onAnswer(answerOf(parsed));
    const Parser = loadReplyParser();
    const parser = new Parser({
      returnBuffers: true,
      stringNumbers: true,
      returnReply: deliver,
      returnError: deliver,
      returnFatalError: (error): never => {
        throw error;
      },
    });
    socket.on('data', (bytes) => {
      try {
        parser.execute(bytes);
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

  close(): void {
    this.socket.destroy();
  }
}

export function nameOf({ host, port, path }: Endpoint): string {
  return path ?? formatAddress(host, port);
}

export function textOf(answer: Answer | undefined): string {
  return !answer || Array.isArray(answer) ? '' : answer.text;
}

export function isError(answer: Answer): boolean {
  return !Array.isArray(answer) && answer?.type === 'error';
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

function answerOf(parsed: Parsed): Answer {
  if (parsed === null) return null;
  if (Array.isArray(parsed)) return parsed.map(answerOf);
  if (typeof parsed === 'string') return { type: 'integer', text: parsed };
  if (!Buffer.isBuffer(parsed)) return { type: 'error', text: toByteString(parsed.message) };
  return { type: isStatus(parsed) ? 'status' : 'bulk', text: parsed.toString('latin1') };
}

/** The parser gives both kinds of string as views of the bytes that arrived, so only their framing tells them apart. */
function isStatus({ buffer, byteOffset, length }: Buffer): boolean {
  const bytes = Buffer.from(buffer);
  const opensWithPlus = bytes.toString('latin1', byteOffset - 1, byteOffset) === '+';
  return opensWithPlus && bytes.indexOf('\r\n', byteOffset) === byteOffset + length;
}
