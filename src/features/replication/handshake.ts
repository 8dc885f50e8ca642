/** The replication handshake, from the replica's side: PING, AUTH, REPLCONF and PSYNC. */
import type { Settings } from '../../config/config.ts';
import type { Word } from '../../util/bytes/slice.ts';
import type { Position } from './history.ts';
import type { Wire } from './wire.ts';

/** A primary that answers PING so is alive, and only wants the password first. */
const WANTS_PASSWORD = /^(NOAUTH|NOPERM|ERR operation not permitted)/;

export type SyncAnswer =
  | { readonly kind: 'full'; readonly position: Position }
  | { readonly kind: 'partial'; readonly id: string | undefined }
  | { readonly kind: 'refused'; readonly text: string };

/** Logs in, and says where this server can be reached and what it understands. */
export async function handshake(wire: Wire, settings: Settings): Promise<void> {
  const { masteruser, masterauth, 'replica-announce-ip': host } = settings;
  const port =
    settings['replica-announce-port'] || (settings['tls-replication'] && settings['tls-port']) || settings.port;
  const pingError = await ask(wire, ['PING']);
  if (pingError !== undefined && !WANTS_PASSWORD.test(pingError)) throw new Error(`it answered PING with ${pingError}`);
  if (masterauth !== '') {
    const error = await ask(wire, masteruser === '' ? ['AUTH', masterauth] : ['AUTH', masteruser, masterauth]);
    if (error !== undefined) throw new Error(`Unable to AUTH to MASTER: ${error}`);
  }
  // A primary that does not know one of these can do without it.
  await ask(wire, ['REPLCONF', 'listening-port', port]);
  if (host !== '') await ask(wire, ['REPLCONF', 'ip-address', host]);
  await ask(wire, ['REPLCONF', 'capa', 'eof', 'capa', 'psync2']);
}

/**
 * Asks for a partial resync from this position, or for a full resync. The protocol names the first byte wanted, and
 * counts from one.
 */
export async function requestSync(wire: Wire, from: Position | undefined, isFailover: boolean): Promise<SyncAnswer> {
  wire.send(['PSYNC', from?.id ?? '?', from === undefined ? -1 : from.offset + 1, ...(isFailover ? ['FAILOVER'] : [])]);
  const text = await wire.line();
  const full = /^\+FULLRESYNC (\w{40}) (\d{1,15})$/.exec(text);
  if (full !== null) return { kind: 'full', position: { id: full[1], offset: Number(full[2]) } };
  const partial = /^\+CONTINUE(?: (\w{40}))?$/.exec(text);
  return partial === null ? { kind: 'refused', text } : { kind: 'partial', id: partial[1] };
}

/** Gives the error's text, or undefined if there was none. Every answer of the handshake is one line. */
async function ask(wire: Wire, words: readonly Word[]): Promise<string | undefined> {
  wire.send(words);
  const line = await wire.line();
  if (line.startsWith('-')) return line.slice(1);
  if (line.startsWith('+')) return undefined;
  throw new Error('it does not speak the Redis protocol');
}
