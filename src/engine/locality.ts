/** Some things are allowed only to clients on the server's own machine. */
import type { Client } from './client.ts';

/** Loopback, or a Unix socket, whose address is its path. */
const LOCAL_ADDRESS = /^(127\.\d+\.\d+\.\d+:|\[::1\]:|\/)/;

export function isLocal(client: Client): boolean {
  return client.origin !== 'network' || LOCAL_ADDRESS.test(client.transport.address);
}

/** Whether an `enable-...` option lets the client in. */
export function isOpenTo(client: Client, access: 'no' | 'yes' | 'local'): boolean {
  return access === 'yes' || (access === 'local' && isLocal(client));
}
