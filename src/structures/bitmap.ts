/**
 * A string seen as an array of bits. Bit 0 is the *highest* bit of the first byte, so a bitmap reads from left to
 * right, and beyond its end it is all zeros. Offsets pass 2^32, so they are divided rather than shifted.
 */
import type { Slice } from '../util/bytes/slice.ts';

const ROUND_BYTES = 32;
const CHUNK_BYTES = 8192;
/** A chunk without a 0, and one without a 1. */
const WITHOUT: readonly Buffer[] = [Buffer.alloc(CHUNK_BYTES, 0xff), Buffer.alloc(CHUNK_BYTES, 0)];

export function byteOf(offset: number): number {
  return Math.floor(offset / 8);
}

export function bitAt(bytes: Slice, offset: number): number {
  return (byteAt(bytes, byteOf(offset)) >> (7 - (offset & 7))) & 1;
}

export function flipBit({ buffer, start }: Slice, offset: number): void {
  buffer[start + byteOf(offset)] ^= 0x80 >> (offset & 7);
}

/**
 * The ones in the half-open range. In plain form:
 *
 *     for (let offset = from; offset < to; offset++) count += bitAt(bytes, offset);
 */
export function countBits(bytes: Slice, from: number, to: number): number {
  const words = bytes.buffer.wide;
  const { start } = bytes;
  let count = 0;
  let offset = from;
  for (; offset < to && (offset & 7) !== 0; offset++) count += bitAt(bytes, offset);
  let at = start + byteOf(offset);
  const end = start + byteOf(to);
  for (let length = chunkLength(at, end); length > 0; at += length, length = chunkLength(at, end)) {
    count += countInChunk(words, at, at + length);
  }
  for (; at < end; at++) count += popcount(words.getUint8(at));
  for (offset = Math.max(offset, (at - start) * 8); offset < to; offset++) count += bitAt(bytes, offset);
  return count;
}

/** Whole rounds of `countInChunk`, and few enough that its count stays a small integer. */
function chunkLength(at: number, end: number): number {
  return Math.min(end - at, CHUNK_BYTES) & -ROUND_BYTES;
}

/**
 * The Harley-Seal method. It keeps 32 counters, one for each bit position, and `ones`, `twos` and `fours` each hold one
 * binary digit of them all. Words go in through carry-save adders, and only the eights that overflow need a `popcount`.
 */
function countInChunk(words: DataView, from: number, to: number): number {
  let ones = 0;
  let twos = 0;
  let fours = 0;
  let eights = 0;
  for (let at = from | 0; at < to; at = (at + ROUND_BYTES) | 0) {
    const a = words.getInt32(at, true);
    const b = words.getInt32(at + 4, true);
    const c = words.getInt32(at + 8, true);
    const d = words.getInt32(at + 12, true);
    const twosA = carry(ones, a, b);
    const twosB = carry(ones ^ a ^ b, c, d);
    const foursA = carry(twos, twosA, twosB);
    ones = ones ^ a ^ b ^ c ^ d;
    twos = twos ^ twosA ^ twosB;
    const e = words.getInt32(at + 16, true);
    const f = words.getInt32(at + 20, true);
    const g = words.getInt32(at + 24, true);
    const h = words.getInt32(at + 28, true);
    const twosC = carry(ones, e, f);
    const twosD = carry(ones ^ e ^ f, g, h);
    const foursB = carry(twos, twosC, twosD);
    ones = ones ^ e ^ f ^ g ^ h;
    twos = twos ^ twosC ^ twosD;
    eights = (eights + popcount(carry(fours, foursA, foursB))) | 0;
    fours = fours ^ foursA ^ foursB;
  }
  return 8 * eights + 4 * popcount(fours) + 2 * popcount(twos) + popcount(ones);
}

/** The bits that are set in at least two of the three. */
function carry(a: number, b: number, c: number): number {
  return (a & b) | ((a ^ b) & c);
}

/**
 * The first offset in the half-open range that holds `bit`, or -1. In plain form:
 *
 *     for (let offset = from; offset < to; offset++) if (bitAt(bytes, offset) === bit) return offset;
 */
export function findBit(bytes: Slice, bit: number, from: number, to: number): number {
  const { start } = bytes;
  for (let offset = from; offset < to; offset++) {
    if ((offset & 7) === 0) offset = (skipWithout(bytes, bit, start + byteOf(offset), start + byteOf(to)) - start) * 8;
    if (offset < to && bitAt(bytes, offset) === bit) return offset;
  }
  return -1;
}

/** Where in the buffer the first byte that has the bit is. Long stretches are left to Node's `memcmp`. */
function skipWithout(bytes: Slice, bit: number, from: number, end: number): number {
  const { buffer } = bytes;
  const words = bytes.buffer.wide;
  const blank = WITHOUT[bit];
  let at = from;
  while (at + CHUNK_BYTES <= end && blank.compare(buffer, at, at + CHUNK_BYTES) === 0) at += CHUNK_BYTES;
  while (at + 4 <= end && words.getInt32(at, true) === bit - 1) at += 4;
  while (at < end && buffer[at] === blank[0]) at++;
  return at;
}

/** The unsigned number in `width` bits, the first being its highest. */
export function readField(bytes: Slice, offset: number, width: number): bigint {
  if (width <= 32) return BigInt(readNarrow(bytes, offset, width));
  return (BigInt(readNarrow(bytes, offset, width - 32)) << 32n) | BigInt(readNarrow(bytes, offset + width - 32, 32));
}

/** At most 32 bits, which lie in five bytes. */
function readNarrow(bytes: Slice, offset: number, width: number): number {
  const first = byteOf(offset);
  const skipped = offset & 7;
  let word = 0;
  for (let i = 0; i < 4; i++) word = (word << 8) | byteAt(bytes, first + i);
  return ((word << skipped) | (byteAt(bytes, first + 4) >> (8 - skipped))) >>> (32 - width);
}

function byteAt(bytes: Slice, index: number): number {
  return index < bytes.length ? bytes.at(index) : 0;
}

/** Stores the low `width` bits of the value. The bytes must reach that far. */
export function writeField(bytes: Slice, offset: number, width: number, value: bigint): void {
  const low = Math.min(width, 32);
  writeNarrow(bytes, offset + width - low, low, Number(BigInt.asUintN(32, value)));
  if (width > low) writeNarrow(bytes, offset, width - low, Number(BigInt.asUintN(32, value >> 32n)));
}

function writeNarrow(bytes: Slice, offset: number, width: number, value: number): void {
  const flips = (readNarrow(bytes, offset, width) ^ value) << (32 - width);
  const at = bytes.start + byteOf(offset);
  const skipped = offset & 7;
  for (let i = 0; i * 8 < skipped + width; i++) {
    bytes.buffer[at + i] ^= i < 4 ? flips >>> (skipped + 24 - i * 8) : flips << (8 - skipped);
  }
}

/** SWAR: sums the bits in pairs, then in fours, and lets one multiplication add up the four bytes. */
function popcount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
