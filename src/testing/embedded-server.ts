import { Config, type Directives } from '../config/config.ts';
import { Network } from '../net/index.ts';
import { formatAddress } from '../net/listeners.ts';
import { Server } from '../server.ts';
import { type Argument, EmbeddedClient } from './embedded-client.ts';

export interface ServerOptions {
  /** A free one by default. */
  readonly port?: number;
  /** redis.conf directives, such as `{ maxmemory: '10mb' }`. */
  readonly config?: Directives;
}

/** A server inside the caller's process. It prints nothing, writes no file and installs no signal handler. */
export class EmbeddedServer {
  readonly host: string;
  readonly port: number;
  readonly url: string;
  private readonly client: EmbeddedClient;

  constructor(private readonly server: Server) {
    ({ host: this.host, port: this.port } = server.engine.service(Network));
    this.url = `redis://${formatAddress(this.host, this.port)}`;
    this.client = new EmbeddedClient(server.engine);
  }

  /** Runs a command. The reply is a string, a number, null or an array of those; an error reply rejects. */
  call(command: string, ...args: Argument[]): Promise<unknown> {
    return this.client.call([command, ...args], 'text');
  }

  /** As `call`, with Buffers for strings. */
  callBuffer(command: string, ...args: Argument[]): Promise<unknown> {
    return this.client.call([command, ...args], 'buffers');
  }

  close(): Promise<void> {
    return this.server.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export async function startServer({ port = 0, config }: ServerOptions = {}): Promise<EmbeddedServer> {
  const server = new Server(new Config({ port, ...config }));
  await server.start();
  return new EmbeddedServer(server);
}
