/**
 * All the registers of a HyperLogLog at once, for unions and counts. In plain form, a union is:
 *
 *     for (let i = 0; i < REGISTERS; i++) ranks[i] = Math.max(ranks[i], register(i));
 *
 * The dense form packs four registers in three bytes. Here those are spread over the four bytes of a word, and worked on
 * together (SWAR).
 */
import type { Slice } from '../util/bytes/slice.ts';

export const INDEX_BITS = 14;
export const REGISTERS = 1 << INDEX_BITS;
export const REGISTER_BITS = 6;
export const REGISTER_MASK = (1 << REGISTER_BITS) - 1;

const WORDS = REGISTERS / 4;
/** In each byte, a bit that no register reaches. */
const GUARDS = 0x40404040;

/** Scratch space, by the twelve bits of two registers. It holds no state of a server, so servers can share it. */
const PAIR_COUNTS = new Uint16Array(1 << (2 * REGISTER_BITS));

/** A byte for each register. */
export class Ranks {
  readonly bytes = new Uint8Array(REGISTERS);
  readonly words = new Int32Array(this.bytes.buffer);

  /** The first register from `from` on that is not zero, or REGISTERS. */
  nextInUse(from: number): number {
    const { bytes, words } = this;
    let at = from;
    while (at < REGISTERS && bytes[at] === 0) at = words[at >> 2] === 0 ? (at | 3) + 1 : at + 1;
    return at;
  }

  /** How many registers hold each rank. */
  histogram(): Uint32Array {
    const { words } = this;
    const counts = new Uint32Array(REGISTER_MASK + 1);
    let blanks = 0;
    for (let i = 0; i < WORDS; i++) {
      if (words[i] === 0) blanks++;
      else tally(counts, words[i]);
    }
    counts[0] += 4 * blanks;
    return counts;
  }
}

/** Raises each of `ranks` to the packed register. The byte before `packed` must exist, as a header's does. */
export function mergeDense(packed: Slice, { words }: Ranks): void {
  const view = packed.buffer.wide;
  for (let i = 0, at = packed.start - 1; i < WORDS; i++, at += 3) {
    words[i] = bytewiseMax(words[i], spread(view.getInt32(at, true) >>> 8));
  }
}

/** As `Ranks.histogram`, and with the same need as `mergeDense`. It counts pairs of registers, which halves the steps. */
export function denseHistogram(packed: Slice): Uint32Array {
  const view = packed.buffer.wide;
  const pairs = PAIR_COUNTS.fill(0);
  for (let at = packed.start - 1, end = at + 3 * WORDS; at < end; at += 3) {
    const bits = view.getInt32(at, true);
    pairs[(bits >> 8) & 0xfff]++;
    pairs[bits >>> 20]++;
  }
  const counts = new Uint32Array(REGISTER_MASK + 1);
  const twoAtOnce = new Int32Array(pairs.buffer);
  for (let i = 0; i < twoAtOnce.length; i++) {
    if (twoAtOnce[i] === 0) continue;
    for (let pair = 2 * i; pair < 2 * i + 2; pair++) {
      counts[pair & REGISTER_MASK] += pairs[pair];
      counts[pair >> REGISTER_BITS] += pairs[pair];
    }
  }
  return counts;
}

function tally(counts: Uint32Array, word: number): void {
  counts[word & REGISTER_MASK]++;
  counts[(word >> 8) & REGISTER_MASK]++;
  counts[(word >> 16) & REGISTER_MASK]++;
  counts[word >> 24]++;
}

export function packDense({ words }: Ranks, { buffer, start }: Slice): void {
  const view = buffer.wide;
  for (let i = 0, at = start; i < WORDS; i += 2, at += 6) {
    const second = gather(words[i + 1]);
    view.setInt32(at, gather(words[i]) | (second << 24), true);
    view.setUint16(at + 4, second >> 8, true);
  }
}

/** From 24 bits to two halves of 12, and from those to four bytes of 6. */
function spread(bits: number): number {
  const halves = (bits & 0xfff) | ((bits << 4) & 0x0fff0000);
  return (halves & 0x003f003f) | ((halves << 2) & 0x3f003f00);
}

/** The reverse of `spread`. */
function gather(word: number): number {
  const halves = (word & 0x003f003f) | ((word >> 2) & 0x0fc00fc0);
  return (halves & 0xfff) | ((halves >> 4) & 0xfff000);
}

/** A byte's guard survives the subtraction where `a` is no less than `b`. There, the difference is added to `b`. */
function bytewiseMax(a: number, b: number): number {
  const difference = ((a | GUARDS) - b) | 0;
  const survivors = difference & GUARDS;
  return (b + (difference & (survivors - (survivors >> REGISTER_BITS)))) | 0;
}
