/** The counts that the commands on several keys take. */
import type { Args } from '../../engine/args.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';

const BAD_KEY_COUNT = new ReplyError('ERR numkeys should be greater than 0');
const NEGATIVE_LIMIT = new ReplyError("ERR LIMIT can't be negative");

export function readKeyCount(args: Args): number {
  return args.integerIn(1, INT64_MAX, BAD_KEY_COUNT);
}

/** The `[LIMIT limit]` that ends SINTERCARD and ZINTERCARD, where zero means none. */
export function readCountingLimit(args: Args): number {
  let limit = 0;
  while (args.accept('LIMIT', 1)) limit = args.integerIn(0, INT64_MAX, NEGATIVE_LIMIT);
  args.end();
  return limit || Infinity;
}
