/** All connections: admission (`maxclients`, protected mode), idle timeouts and client eviction. */

import type { Engine } from '../../engine/engine.ts';
import { isLocal } from '../../engine/locality.ts';
import { Authentication } from '../../engine/ports/authentication.ts';
import type { Socket } from '../../platform/sockets.ts';
import { Connection } from './connection.ts';

const TOO_MANY = '-ERR max number of clients reached\r\n';
const DENIED =
  'DENIED Redis is running in protected mode because protected mode is enabled and no password is set for the ' +
  'default user. Only clients on the same machine are accepted. To let others in, set a password with ' +
  "'requirepass', or, if no stranger can reach this port, start the server with '--protected-mode no'.";
/** Under a lower cap, nobody could connect to raise it. */
const MIN_CLIENTS_MEMORY = 128 * 1024;

export class Connections {
  private readonly open = new Set<Connection>();
  evicted = 0;

  constructor(private readonly engine: Engine) {
    engine.clientClosed.on(({ transport }) => this.open.delete(transport as Connection));
    engine.tick.on(() => this.review());
    engine.config.onChange(['client-output-buffer-limit'], () => {
      for (const connection of this.open) connection.outbox.applyLimit();
    });
    engine.statsReset.on(() => {
      this.evicted = 0;
    });
  }

  /** `path` is that of the Unix socket, if the client came through it. */
  admit(socket: Socket, path?: string): void {
    const { engine } = this;
    socket.on('error', () => socket.destroy());
    if (engine.isStopped) {
      socket.destroy();
    } else if (this.open.size >= engine.settings.maxclients) {
      this.refuse(socket);
    } else {
      this.welcome(new Connection(engine, socket, path));
    }
  }

  /** Tells a client that there is no room for it. */
  refuse(socket: Socket): void {
    this.engine.stats.rejectedConnections++;
    socket.on('error', () => socket.destroy());
    socket.resume().write(TOO_MANY);
    socket.destroySoon();
  }

  closeAll(): void {
    for (const { client } of this.open) this.engine.closeClient(client);
  }

  private welcome(connection: Connection): void {
    const { engine } = this;
    const { client } = connection;
    if (client.state !== 'closed') this.open.add(connection);
    const { users } = engine.service(Authentication);
    if (engine.settings['protected-mode'] && users.isDefaultOpen && !isLocal(client)) {
      engine.stats.rejectedConnections++;
      client.reply.error(DENIED);
      engine.closeAfterReply(client);
    } else {
      engine.stats.connections++;
      users.authenticateByCertificate(client);
      engine.log.verbose(`Accepted ${connection.address}`);
    }
  }

  private review(): void {
    const now = this.engine.clock.now();
    for (const connection of this.open) connection.review(now);
    this.evict();
  }

  /** `maxmemory-clients`: the largest go first, until the rest fit. */
  private evict(): void {
    const { engine } = this;
    const setting = engine.settings['maxmemory-clients'];
    const cap = setting < 0 ? (engine.settings.maxmemory * -setting) / 100 : setting;
    if (cap === 0) return;
    const candidates = [...this.open].filter(
      ({ client }) => client.isEvictable && (client.kind === 'normal' || client.kind === 'pubsub'),
    );
    let excess = candidates.reduce((sum, each) => sum + each.client.memoryUsage, 0) - Math.max(cap, MIN_CLIENTS_MEMORY);
    if (excess <= 0) return;
    for (const connection of candidates.sort((a, b) => b.client.memoryUsage - a.client.memoryUsage)) {
      if (excess <= 0) return;
      excess -= connection.client.memoryUsage;
      this.evicted++;
      connection.drop('the clients together take more than maxmemory-clients');
    }
  }
}
