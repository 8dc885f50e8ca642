/** TCP, Unix and TLS sockets, under Node's names. */
import type { Socket } from 'node:net';
import type { ConnectionOptions, Server, TlsOptions } from 'node:tls';
import { loadBuiltin } from './builtins.ts';

export { once } from 'node:events';
export type { AddressInfo, ListenOptions, OnReadOpts, Server, SocketConstructorOpts } from 'node:net';
export { connect, createServer, isIP, Socket } from 'node:net';
export type { SecureContextOptions, Server as TlsServer, TLSSocket } from 'node:tls';

export function connectTls(options: ConnectionOptions): Socket {
  return loadBuiltin('node:tls').connect(options);
}

export function createTlsServer(options: TlsOptions): Server {
  return loadBuiltin('node:tls').createServer(options);
}

export function defaultCiphers(): string[] {
  return loadBuiltin('node:tls').DEFAULT_CIPHERS.split(':');
}
