/**
 * A cell is the eight bytes that stand for one element. The last byte is a tag.
 *
 *     empty      | 0  0  0  0  0  0  0 | 0          |
 *     inline     | up to seven bytes   | length + 1 |
 *     indirect   | handle    | length  | INDIRECT   |
 *
 * So a short element needs no allocation, and is read where it lies.
 */
import type { Arena } from '../../structures/arena.ts';
import { Slice, type WideBytes } from '../../util/bytes/slice.ts';
import { parseInt64At } from '../../util/numbers/int64.ts';

export const CELL_BYTES = 8;

const TAG = 7;
const EMPTY = 0;
const INDIRECT = 0xff;
const LENGTH = 4;
/** An element this long has an arena page of exactly its size, which then tells the length. */
const LENGTH_MASK = 0xffffff;

const LARGEST_INLINE_INTEGER = 9_999_999;
/** For four digits in a word. Adding six carries a byte that is above nine into its high nibble. */
const ZEROS = 0x30303030;
const ABOVE_NINE = 0x06060606;
const HIGH_NIBBLES = 0xf0f0f0f0 | 0;

export function isFilled(cells: WideBytes, at: number): boolean {
  return cells[at + TAG] !== EMPTY;
}

export function readCell(arena: Arena, cells: WideBytes, at: number): Slice | undefined {
  const tag = cells[at + TAG];
  if (tag === EMPTY) return undefined;
  if (tag !== INDIRECT) return new Slice(cells, at, at + tag - 1);
  const handle = cells.wide.getInt32(at, true);
  const length = cells.wide.getInt32(at + LENGTH, true) & LENGTH_MASK;
  const start = arena.offset(handle);
  return new Slice(arena.bytes(handle), start, start + (length === LENGTH_MASK ? arena.capacity(handle) : length));
}

/** Overwrites the cell, without freeing what it held. */
export function writeCell(arena: Arena, cells: WideBytes, at: number, element: Slice): void {
  const { length } = element;
  if (length <= TAG) {
    element.copyTo(cells, at);
    cells[at + TAG] = length + 1;
    return;
  }
  const handle = arena.allocate(length);
  element.copyTo(arena.bytes(handle), arena.offset(handle));
  cells.wide.setInt32(at, handle, true);
  cells.wide.setInt32(at + LENGTH, Math.min(length, LENGTH_MASK) | (INDIRECT << 24), true);
}

/** Says whether it held an element. */
export function clearCell(arena: Arena, cells: WideBytes, at: number): boolean {
  const tag = cells[at + TAG];
  if (tag === INDIRECT) arena.free(cells.wide.getInt32(at, true));
  cells[at + TAG] = EMPTY;
  return tag !== EMPTY;
}

/** What every AROP makes of a run of short integers. Seven digits fit 32 bits, and a chunk's sum of them a double. */
export type IntegerTotals = Readonly<Record<'SUM' | 'MIN' | 'MAX' | 'AND' | 'OR' | 'XOR', number>>;

/**
 * Undefined unless there are elements, and all are inline integers. In plain form, for each operation:
 *
 *     elements.map(parseInt64).reduce(operation);
 */
export function integerTotals(cells: WideBytes, start: number, end: number): IntegerTotals | undefined {
  const { wide } = cells;
  let sum = 0;
  let min = LARGEST_INLINE_INTEGER;
  let max = -LARGEST_INLINE_INTEGER;
  let and = -1;
  let or = 0;
  let xor = 0;
  for (let at = start; at < end; at += CELL_BYTES) {
    const high = wide.getInt32(at + LENGTH, true);
    const tag = high >>> 24;
    if (tag === EMPTY) continue;
    if (tag === INDIRECT) return undefined;
    let value = positiveInteger(wide.getInt32(at, true), high, tag - 1);
    if (value === 0) {
      const other = parseInt64At(cells, at, at + tag - 1);
      if (other === undefined) return undefined;
      value = Number(other) | 0;
    }
    sum += value;
    if (value < min) min = value;
    if (value > max) max = value;
    and &= value;
    or |= value;
    xor ^= value;
  }
  return min > max ? undefined : { SUM: sum, MIN: min, MAX: max, AND: and, OR: or, XOR: xor };
}

/** The number that the first `length` bytes of two words spell, or 0 if that is no positive integer. */
function positiveInteger(low: number, high: number, length: number): number {
  const first = low ^ ZEROS;
  if (length === 0 || (first & 0xff) === 0) return 0;
  // Shifting the digits to the end of their words drops the bytes after them, and puts zeros in front.
  const shift = (8 - length) << 3;
  const upper = length > 4 ? first << shift : 0;
  const lower = length > 4 ? ((high ^ ZEROS) << shift) | (first >>> (32 - shift)) : first << (shift - 32);
  if (((upper | (upper + ABOVE_NINE) | lower | (lower + ABOVE_NINE)) & HIGH_NIBBLES) !== 0) return 0;
  return (Math.imul(fourDigits(upper), 10_000) + fourDigits(lower)) | 0;
}

/** SWAR: joins the digits in pairs, and then the pairs. */
function fourDigits(word: number): number {
  const pairs = (Math.imul(word, 10) + (word >>> 8)) & 0x00ff00ff;
  return Math.imul(pairs, (100 << 16) | 1) >> 16;
}
