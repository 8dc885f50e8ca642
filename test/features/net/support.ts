import { once } from 'node:events';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { Network } from '../../../src/features/net/index.ts';
import { observedServer } from '../../support/observed-server.ts';
import { RawClient } from '../../support/raw-client.ts';

export const MB = 1024 * 1024;

/** A raw client on a socket that is still connecting. */
export async function clientOn(socket, event = 'connect') {
  onTestFinished(() => socket.destroy());
  await once(socket, event);
  return new RawClient(socket);
}

/** An observed server, and ways to reach it over the network. */
export async function networkedServer(directives?, commandLine?) {
  const server = await observedServer(directives, commandLine);
  const network = server.engine.service(Network);
  const dial = (options?) => clientOn(connect({ host: '127.0.0.1', port: network.port, noDelay: true, ...options }));
  return {
    ...server,
    network,
    dial,
    /** A client, and the server's side of it. */
    async pair() {
      const client = await dial();
      return [client, server.engine.clients.get(Number((await client.call('CLIENT', 'ID')).slice(1)))];
    },
    /** Moves the clock, and runs the periodic checks. */
    pass(milliseconds) {
      server.advance(milliseconds);
      server.engine.tick.emit();
    },
  };
}

/** Takes the socket away from the client's parser, and counts the bytes that come until it closes. */
export async function countRemainingBytes({ socket, closed }) {
  let count = 0;
  socket.removeAllListeners('data');
  socket.on('data', (text) => {
    count += text.length;
  });
  socket.resume();
  await closed;
  return count;
}
