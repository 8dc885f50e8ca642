/** What popping from lists and from sorted sets have in common. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Value, ValueType } from '../../store/value.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { readKeyCount } from './counts.ts';

const BAD_COUNT = new ReplyError('ERR count should be greater than 0');

export interface MultiPop<End extends string> {
  readonly keys: Slice[];
  readonly end: End;
  readonly count: number;
}

/** `numkeys key [key ...] <end> [COUNT count]`, as LMPOP and ZMPOP take it. Their blocking forms check the timeout after this. */
export function multiPopOf<const End extends string>(args: Args, ends: readonly End[]): MultiPop<End> {
  const keys = args.take(readKeyCount(args));
  const end = args.keyword(ends);
  const count = args.accept('COUNT') ? args.integerIn(1, INT64_MAX, BAD_COUNT) : 1;
  args.end();
  return { keys, end, count };
}

/** Waits until one of the keys holds a value of the type. */
export function waitToPop(call: Call, type: ValueType<Value>, keys: readonly Slice[], timeoutMs: number): void {
  call.block({ keys, type, timeoutMs, onTimeout: (reply) => reply.nullArray() });
}
