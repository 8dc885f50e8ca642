/**
 * LZF, the compression of long strings in an RDB file. The output is a sequence of two kinds of item:
 *
 *     000LLLLL bytes                       L + 1 literal bytes
 *     LLLddddd [LLLLLLLL] dddddddd         repeat L + 2 bytes from d + 1 bytes back; an L of 7 adds the next byte
 *
 * The compressor remembers where it last saw each group of three bytes, and takes the first match that it finds.
 */
import type { Slice } from '../util/bytes/slice.ts';

const MAX_LITERALS = 32;
const MAX_DISTANCE = 1 << 13;
const MIN_MATCH = 3;
const LONG_MATCH = 7;
const MAX_MATCH = 2 + LONG_MATCH + 255;
const MAX_POSITION = 2 ** 30;
const HASH_BITS = 13;
/** After each 2^5 bytes without a match the search takes longer strides, so random data costs little. */
const STRIDE_SHIFT = 5;

/** No input expands by more than this: three bytes stand for the longest match. */
export const MAX_EXPANSION: number = MAX_MATCH / 3;

/** A match never takes more than it stands for and the header of the literals after it, so all literals is the worst. */
export function mostCompressedBytes(length: number): number {
  return literalBytes(length) + 1;
}

/**
 * Positions count on from one input to the next, so those of earlier inputs need no clearing. No input's output depends on
 * another, so servers can share these.
 */
const LAST_SEEN = new Int32Array(1 << HASH_BITS);
let bytesSeen = 1;

/** Writes at the start of `target` and returns the length, or undefined if that would be over `limit`. */
export function compress({ buffer, start, end }: Slice, target: Buffer, limit: number): number | undefined {
  if (bytesSeen + end > MAX_POSITION) {
    LAST_SEEN.fill(0);
    bytesSeen = 1;
  }
  const view = buffer.wide;
  const shift = (bytesSeen - start) | 0;
  bytesSeen += end - start;
  let out = 0;
  let literals = start;
  // A group is read as a word, so none is sought in the last three bytes.
  for (let at = start; at + 4 <= end; ) {
    const group = view.getInt32(at, true) << 8;
    const slot = Math.imul(group, 0x9e3779b1) >>> (32 - HASH_BITS);
    const earlier = (LAST_SEEN[slot] - shift) | 0;
    LAST_SEEN[slot] = at + shift;
    if (earlier < start || at - earlier > MAX_DISTANCE || view.getInt32(earlier, true) << 8 !== group) {
      at += 1 + ((at - literals) >> STRIDE_SHIFT);
      continue;
    }
    const length = matchLength(view, earlier, at, end);
    if (out + literalBytes(at - literals) + 3 > limit) return undefined;
    out = writeMatch(target, writeLiterals(target, out, buffer, literals, at), length, at - earlier);
    at += length;
    literals = at;
  }
  return out + literalBytes(end - literals) > limit ? undefined : writeLiterals(target, out, buffer, literals, end);
}

/** Of a known match, four bytes at a step. The lowest bit that differs tells which byte is the first to. */
function matchLength(view: DataView, earlier: number, at: number, end: number): number {
  const longest = Math.min(MAX_MATCH, end - at);
  let length = MIN_MATCH;
  for (; length + 4 <= longest; length += 4) {
    const difference = view.getInt32(earlier + length, true) ^ view.getInt32(at + length, true);
    if (difference !== 0) return length + ((31 - Math.clz32(difference & -difference)) >> 3);
  }
  while (length < longest && view.getUint8(earlier + length) === view.getUint8(at + length)) length++;
  return length;
}

function literalBytes(count: number): number {
  return count + ((count + MAX_LITERALS - 1) >>> 5);
}

function writeLiterals(target: Buffer, out: number, source: Buffer, start: number, end: number): number {
  for (let from = start; from < end; from += MAX_LITERALS) {
    const count = Math.min(MAX_LITERALS, end - from);
    target[out] = count - 1;
    for (let i = 0; i < count; i++) target[out + 1 + i] = source[from + i];
    out += count + 1;
  }
  return out;
}

function writeMatch(target: Buffer, out: number, length: number, distance: number): number {
  target[out++] = (Math.min(length - 2, LONG_MATCH) << 5) | ((distance - 1) >> 8);
  if (length - 2 >= LONG_MATCH) target[out++] = length - 2 - LONG_MATCH;
  target[out++] = (distance - 1) & 0xff;
  return out;
}

/** False unless the input is well formed and fills `target` exactly. */
export function decompress({ buffer, start, end }: Slice, target: Slice): boolean {
  const { buffer: output, start: first, end: limit } = target;
  const input = buffer.wide;
  const view = output.wide;
  let out = first;
  for (let at = start; at < end; ) {
    const control = input.getUint8(at++);
    if (control < MAX_LITERALS) {
      const count = control + 1;
      if (at + count > end || out + count > limit) return false;
      // Here and below, a whole word may be copied for the last byte, where there is room. Later items write over it.
      if (at + count + 3 > end || out + count + 3 > limit)
        for (let i = 0; i < count; i++) output[out + i] = buffer[at + i];
      else for (let i = 0; i < count; i += 4) view.setInt32(out + i, input.getInt32(at + i, true), true);
      at += count;
      out += count;
      continue;
    }
    const isLong = control >> 5 === LONG_MATCH;
    if (at + (isLong ? 2 : 1) > end) return false;
    const stop = out + 2 + (control >> 5) + (isLong ? input.getUint8(at++) : 0);
    let from = out - 1 - (((control & 0x1f) << 8) | input.getUint8(at++));
    if (from < first || stop > limit) return false;
    // A match may overlap what it produces, so a word at a time is right only from four bytes back.
    if (out - from >= 4 && stop + 3 <= limit) {
      for (; out < stop; out += 4, from += 4) view.setInt32(out, view.getInt32(from, true), true);
      out = stop;
    }
    while (out < stop) output[out++] = output[from++];
  }
  return out === limit;
}
