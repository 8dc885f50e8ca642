/** Upstash's REST protocol. Nothing more than this file is loaded, and no port is opened, without `emulate upstash`. */
import type { Engine, InfoFields } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { RestServer } from './http.lazy.ts';

/** Where the protocol is served. What is set here before the start takes the place of a free port and a random token. */
export class Http {
  port = 0;
  token: string | undefined = undefined;
  url: string | undefined = undefined;
  private server: RestServer | undefined = undefined;
  private holdsProcess = true;

  constructor(private readonly engine: Engine) {}

  get isWanted(): boolean {
    return this.engine.settings.emulate === 'upstash';
  }

  async listen(): Promise<void> {
    if (!this.isWanted) return;
    this.server ??= new RestServer(this.engine, this);
    await this.server.listen();
    if (!this.holdsProcess) this.unref();
  }

  unref(): void {
    this.holdsProcess = false;
    this.server?.unref();
  }

  /** For a restart: returns what gives the next server this URL and token, before it starts. */
  handOver(): (successor: Engine) => void {
    const { port, token, url } = this;
    return (successor) => Object.assign(successor.service(Http), { port, token, url });
  }

  /** Drops the connections and refuses new ones, until `listen` is called again. */
  async close(): Promise<void> {
    await this.server?.close();
  }
}

export const http: Feature = {
  info: {
    server: (engine): InfoFields => (engine.service(Http).isWanted ? { http_port: engine.service(Http).port } : {}),
  },
  start: (engine) => engine.service(Http).listen(),
  stop: (engine) => engine.service(Http).close(),
};
