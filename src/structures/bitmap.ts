/**
 * A string seen as an array of bits. Bit 0 is the *highest* bit of the first byte, so a bitmap reads from left to
 * right, and beyond its end it is all zeros. Offsets pass 2^32, so they are divided rather than shifted.
 */
import type { Slice } from '../util/bytes/slice.ts';

export function byteOf(offset: number): number {
  return Math.floor(offset / 8);
}

export function bitAt(bytes: Slice, offset: number): number {
  return byteOf(offset) < bytes.length ? (bytes.at(byteOf(offset)) >> (7 - (offset & 7))) & 1 : 0;
}

export function flipBit({ buffer, start }: Slice, offset: number): void {
  buffer[start + byteOf(offset)] ^= 0x80 >> (offset & 7);
}

/** The ones in the half-open range. */
export function countBits(bytes: Slice, from: number, to: number): number {
  const words = viewOf(bytes);
  let count = 0;
  let offset = from;
  for (; offset < to && (offset & 7) !== 0; offset++) count += bitAt(bytes, offset);
  let at = byteOf(offset);
  for (const end = byteOf(to); at + 4 <= end; at += 4) count += popcount(words.getInt32(at, true));
  for (offset = Math.max(offset, at * 8); offset < to; offset++) count += bitAt(bytes, offset);
  return count;
}

/** The first offset in the half-open range that holds `bit`, or -1. */
export function findBit(bytes: Slice, bit: number, from: number, to: number): number {
  const words = viewOf(bytes);
  const wordWithout = bit - 1;
  const end = byteOf(to);
  for (let offset = from; offset < to; offset++) {
    if ((offset & 7) === 0) {
      let at = byteOf(offset);
      while (at + 4 <= end && words.getInt32(at, true) === wordWithout) at += 4;
      offset = at * 8;
    }
    if (offset < to && bitAt(bytes, offset) === bit) return offset;
  }
  return -1;
}

/** The unsigned number in `width` bits, the first being its highest. */
export function readField(bytes: Slice, offset: number, width: number): bigint {
  const last = byteOf(offset + width - 1);
  let covering = 0n;
  for (let at = byteOf(offset); at <= last; at++)
    covering = (covering << 8n) | BigInt(at < bytes.length ? bytes.at(at) : 0);
  return BigInt.asUintN(width, covering >> bitsAfter(offset, width));
}

/** Stores the low `width` bits of the value. The bytes must reach that far. */
export function writeField(bytes: Slice, offset: number, width: number, value: bigint): void {
  let flips = (readField(bytes, offset, width) ^ BigInt.asUintN(width, value)) << bitsAfter(offset, width);
  for (let at = bytes.start + byteOf(offset + width - 1); flips > 0n; at--, flips >>= 8n) {
    bytes.buffer[at] ^= Number(flips & 0xffn);
  }
}

/** Combines each bit of `target` with the source's, by a bitwise operator. */
export function combineInto(target: Slice, source: Slice, operator: (a: number, b: number) => number): void {
  const into = viewOf(target);
  const from = viewOf(source);
  const { length } = source;
  let at = 0;
  for (; at + 4 <= length; at += 4) into.setInt32(at, operator(into.getInt32(at, true), from.getInt32(at, true)), true);
  for (; at < length; at++) into.setUint8(at, operator(into.getUint8(at), from.getUint8(at)));
  // Against the zeros beyond the source, the operators in use either keep every bit or clear it.
  if (operator(-1, 0) === 0) target.sub(length).view().fill(0);
}

/** How many bits of its last byte a field leaves over. */
function bitsAfter(offset: number, width: number): bigint {
  return BigInt(-(offset + width) & 7);
}

/** SWAR: sums the bits in pairs, then in fours, and lets one multiplication add up the four bytes. */
function popcount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function viewOf({ buffer, start, length }: Slice): DataView {
  return new DataView(buffer.buffer, buffer.byteOffset + start, length);
}
