import { addInt64 } from '../util/int64.ts';
import { ReplyError } from '../util/reply-error.ts';
import type { Slice } from '../util/slice.ts';
import { int64Of } from './args.ts';

/** The timeout of a blocking command that takes whole milliseconds. */
export function millisecondsTimeout(word: Slice, now: number): number {
  const timeout = int64Of(word, new ReplyError('ERR timeout is not an integer or out of range'));
  if (timeout < 0) throw new ReplyError('ERR timeout is negative');
  if (addInt64(timeout, now) === undefined) throw new ReplyError('ERR timeout is out of range');
  return Number(timeout);
}
