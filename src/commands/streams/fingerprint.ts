import { createHash } from 'node:crypto';
import type { Slice } from '../../util/slice.ts';

const LABEL_BYTES = 16;

/** The label that IDMPAUTO gives a message: a hash of its fields and values, whatever the order of the pairs. */
export function fingerprint(words: readonly Slice[]): string {
  const pairs: string[] = [];
  for (let i = 0; i < words.length; i += 2) {
    pairs.push(
      createHash('sha256')
        .update(`${words[i].length}:`)
        .update(words[i].view())
        .update(words[i + 1].view())
        .digest('hex'),
    );
  }
  return createHash('sha256').update(pairs.sort().join('')).digest().toString('latin1', 0, LABEL_BYTES);
}
