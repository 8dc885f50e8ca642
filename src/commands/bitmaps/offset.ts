import { integerOf } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { byteOf } from '../../structures/bitmap.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { maxStringLength } from '../shared/string-limit.ts';

const BAD_OFFSET = new ReplyError('ERR bit offset is not an integer or out of range');

/** The offset of a bit inside the longest string allowed. The word counts in steps of `unit` bits. */
export function bitOffsetOf(call: Call, word: Slice, unit = 1): number {
  const offset = integerOf(word, BAD_OFFSET) * unit;
  if (offset < 0 || byteOf(offset) >= maxStringLength(call)) throw BAD_OFFSET;
  return offset;
}
