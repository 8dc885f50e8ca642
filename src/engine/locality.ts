/** Some things are allowed only to clients on the server's own machine. */
import type { Client } from './client.ts';

const LOOPBACK = /^(127\.\d+\.\d+\.\d+|\[::1\]):/;

/** The address of a client on a Unix socket, or on a named pipe of Windows, is the path. */
export function isPath(address: string): boolean {
  return /^[/\\]/.test(address);
}

export function isLocal(client: Client): boolean {
  return client.origin !== 'network' || LOOPBACK.test(client.transport.address) || isPath(client.transport.address);
}

/** Whether an `enable-...` option lets the client in. */
export function isOpenTo(client: Client, access: 'no' | 'yes' | 'local'): boolean {
  return access === 'yes' || (access === 'local' && isLocal(client));
}
