/**
 * The sockets of clients that a test file never closed, as when a test fails before its last line. If they saw the
 * server close, ioredis would try for ever to reconnect, and node-redis would throw and take the runner down with it.
 */
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';

const CHANNEL = 'net.client.socket';

export class OpenSockets {
  private readonly sockets = new Set<Socket>();

  constructor() {
    subscribe(CHANNEL, this.add);
  }

  /** Closes those that are connected to `port`, without telling their clients. */
  abandon(port: number): void {
    unsubscribe(CHANNEL, this.add);
    for (const socket of this.sockets) if (socket.remotePort === port) socket.removeAllListeners().destroy();
    this.sockets.clear();
  }

  private readonly add = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    this.sockets.add(socket);
    socket.once('close', () => this.sockets.delete(socket));
  };
}
