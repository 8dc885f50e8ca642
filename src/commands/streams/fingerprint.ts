import { sha256 } from '../../platform/crypto.ts';
import type { Slice } from '../../util/bytes/slice.ts';

const IID_BYTES = 16;

/** The idempotent id (iid) that IDMPAUTO gives a message: a hash of its field-value pairs, in any order. */
export function fingerprint(words: readonly Slice[]): string {
  const pairs = Array.from({ length: words.length / 2 }, (_, index) => words.slice(index * 2, index * 2 + 2));
  pairs.sort((a, b) => a[0].compare(b[0]) || a[1].compare(b[1]));
  return sha256(pairs.flat().flatMap((word) => [`${word.length}:`, word.view()])).toString('latin1', 0, IID_BYTES);
}
