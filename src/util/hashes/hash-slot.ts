/**
 * Where a cluster keeps a key. The key's CRC-16 (the XMODEM variant) picks one of 16,384 *slots*, and slots are what
 * nodes own. If the key has a *hash tag*, some text between its first `{` and the next `}`, only the tag is hashed,
 * so `{user:1}:cart` and `{user:1}:name` always share a node.
 */
import type { Slice } from '../bytes/slice.ts';

export const SLOT_COUNT = 16384;

const OPEN = 0x7b;
const CLOSE = 0x7d;
const GLOB_SIGN = /[*?[\\]/;

export function slotOfKey(key: Slice): number {
  const open = indexOf(key, OPEN, 0);
  const close = indexOf(key, CLOSE, open);
  return hasTag(key, open, close) ? slotOfBytes(key, open + 1, close) : slotOfBytes(key, 0, key.length);
}

/** The slot of every key that matches a glob. There is one only if no wildcard precedes the end of the hashed part. */
export function slotOfPattern(pattern: Slice): number | undefined {
  const open = indexOf(pattern, OPEN, 0);
  const close = indexOf(pattern, CLOSE, open);
  const decisive = hasTag(pattern, open, close) ? pattern.sub(0, close) : pattern;
  return GLOB_SIGN.test(decisive.toString()) ? undefined : slotOfKey(pattern);
}

function hasTag(key: Slice, open: number, close: number): boolean {
  return close < key.length && close > open + 1;
}

/** The key's length if the byte is not there. */
function indexOf(key: Slice, byte: number, from: number): number {
  let index = from;
  while (index < key.length && key.at(index) !== byte) index++;
  return index;
}

/** The polynomial, x^16 + x^12 + x^5 + 1, has so few terms that three shifts take the place of a table. */
function slotOfBytes(key: Slice, start: number, end: number): number {
  let crc = 0;
  for (let i = start; i < end; i++) {
    let quotient = (crc >> 8) ^ key.at(i);
    quotient ^= quotient >> 4;
    crc = ((crc << 8) ^ (quotient << 12) ^ (quotient << 5) ^ quotient) & 0xffff;
  }
  return crc % SLOT_COUNT;
}
