/** What the commands that work on a list's ends share. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type End, List } from '../../store/values/list.ts';
import { SYNTAX } from '../../util/reply-error.ts';
import type { Slice } from '../../util/slice.ts';

export const ENDS = ['LEFT', 'RIGHT'] as const;

export function endOf(args: Args): End {
  const end = args.oneOf(ENDS);
  if (end === undefined) throw SYNTAX;
  return end;
}

export function pushEvent(end: End): string {
  return end === 'LEFT' ? 'lpush' : 'rpush';
}

export function popEvent(end: End): string {
  return end === 'LEFT' ? 'lpop' : 'rpop';
}

export function waitForList(call: Call, keys: readonly Slice[], timeoutMs: number): void {
  call.block({ keys, type: List, timeoutMs, onTimeout: (reply) => reply.nullArray() });
}
