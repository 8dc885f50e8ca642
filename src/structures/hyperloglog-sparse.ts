/**
 * The sparse form of a HyperLogLog's registers. While few elements have been added nearly all registers are zero,
 * so they are run-length encoded, with the opcodes that Redis calls ZERO, XZERO and VAL:
 *
 *     00llllll             1 to 64 zeros
 *     01llllll llllllll    1 to 16384 zeros
 *     1vvvvvll             1 to 4 registers of one value, from 1 to 32
 *
 * Lengths and values are stored less one. The same registers can be cut into runs in many ways, and clients can GET
 * the bytes, so an edit here makes the same splits and merges as Redis's does.
 */
import { Slice } from '../util/bytes/slice.ts';

export const MAX_SPARSE_VALUE = 32;

const LONG_ZEROS = 0x40;
const VALUES = 0x80;
const MAX_SHORT_ZEROS = 64;
const MAX_VALUE_RUN = 4;
/** An edit leaves at most three runs in place of one, and only they and their two neighbours can have become joinable. */
const JOIN_STEPS = 5;

const SHORT_LENGTHS = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= VALUES ? valueRunLength(byte) : byte + 1));

export interface Run {
  readonly value: number;
  readonly length: number;
  /** The bytes that encode it. */
  readonly width: number;
}

/** Where a register is: its run, which starts at register `first` and at byte `at`, after the run at `previous`. */
export interface RunLocation extends Run {
  readonly first: number;
  readonly at: number;
  readonly previous: number;
}

export function forEachRun(
  { buffer, start, end }: Slice,
  visit: (value: number, length: number, width: number) => void,
): void {
  for (let at = start; at < end; at += widthOf(buffer[at])) {
    visit(valueIn(buffer[at]), lengthAt(buffer, at, end), widthOf(buffer[at]));
  }
}

/** Undefined if the runs end before the register, as only damaged ones do. */
export function locate({ buffer, start, end }: Slice, register: number): RunLocation | undefined {
  const { wide } = buffer;
  for (let at = start, previous = start, first = 0; at < end; ) {
    const covered = at + 4 < end ? lengthOfFour(wide.getInt32(at, true)) : 0;
    if (covered > 0 && first + covered <= register) {
      first += covered;
      previous = at + 3;
      at += 4;
      continue;
    }
    const byte = buffer[at];
    const width = widthOf(byte);
    // Zeros and values alternate too unevenly for the CPU to predict, so a table stands in for the branch.
    const length = width === 1 ? SHORT_LENGTHS[byte] : lengthAt(buffer, at, end);
    if (register < first + length) {
      return { value: valueIn(byte), length, width, first, at: at - start, previous: previous - start };
    }
    first += length;
    previous = at;
    at += width;
  }
  return undefined;
}

/** The bytes that replace a run when one of its registers takes another value. */
export function splitRun({ first, length, value }: RunLocation, register: number, newValue: number): number[] {
  const before = register - first;
  return [...encodeRun(value, before), ...encodeRun(newValue, 1), ...encodeRun(value, length - before - 1)];
}

export function encodeRun(value: number, length: number): number[] {
  if (length === 0) return [];
  if (value > 0) return [VALUES | ((value - 1) << 2) | (length - 1)];
  return length <= MAX_SHORT_ZEROS ? [length - 1] : [LONG_ZEROS | ((length - 1) >> 8), (length - 1) & 0xff];
}

/** Puts `pieces` in the place of a run, and returns the new extent. The buffer must have room after the runs. */
export function replaceRun(runs: Slice, location: RunLocation, pieces: readonly number[]): Slice {
  const { buffer, start } = runs;
  const at = start + location.at;
  buffer.copyWithin(at + pieces.length, at + location.width, runs.end);
  buffer.set(pieces, at);
  let end = runs.end + pieces.length - location.width;
  for (let step = 0, left = start + location.previous; step < JOIN_STEPS && left + 1 < end; step++) {
    if (canJoin(buffer[left], buffer[left + 1])) {
      buffer[left] += valueRunLength(buffer[left + 1]);
      buffer.copyWithin(left + 1, left + 2, end--);
    } else {
      left += widthOf(buffer[left]);
    }
  }
  return new Slice(buffer, start, end);
}

/** The registers that four runs of one byte each cover, summed at once (SWAR). Zero if a run of two bytes is among them. */
function lengthOfFour(word: number): number {
  if ((word & ~(word >> 1) & 0x40404040) !== 0) return 0;
  const valueBits = Math.imul((word >>> 7) & 0x01010101, 0x3c);
  return (Math.imul(word & 0x3f3f3f3f & ~valueBits, 0x01010101) >>> 24) + 4;
}

function canJoin(left: number, right: number): boolean {
  if (left < VALUES || valueIn(left) !== valueIn(right)) return false;
  return valueRunLength(left) + valueRunLength(right) <= MAX_VALUE_RUN;
}

function lengthAt(buffer: Buffer, at: number, end: number): number {
  const byte = buffer[at];
  if (byte >= VALUES) return valueRunLength(byte);
  if (byte < LONG_ZEROS) return byte + 1;
  // A string that a client wrote may stop in the middle of a run.
  return (byte - LONG_ZEROS) * 256 + (at + 1 < end ? buffer[at + 1] : 0) + 1;
}

function valueRunLength(byte: number): number {
  return (byte & 3) + 1;
}

function valueIn(byte: number): number {
  return byte >= VALUES ? ((byte - VALUES) >> 2) + 1 : 0;
}

function widthOf(byte: number): number {
  return (byte & (VALUES | LONG_ZEROS)) === LONG_ZEROS ? 2 : 1;
}
