import type { Slice } from '../../util/bytes/slice.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { integerIn } from '../args.ts';

const BAD_SLOT = new ReplyError('ERR Invalid or out of range slot');

/** Which hash slots this server serves, for features that report by slot: all of them, unless it is in a cluster. */
export class OwnSlots {
  has: (slot: number) => boolean = () => true;
}

export function slotIn(word: Slice): number {
  return integerIn(word, 0, SLOT_COUNT - 1, BAD_SLOT);
}
