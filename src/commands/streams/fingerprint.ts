import { sha256 } from '../../platform/crypto.ts';
import { totalLength } from '../../structures/stream-log.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { writeDecimal } from '../../util/numbers/int64.ts';

const IID_BYTES = 16;
const COLON = 0x3a;
/** Each word is hashed after its length and a colon. */
const MAX_PREFIX_BYTES = 12;

/** The idempotent id (iid) that IDMPAUTO gives a message: a hash of its field-value pairs, in any order. */
export function fingerprint(words: readonly Slice[]): string {
  const fields: number[] = [];
  for (let index = 0; index < words.length; index += 2) fields.push(index);
  fields.sort((a, b) => words[a].compare(words[b]) || words[a + 1].compare(words[b + 1]));
  const { buffer: text, start } = Slice.allocate(totalLength(words) + words.length * MAX_PREFIX_BYTES);
  let at = start;
  for (let i = 0; i < words.length; i++) {
    const word = words[fields[i >> 1] + (i & 1)];
    at = writeDecimal(text, at, word.length);
    text[at++] = COLON;
    word.copyTo(text, at);
    at += word.length;
  }
  return sha256([text.subarray(start, at)]).toString('latin1', 0, IID_BYTES);
}
