/**
 * The listener, and what a request goes through before its commands run: the token, the method, the body's limit.
 *
 * A web page can send requests to loopback, and by DNS rebinding can even read the answers. Neither gets it anywhere
 * without the token, which no browser adds by itself. So `Host` and `Origin` need no check.
 */
import type { Engine } from '../../engine/engine.ts';
import { secureRandomBytes, timingSafeEqual } from '../../platform/crypto.ts';
import { type Exchange, HttpServer, LOOPBACK } from '../../platform/http.ts';
import { codeOf, ignore, messageOf } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Batch } from './batch.ts';
import { EventStream } from './event-stream.ts';
import { refuse, Status } from './refusal.ts';
import { formatOf, requestOf, tokenOf } from './request.ts';

const METHODS: readonly string[] = ['POST', 'GET', 'PUT', 'HEAD'];
const TOKEN_BYTES = 24;
const WRONG_TOKEN = 'WRONGPASS invalid or missing auth token';

interface Endpoint {
  port: number;
  token: string | undefined;
  url: string | undefined;
}

export class RestServer {
  private readonly token: Buffer;
  private opening: Promise<HttpServer> | undefined = undefined;

  constructor(
    private readonly engine: Engine,
    private readonly endpoint: Endpoint,
  ) {
    endpoint.token = engine.settings['http-token'] || endpoint.token || secureRandomBytes(TOKEN_BYTES).toString('hex');
    this.token = Buffer.from(endpoint.token);
  }

  async listen(): Promise<void> {
    const { endpoint } = this;
    this.opening ??= this.open();
    try {
      endpoint.port = (await this.opening).port;
      endpoint.url = `http://${LOOPBACK}:${endpoint.port}`;
    } catch (error) {
      this.opening = undefined;
      throw error;
    }
  }

  unref(): void {
    this.opening?.then((server) => server.unref(), ignore);
  }

  async close(): Promise<void> {
    const { opening } = this;
    this.opening = undefined;
    await opening?.then((server) => server.close());
  }

  /** The port of an earlier run is only a preference. One that is configured, or that clients have been told, is not. */
  private async open(): Promise<HttpServer> {
    const { settings } = this.engine;
    const port = settings['http-port'] || this.endpoint.port;
    const openOn = (port: number): Promise<HttpServer> =>
      HttpServer.open({ port, maxConnections: settings.maxclients }, (exchange) => this.admit(exchange));
    try {
      return await openOn(port);
    } catch (error) {
      if (settings['http-port'] === 0 && this.endpoint.url === undefined) return openOn(0);
      const cause = codeOf(error) === 'EADDRINUSE' ? 'the address is already in use' : messageOf(error);
      throw Object.assign(new Error(`Cannot listen on http-port ${port}: ${cause}`), { code: codeOf(error) });
    }
  }

  private admit(exchange: Exchange): void {
    const limit = this.engine.settings['http-max-request-size'];
    if (!this.isToken(tokenOf(exchange))) {
      refuse(exchange, Status.unauthorized, WRONG_TOKEN, { 'www-authenticate': 'Bearer' });
    } else if (!METHODS.includes(exchange.method)) {
      refuse(exchange, Status.methodNotAllowed, 'ERR method not allowed', { allow: METHODS.join(', ') });
    } else {
      exchange.readBody(limit, (body) => {
        if (this.engine.isStopped) exchange.drop();
        else if (body !== undefined) this.run(exchange, body);
        else refuse(exchange, Status.tooLarge, `ERR max request size exceeded. Limit: ${limit} bytes`);
      });
    }
  }

  /** The time taken depends on the token's length alone. */
  private isToken(text: string): boolean {
    const given = Buffer.from(text, 'latin1');
    const isAsLong = given.length === this.token.length;
    return timingSafeEqual(isAsLong ? given : this.token, this.token) && isAsLong;
  }

  private run(exchange: Exchange, body: Buffer): void {
    const { engine } = this;
    engine.stats.inputBytes += exchange.target.length + body.length;
    try {
      const request = requestOf(exchange.target, body);
      if (request.kind === 'events') new EventStream(engine, exchange, request.commands).start();
      else new Batch(engine, exchange, request, formatOf(exchange, request)).start();
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      refuse(exchange, Status.badRequest, error.text);
    }
  }
}
