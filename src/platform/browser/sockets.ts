/** Every call that would open a socket throws. */
import type * as node from '../sockets.ts';
import { noSockets } from './missing.ts';

export const connect: typeof node.connect = noSockets;
export const connectTls: typeof node.connectTls = noSockets;
export const createServer: typeof node.createServer = noSockets;
export const createTlsServer: typeof node.createTlsServer = noSockets;
export const defaultCiphers: typeof node.defaultCiphers = noSockets;
export const once: typeof node.once = noSockets;
/** It is a function, so a class can extend it. */
export const Socket = noSockets as unknown as typeof node.Socket;

/** The version of an IP address, or 0. The URL parser rewrites or refuses an IPv4 address in any but the plain form. */
export function isIP(text: string): number {
  if (/^[\d.]+$/.test(text)) return URL.canParse(`http://${text}`) && new URL(`http://${text}`).host === text ? 4 : 0;
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`) ? 6 : 0;
}
