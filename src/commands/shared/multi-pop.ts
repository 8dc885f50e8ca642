import type { Args } from '../../engine/args.ts';
import { INT64_MAX } from '../../util/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import type { Slice } from '../../util/slice.ts';

const BAD_KEY_COUNT = new ReplyError('ERR numkeys should be greater than 0');
const BAD_COUNT = new ReplyError('ERR count should be greater than 0');

export interface MultiPop<End extends string> {
  readonly keys: Slice[];
  readonly end: End;
  readonly count: number;
}

/** `numkeys key [key ...] <end> [COUNT count]`, as LMPOP and ZMPOP take it. Their blocking forms check the timeout after this. */
export function multiPopOf<const End extends string>(args: Args, ends: readonly End[]): MultiPop<End> {
  const keys = args.take(args.integerIn(1, INT64_MAX, BAD_KEY_COUNT));
  const end = args.oneOf(ends);
  if (end === undefined) throw SYNTAX;
  const count = args.accept('COUNT') ? args.integerIn(1, INT64_MAX, BAD_COUNT) : 1;
  args.end();
  return { keys, end, count };
}
