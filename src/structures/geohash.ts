/**
 * How a position on the globe becomes one number, such that a sorted set can answer "what is near here?".
 *
 * Halve the map from west to east and from south to north, and note with two bits which quarter holds the point.
 * Halve that quarter again, and so on. After 26 rounds the *cell* is under a metre wide, and its 52 bits, the point's
 * *geohash*, just fit a double. Put another way, a geohash is the cell's column and row with their bits interleaved,
 * which is known as a Morton code, or Z-order curve:
 *
 *              column 0    1    2    3
 *     row 3        0101 0111 1101 1111        A cell's bits begin with those of each larger cell around it.
 *         2        0100 0110 1100 1110        So the points in any cell, of any size, are one unbroken
 *         1        0001 0011 1001 1011        range of hashes, and a skiplist finds a range in O(log n).
 *         0        0000 0010 1000 1010
 *
 * Points that are close may still lie on either side of a border, with hashes far apart. A search therefore reads a
 * cell together with its neighbours; geo-search.ts chooses which.
 *
 * Invariant: the arithmetic goes in the order that gives Redis's roundings, because clients see every digit.
 */

/** In degrees. */
export interface Point {
  readonly longitude: number;
  readonly latitude: number;
}

/** One cell of the grid that `depth` rounds of halving make. */
export interface Cell {
  readonly column: number;
  readonly row: number;
  readonly depth: number;
}

export interface Bounds {
  readonly west: number;
  readonly east: number;
  readonly south: number;
  readonly north: number;
}

/** The hashes from `first` up to, but not including, `end`. */
export interface HashRange {
  readonly first: number;
  readonly end: number;
}

export const MAX_DEPTH = 26;

const MAX_LONGITUDE = 180;
/** Where the square map of the Web Mercator projection ends. The poles are beyond it. */
const MAX_LATITUDE = 85.05112878;
const POLE = 90;

const WORD = 2 ** 32;
const BASE_32 = '0123456789bcdefghjkmnpqrstuvwxyz';
const CHARACTER_BITS = 5;
const FIRST_PLACE = 2 ** (2 * MAX_DEPTH - CHARACTER_BITS);
const WHOLE_CHARACTERS = 10;

export function isOnMap({ longitude, latitude }: Point): boolean {
  return Math.abs(longitude) <= MAX_LONGITUDE && Math.abs(latitude) <= MAX_LATITUDE;
}

export function encode(point: Point): number {
  return interleave(cellAt(point, MAX_DEPTH));
}

/** The middle of the hash's cell. ZADD can give a member any score, and one that is no hash still gets a position. */
export function decode(hash: number): Point {
  const whole = toUnsigned(hash);
  const high = Math.floor(whole / WORD) >>> 0;
  const low = whole >>> 0;
  return {
    longitude: middleOf((evenBits(high >>> 1) << 16) | evenBits(low >>> 1), MAX_LONGITUDE),
    latitude: middleOf((evenBits(high) << 16) | evenBits(low), MAX_LATITUDE),
  };
}

function middleOf(index: number, max: number): number {
  return Math.min((edgeOf(index, MAX_DEPTH, max) + edgeOf(index + 1, MAX_DEPTH, max)) / 2, max);
}

/** The degrees at which a column or a row starts. */
function edgeOf(index: number, depth: number, max: number): number {
  return -max + ((index >>> 0) / (1 << depth)) * (2 * max);
}

/** The usual written form, five bits to a character, whose map reaches the poles. Redis pads it with a zero. */
export function toText(point: Point): string {
  const hash = interleave(cellAt(point, MAX_DEPTH, POLE));
  const codes: number[] = [];
  for (let place = FIRST_PLACE; codes.length < WHOLE_CHARACTERS; place /= BASE_32.length) {
    codes.push(BASE_32.charCodeAt((hash / place) & (BASE_32.length - 1)));
  }
  return `${String.fromCharCode(...codes)}0`;
}

/** As in Redis, a point on the very east or north edge of the map gets a column or row one past the last. */
export function cellAt({ longitude, latitude }: Point, depth: number, maxLatitude: number = MAX_LATITUDE): Cell {
  const indexOf = (degrees: number, max: number): number => Math.floor(((degrees + max) / (2 * max)) * (1 << depth));
  return { column: indexOf(longitude, MAX_LONGITUDE), row: indexOf(latitude, maxLatitude), depth };
}

export function boundsOf({ column, row, depth }: Cell): Bounds {
  return {
    west: edgeOf(column, depth, MAX_LONGITUDE),
    east: edgeOf(column + 1, depth, MAX_LONGITUDE),
    south: edgeOf(row, depth, MAX_LATITUDE),
    north: edgeOf(row + 1, depth, MAX_LATITUDE),
  };
}

/** The cell so many steps to the east and to the north. A step off the map comes back on at its other side. */
export function neighbour({ column, row, depth }: Cell, east: number, north: number): Cell {
  const move = (index: number, steps: number): number => (steps === 0 ? index : (index + steps) & ((1 << depth) - 1));
  return { column: move(column, east), row: move(row, north), depth };
}

export function hashesIn(cell: Cell): HashRange {
  const prefix = interleave(cell);
  const side = 1 << (MAX_DEPTH - cell.depth);
  const count = side * side;
  return { first: prefix * count, end: (prefix + 1) * count };
}

/** JavaScript's bit operators stop at 32 bits, so the two halves of a hash are made separately. */
function interleave({ column, row }: Cell): number {
  const half = (shift: number): number => spread(column >>> shift) * 2 + spread(row >>> shift);
  return half(16) * WORD + half(0);
}

/** Opens a gap before each of the low 16 bits, `abcd` to `0a0b0c0d`, by moving halves, then quarters, and so on. */
function spread(value: number): number {
  let bits = value & 0xffff;
  bits = (bits | (bits << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

/** The reverse of `spread`. */
function evenBits(value: number): number {
  let bits = value & 0x55555555;
  bits = (bits | (bits >>> 1)) & 0x33333333;
  bits = (bits | (bits >>> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >>> 4)) & 0x00ff00ff;
  return (bits | (bits >>> 8)) & 0xffff;
}

/** The whole number whose 64 bits Redis on x86 makes of a double. The fraction goes, and a negative one wraps around. */
function toUnsigned(value: number): number {
  return value >= 2 ** 64 ? 0 : Math.max(Math.trunc(value), -(2 ** 63));
}
