/** RedisBloom reads its options more loosely than Redis does, and programs have come to rely on that. */
import type { Args } from '../../engine/args.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';

/** The word after `keyword`, wherever that stands among the remaining words. Empty if the keyword is the last. */
export function operandOf({ argv, position }: Args, keyword: string): Slice | undefined {
  for (let i = position; i < argv.length; i++) if (argv[i].is(keyword)) return argv[i + 1] ?? EMPTY;
  return undefined;
}

export function mentions(args: Args, keyword: string): boolean {
  return operandOf(args, keyword) !== undefined;
}

/** In upper case. The INSERT commands tell their options apart by a letter or two. */
export function letterAt(word: Slice, index: number): string {
  return index < word.length ? String.fromCharCode(word.at(index) & ~0x20) : '';
}
