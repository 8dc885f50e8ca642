/**
 * Serves the page, and carries its requests to the backend.
 *
 * Any web page that the user has open can send requests to loopback, so three checks stand before every answer. The
 * path must hold the secret of the printed URL. `Host` must name loopback, or a site could point its own name here
 * (DNS rebinding). And `Origin`, which browsers send with every POST, must be the page's own.
 */
import type { Engine } from '../../engine/engine.ts';
import { secureRandomBytes, sha256, timingSafeEqual } from '../../platform/crypto.ts';
import { type Exchange, HttpServer, LOOPBACK } from '../../platform/http.ts';
import { attempt, codeOf, messageOf } from '../../util/errors.ts';
import { MB } from '../../util/numbers/units.ts';
import { Backend } from '../backend/backend.ts';
import type { Request } from '../transport.ts';

declare global {
  /** The page's script, which the build bundles and defines. */
  var RESPLICA_PAGE: string | undefined;
}

const SECRET_BYTES = 16;
const MAX_CONNECTIONS = 64;
const MAX_REQUEST_BYTES = 16 * MB;
const MAX_PAGE_NAME = 64;
/** With any port, since a tunnel may have its own. */
const LOCAL_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};
const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>resplica</title>
<link rel="icon" href="data:,">
<body>
<noscript>The inspector needs JavaScript.</noscript>
<script src="page.js"></script>
`;

export class Inspector {
  private readonly secret = secureRandomBytes(SECRET_BYTES).toString('hex');
  private readonly backend: Backend;
  private http!: HttpServer;
  private closing: Promise<void> | undefined = undefined;

  private constructor(findEngine: () => Engine) {
    this.backend = new Backend(findEngine);
  }

  /** Port 0 is a free one. */
  static async open(findEngine: () => Engine, port: number): Promise<Inspector> {
    const inspector = new Inspector(findEngine);
    const options = { port, maxConnections: MAX_CONNECTIONS };
    inspector.http = await HttpServer.open(options, (exchange) => inspector.serve(exchange)).catch((error) => {
      throw new Error(`The inspector cannot listen on port ${port}: ${codeOf(error) ?? messageOf(error)}`);
    });
    return inspector;
  }

  get url(): string {
    return `http://${LOOPBACK}:${this.http.port}/${this.secret}/`;
  }

  unref(): void {
    this.http.unref();
  }

  close(): Promise<void> {
    this.backend.close();
    this.closing ??= this.http.close();
    return this.closing;
  }

  private serve(exchange: Exchange): void {
    const { method, target, headers } = exchange;
    const { host = '', origin } = headers;
    const [, secret = '', file] = target.split('?')[0].split('/');
    const route = `${method} ${file}`;
    if (!LOCAL_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`)) {
      respond(exchange, 403, 'The inspector answers only its own page, on this machine.');
    } else if (!timingSafeEqual(sha256([secret]), sha256([this.secret]))) {
      respond(exchange, 403, 'Open the whole URL that resplica printed when it started. Each start has a new one.');
    } else if (file === undefined) exchange.respond(308, 'text/plain', '', { location: `/${secret}/` });
    else if (route === 'GET ') respond(exchange, 200, HTML, 'text/html');
    else if (route === 'GET page.js') this.serveScript(exchange);
    else if (route === 'POST api') exchange.readBody(MAX_REQUEST_BYTES, (body) => void this.answer(exchange, body));
    else respond(exchange, 404, 'There is no such page.');
  }

  private serveScript(exchange: Exchange): void {
    const script = globalThis.RESPLICA_PAGE;
    if (script === undefined) respond(exchange, 503, 'The page is made by the build: npm run build.');
    else respond(exchange, 200, script, 'text/javascript');
  }

  private async answer(exchange: Exchange, body: Buffer | undefined): Promise<void> {
    const request = body && attempt((): Partial<Request> | null => JSON.parse(body.toString()));
    const isSound = typeof request?.page === 'string' && request.page.length <= MAX_PAGE_NAME;
    const refusal =
      body === undefined ? `A request is at most ${MAX_REQUEST_BYTES / MB} MB.` : 'The request is malformed.';
    const response = isSound ? await this.backend.handle(request as Request) : { error: refusal };
    respond(exchange, isSound ? 200 : body === undefined ? 413 : 400, JSON.stringify(response), 'application/json');
  }
}

function respond(exchange: Exchange, status: number, body: string, type = 'text/plain'): void {
  exchange.respond(status, `${type}; charset=utf-8`, body, HEADERS);
}
