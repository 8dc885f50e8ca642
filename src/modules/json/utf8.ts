import type { Slice } from '../../util/bytes/slice.ts';

const HIGH_BITS = 0x80808080;

/** Most text is ASCII, which is checked four bytes at a time. Any other is valid if it survives decoding. */
export function isUtf8(text: Slice): boolean {
  const { buffer, end } = text;
  const { wide } = buffer;
  let bits = 0;
  let at = text.start;
  for (; at + 4 <= end; at += 4) bits |= wide.getInt32(at, true);
  for (; at < end; at++) bits |= buffer[at];
  return (bits & HIGH_BITS) === 0 || Buffer.from(text.view().toString()).equals(text.view());
}
