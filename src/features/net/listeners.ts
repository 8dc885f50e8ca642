/** The addresses that the settings say to listen on, and how each is bound. */

import type { Config, Settings } from '../../config/config.ts';
import { chmodSync, lstatSync, rmSync } from '../../platform/fs.ts';
import { IS_LINUX, IS_WINDOWS } from '../../platform/host.ts';
import { connect, type ListenOptions, once, type Server } from '../../platform/sockets.ts';
import { codeOf, type SystemError } from '../../util/errors.ts';

export interface ListenAddress {
  readonly kind: 'tcp' | 'tls' | 'unix';
  /** An address, a host name or a socket's path. */
  readonly host: string;
  readonly port: number;
  /** Skipped if this machine does not have the address. */
  readonly isOptional: boolean;
}

const WILDCARDS = new Map([
  ['*', '0.0.0.0'],
  ['::*', '::'],
]);
const NO_SUCH_ADDRESS = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'];
const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'the address is already in use',
  EADDRNOTAVAIL: 'this machine has no such address',
  EACCES: 'permission denied',
  ENOTFOUND: 'no such host',
};
const NAMED_PIPE = /^\\\\[.?]\\pipe\\./i;
/** The system would silently cut a longer one short. */
const MAX_SOCKET_PATH_BYTES = IS_LINUX ? 107 : 103;

export function addressesOnPort(kind: 'tcp' | 'tls', port: number, { bind }: Settings): ListenAddress[] {
  return bind.map((word) => {
    const host = word.replace(/^-/, '');
    return { kind, host: WILDCARDS.get(host) ?? host, port, isOptional: host !== word };
  });
}

export function configuredAddresses(config: Config): ListenAddress[] {
  const { port, 'tls-port': tlsPort, unixsocket } = config.values;
  return [
    ...(port === 0 ? [] : addressesOnPort('tcp', port, config.values)),
    ...(tlsPort === 0 ? [] : addressesOnPort('tls', tlsPort, config.values)),
    ...(unixsocket === ''
      ? []
      : [{ kind: 'unix', host: config.userPath(unixsocket), port: 0, isOptional: false } as const]),
  ];
}

export function formatAddress(host: string | undefined, port: number | undefined): string {
  return host?.includes(':') ? `[${host}]:${port}` : `${host ?? '?'}:${port ?? 0}`;
}

export function nameOf({ kind, host, port }: ListenAddress): string {
  return kind === 'unix' ? host : formatAddress(host, port);
}

/** False if the address is optional and not there. A failure is one line for the user, with the system's `code`. */
export async function listenAt(server: Server, address: ListenAddress, settings: Settings): Promise<boolean> {
  const { host, port } = address;
  const backlog = settings['tcp-backlog'];
  try {
    if (address.kind === 'unix' && IS_WINDOWS) {
      if (!NAMED_PIPE.test(host)) throw new Error('on Windows, unixsocket names a pipe, such as \\\\.\\pipe\\redis');
      await listen(server, { path: host, backlog });
    } else if (address.kind === 'unix') {
      await clearSocketPath(host);
      await listen(server, { path: host, backlog });
      if (settings.unixsocketperm !== 0) chmodSync(host, settings.unixsocketperm);
    } else {
      // In a worker of Node's cluster module, a port that is not exclusive would be shared with the other workers.
      await listen(server, { host, port, backlog, ipv6Only: host === '::', exclusive: true });
    }
    return true;
  } catch (error) {
    const { code = '', message } = error as SystemError;
    server.close();
    if (address.isOptional && NO_SUCH_ADDRESS.includes(code)) return false;
    throw Object.assign(new Error(`Cannot listen on ${nameOf(address)}: ${CAUSES[code] ?? message}`), { code });
  }
}

function listen(server: Server, options: ListenOptions): Promise<void> {
  return new Promise((resolve, reject) => server.on('error', reject).listen(options, resolve));
}

/** Removes the socket that a killed server left behind. A live one, or any other file, stays and fails the start. */
async function clearSocketPath(path: string): Promise<void> {
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) throw new Error('the path is too long for a socket');
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return;
  const probe = connect(path);
  try {
    await once(probe, 'connect');
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') rmSync(path);
  } finally {
    probe.destroy();
  }
}
