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

export const CELL_BYTES = 8;

const TAG = 7;
const EMPTY = 0;
const INDIRECT = 0xff;
const LENGTH = 4;
/** An element this long has an arena page of exactly its size, which then tells the length. */
const LENGTH_MASK = 0xffffff;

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
