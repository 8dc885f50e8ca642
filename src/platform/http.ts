/** An HTTP server on loopback, which no client can tie up by being slow. `node:http` loads when the first one opens. */
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, Server, ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { loadBuiltin } from './builtins.ts';
import { clearTimeout, setTimeout, type Timer } from './real-time.ts';
import { once } from './sockets.ts';

export const LOOPBACK = '127.0.0.1';

const PATIENCE_MS = 30_000;
/** Longer than clients keep an idle connection, so that none sends a request just as we close it. */
const KEEP_ALIVE_MS = 75_000;
const EVENT_STREAM = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' };
const NO_BODY = Buffer.alloc(0);
const HEARTBEAT = ':\n\n';

export interface HttpOptions {
  /** 0 is a free one. */
  readonly port: number;
  readonly maxConnections: number;
  /** How long a client may take to send a request, or leave a response unread. */
  readonly patienceMs?: number;
}

interface Peer {
  readonly address: string;
  readonly localAddress: string;
  /** There are several if the client pipelines its requests. */
  readonly unanswered: Exchange[];
}

export class HttpServer {
  private readonly peers = new WeakMap<Socket, Peer>();
  private readonly server: Server;

  private constructor({ maxConnections, patienceMs = PATIENCE_MS }: HttpOptions, serve: (exchange: Exchange) => void) {
    const timeouts = {
      headersTimeout: patienceMs,
      requestTimeout: patienceMs,
      connectionsCheckingInterval: Math.ceil(patienceMs / 4),
      keepAliveTimeout: KEEP_ALIVE_MS,
    };
    this.server = loadBuiltin('node:http').createServer(timeouts, (request, response) => {
      serve(new Exchange(request, response, this.peers.get(request.socket) as Peer, patienceMs));
    });
    this.server.maxConnections = maxConnections;
    this.server.on('connection', (socket) => this.welcome(socket));
  }

  static async open(options: HttpOptions, serve: (exchange: Exchange) => void): Promise<HttpServer> {
    const http = new HttpServer(options, serve);
    // The error listener stays: a failure to accept one client must not end the process.
    await new Promise<void>((resolve, reject) => {
      http.server.on('error', reject).listen({ host: LOOPBACK, port: options.port, exclusive: true }, resolve);
    });
    return http;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** Neither it nor the connections that come from now on keep the process alive. */
  unref(): void {
    this.server.unref().on('connection', (socket) => socket.unref());
  }

  /** Drops the connections too. */
  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private welcome(socket: Socket): void {
    const unanswered: Exchange[] = [];
    const address = `${socket.remoteAddress}:${socket.remotePort}`;
    this.peers.set(socket, { address, localAddress: `${socket.localAddress}:${socket.localPort}`, unanswered });
    socket.on('close', () => {
      for (const exchange of unanswered.splice(0)) exchange.abandon();
    });
  }
}

/** A request and its response. */
export class Exchange {
  readonly method: string;
  /** The path and the query as they were sent, one character for each byte. */
  readonly target: string;
  readonly headers: IncomingHttpHeaders;
  /** Called if the connection ends before the response does. */
  onAbandoned: (() => void) | undefined = undefined;
  private heartbeat: Timer | undefined = undefined;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    readonly peer: Peer,
    private readonly patienceMs: number,
  ) {
    this.method = request.method as string;
    this.target = request.url as string;
    this.headers = request.headers;
    peer.unanswered.push(this);
  }

  /** Whether to stop writing events until the client has read some. */
  get isFull(): boolean {
    return this.response.writableNeedDrain;
  }

  /**
   * Gives the body, or undefined as soon as it is known to be over the limit. The rest is then read and dropped, so
   * that a client which is still sending gets to see the refusal. A body that never ends gives nothing.
   */
  readBody(limit: number, use: (body: Buffer | undefined) => void): void {
    const { request } = this;
    const longest = Number(this.headers['content-length'] ?? limit);
    if (longest > limit) {
      use(undefined);
      return;
    }
    let body: Buffer = NO_BODY;
    let length = 0;
    const finish = (): void => use(length === body.length ? body : body.subarray(0, length));
    const receive = (chunk: Buffer): void => {
      const needed = length + chunk.length;
      if (needed > limit) {
        request.off('data', receive).off('end', finish);
        use(undefined);
        return;
      }
      // One growing buffer, since a list of one-byte chunks would take a hundred times the limit.
      if (length === 0) body = chunk;
      else if (needed > body.length) body = Buffer.concat([body], Math.min(2 * needed, longest));
      if (length > 0) chunk.copy(body, length);
      length = needed;
    };
    request.on('data', receive).on('end', finish);
  }

  /** A string is sent as UTF-8. */
  respond(status: number, contentType: string, body: string | Buffer, more?: OutgoingHttpHeaders): void {
    const { response, peer } = this;
    const at = peer.unanswered.indexOf(this);
    if (at === -1) return;
    peer.unanswered.splice(at, 1);
    response.writeHead(status, { 'content-type': contentType, 'content-length': Buffer.byteLength(body), ...more });
    response.end(body);
    if (response.writableLength > 0) response.setTimeout(this.patienceMs);
  }

  /** Begins a response of server-sent events. Comments keep a quiet one from timing out at the client. */
  openEvents(onDrain: () => void): void {
    const beat = (): void => {
      if (!this.isFull) this.response.write(HEARTBEAT);
      this.heartbeat = setTimeout(beat, this.patienceMs);
    };
    this.response.writeHead(200, EVENT_STREAM).on('drain', onDrain);
    this.heartbeat = setTimeout(beat, this.patienceMs);
  }

  /**
   * Each event is a byte string. Its later lines have no space after `data:` unless they need one. The standard allows
   * both forms, and clients that take every `data: ` line for an event then cannot be sent a forged one.
   */
  writeEvents(events: readonly string[]): void {
    const continued = (_: string, space: string): string => `\ndata:${space}${space}`;
    const text = events.map((data) => `data: ${data.replace(/(?:\r\n?|\n)( ?)/g, continued)}\n\n`).join('');
    this.response.write(text, 'latin1');
  }

  /** Ends the connection, without the response or the rest of it. */
  drop(): void {
    this.request.socket.destroy();
  }

  abandon(): void {
    clearTimeout(this.heartbeat);
    this.onAbandoned?.();
  }
}
