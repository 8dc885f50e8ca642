/** What the commands that work on a list's ends share. */
import type { Args } from '../../engine/args.ts';
import type { End } from '../../store/values/list.ts';

export const ENDS = ['LEFT', 'RIGHT'] as const;

export function endOf(args: Args): End {
  return args.keyword(ENDS);
}

export function pushEvent(end: End): string {
  return end === 'LEFT' ? 'lpush' : 'rpush';
}

export function popEvent(end: End): string {
  return end === 'LEFT' ? 'lpop' : 'rpop';
}
