import type { Call } from '../../engine/call.ts';
import { ReplyError } from '../../util/reply-error.ts';

const TOO_LONG = new ReplyError('ERR string exceeds maximum allowed size (proto-max-bulk-len)');
/** The arena records a payload's length in a signed 32-bit word, and a reply must have room for its header. */
const LONGEST_STRING = 2 ** 31 - 2 ** 16;

/** How long a command may make a string. The setting does not limit commands from a primary or the AOF. */
export function maxStringLength({ client, engine }: Call): number {
  if (client.isReplaying) return LONGEST_STRING;
  return Math.min(engine.store.settings['proto-max-bulk-len'], LONGEST_STRING);
}

export function checkStringLength(call: Call, length: number): void {
  if (length > maxStringLength(call)) throw TOO_LONG;
}
