/** For the commands that would otherwise say why they failed only in the server log, which a browser lacks. */
import { NO_FILES, NO_SOCKETS } from '../platform/browser/missing.ts';
import { IS_BROWSER } from '../platform/host.ts';
import { ReplyError } from './reply-error.ts';

export function requireFiles(): void {
  if (IS_BROWSER) throw new ReplyError(`ERR ${NO_FILES}`);
}

export function requireSockets(): void {
  if (IS_BROWSER) throw new ReplyError(`ERR ${NO_SOCKETS}`);
}
