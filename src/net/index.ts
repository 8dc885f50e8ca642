import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Engine } from '../engine/engine.ts';
import type { Feature } from '../engine/feature.ts';
import { Connection } from './connection.ts';

/** The listening sockets. */
export class Network {
  host = '127.0.0.1';
  port = 0;
  private readonly sockets = new Set<Socket>();
  private server: Server | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  async listen(): Promise<void> {
    this.server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => this.accept(socket));
    await once(this.server.listen(this.port || this.engine.settings.port, this.host), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
  }

  /** Drops the connections and refuses new ones, until `listen` is called again. */
  async close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    if (this.server?.listening) await once(this.server.close(), 'close');
  }

  private accept(socket: Socket): void {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket));
    new Connection(this.engine, socket);
  }
}

export const network: Feature = {
  start: (engine) => engine.service(Network).listen(),
  stop: (engine) => engine.service(Network).close(),
};
