import type { Reply } from '../../protocol/reply.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';

export const NOT_FOUND = new ReplyError('ERR not found');
export const FILTER_EXISTS = new ReplyError('ERR item exists');
export const FILTER_TOO_LARGE = new ReplyError('ERR Insufficient memory to create filter');
export const UNKNOWN_ARGUMENT = new ReplyError('Unknown argument received');

/** The reply of an INFO command: a map whose labels are simple strings. A number is an integer. */
export function writeFacts(reply: Reply, facts: Readonly<Record<string, Int64 | (() => void)>>): void {
  const labels = Object.keys(facts);
  reply.map(labels.length);
  for (const label of labels) {
    const fact = facts[label];
    reply.status(label);
    if (typeof fact === 'function') fact();
    else reply.integer(fact);
  }
}
