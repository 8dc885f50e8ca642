/** What the declarations of the array commands share. */
import type { Args } from '../../../engine/args.ts';
import type { CommandSpec } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import type { Reply } from '../../../protocol/reply.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { INT64_MAX } from '../../../util/numbers/int64.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { END, type Index, parseIndex, plus } from '../indexes.ts';

type Traits = Pick<CommandSpec, 'since' | 'flags' | 'keys'>;

export const READS: Traits = { since: '8.8.0', flags: ['readonly'], keys: [keyAt(1, 'RO', 'access')] };
export const READS_FAST: Traits = { ...READS, flags: ['readonly', 'fast'] };
export const WRITES: Traits = { since: '8.8.0', flags: ['write', 'denyoom', 'fast'], keys: [keyAt(1, 'RW', 'update')] };

export const BAD_INDEX = new ReplyError('ERR invalid array index');
const BAD_LIMIT = new ReplyError('ERR LIMIT must be positive');

export function indexIn(word: Slice): Index {
  const index = parseIndex(word);
  if (index === undefined || index === END) throw BAD_INDEX;
  return index;
}

/** Whether `count` elements from `start` on would pass the highest index. */
export function overflows(start: Index, count: number): boolean {
  return typeof start === 'bigint' && plus(start, count) > END;
}

/** RESP's integers are signed, so a higher index goes as a big number. */
export function replyIndex(reply: Reply, index: Index): void {
  if (typeof index === 'bigint' && index > INT64_MAX) reply.bigNumber(String(index));
  else reply.integer(index);
}

export function limitIn(args: Args): number {
  const limit = args.integer();
  if (limit <= 0) throw BAD_LIMIT;
  return limit;
}
