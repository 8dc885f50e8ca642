import type { Settings } from '../config/config.ts';
import { formatAddress } from '../features/net/listeners.ts';
import { toText } from '../util/bytes/slice.ts';

/** All that a client needs to connect and log in. */
export function urlOf(host: string, port: number, { requirepass }: Settings): string {
  const login = requirepass === '' ? '' : `default:${encodeURIComponent(toText(requirepass))}@`;
  return `redis://${login}${formatAddress(host, port)}`;
}
