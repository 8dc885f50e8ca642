/**
 * Distances on the globe, taken as a sphere, and the plan of a search: which geohash cells to read for an area.
 *
 * The plan picks cells so large that the centre's cell and its eight neighbours cover the area, and then drops the
 * neighbours that the area does not reach. Each point found in the rest is tested against the area itself.
 *
 * An unsorted search answers cell by cell, so the size of the cells and their order are the same as Redis's.
 */
import { FAST_TRIGONOMETRY, type Trigonometry } from '../util/numbers/trigonometry.ts';
import {
  type Bounds,
  boundsOf,
  type Cell,
  cellAt,
  type HashRange,
  hashesIn,
  MAX_DEPTH,
  neighbour,
  type Point,
} from './geohash.ts';

/** A circle, or a box whose sides follow the parallels and meridians. All lengths are in metres. */
export interface Area {
  readonly centre: Point;
  readonly shape: 'circle' | 'box';
  readonly halfWidth: number;
  readonly halfHeight: number;
  /** From the centre to the farthest point. */
  readonly radius: number;
}

const EARTH_RADIUS = 6372797.560856;
const HALF_EQUATOR = 20037726.37;
const RADIANS_PER_DEGREE = Math.PI / 180;
/** Cells narrow toward the poles, so past each of these latitudes a search takes them one size larger. */
const NARROW_LATITUDES: readonly number[] = [66, 80];

/** Steps to the east and to the north: the centre, the four sides, the four corners. */
const NEIGHBOURHOOD: readonly (readonly [east: number, north: number])[] = [
  [0, 0],
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];

/** Along the great circle, by the haversine formula. */
export function distance(from: Point, to: Point, { sin, cos, asin }: Trigonometry = FAST_TRIGONOMETRY): number {
  const across = sin((radians(to.longitude) - radians(from.longitude)) / 2);
  if (across === 0) return meridianDistance(from, to);
  const along = sin((radians(to.latitude) - radians(from.latitude)) / 2);
  const haversine = along * along + cos(radians(from.latitude)) * cos(radians(to.latitude)) * across * across;
  // Between antipodes, rounding can take it just past 1.
  return 2 * EARTH_RADIUS * asin(Math.min(Math.sqrt(haversine), 1));
}

/** The point's distance from the centre, or undefined if it lies outside the area. */
export function distanceWithin(area: Area, point: Point): number | undefined {
  const { centre } = area;
  if (area.shape === 'circle') {
    // No way is shorter than that along the meridian, which takes no trigonometry. The margin is for rounding.
    if (meridianDistance(point, centre) > area.radius * 1.000001 + 1) return undefined;
    const metres = distance(centre, point);
    return metres <= area.radius ? metres : undefined;
  }
  if (meridianDistance(point, centre) > area.halfHeight) return undefined;
  if (distance(point, { longitude: centre.longitude, latitude: point.latitude }) > area.halfWidth) return undefined;
  return distance(centre, point);
}

/** At most nine ranges of hashes, no two alike, in which to look for the area's points. */
export function cover(area: Area): HashRange[] {
  const needed = boundsAround(area);
  const centre = centreCell(area, needed);
  const own = boundsOf(centre);
  // On the coarsest grid, the neighbours on opposite sides are one cell.
  const isOutOfReach = (east: number, north: number): boolean =>
    centre.depth > 1 &&
    ((east > 0 && own.east > needed.east) ||
      (east < 0 && own.west < needed.west) ||
      (north > 0 && own.north > needed.north) ||
      (north < 0 && own.south < needed.south));
  const ranges: HashRange[] = [];
  for (const { 0: east, 1: north } of NEIGHBOURHOOD) {
    if (isOutOfReach(east, north)) continue;
    const range = hashesIn(neighbour(centre, east, north));
    if (!ranges.some(({ first }) => first === range.first)) ranges.push(range);
  }
  return ranges;
}

function centreCell({ centre, radius }: Area, needed: Bounds): Cell {
  const cell = cellAt(centre, estimateDepth(radius, centre.latitude));
  const fallsShort =
    boundsOf(neighbour(cell, 0, 1)).north < needed.north ||
    boundsOf(neighbour(cell, 0, -1)).south > needed.south ||
    boundsOf(neighbour(cell, 1, 0)).east < needed.east ||
    boundsOf(neighbour(cell, -1, 0)).west > needed.west;
  return fallsShort && cell.depth > 1 ? cellAt(centre, cell.depth - 1) : cell;
}

/** The depth at which a cell is from two to four times as wide as the radius. */
function estimateDepth(radius: number, latitude: number): number {
  if (radius === 0) return MAX_DEPTH;
  let depth = -1;
  for (let reach = radius; reach < HALF_EQUATOR; reach *= 2) depth++;
  for (const limit of NARROW_LATITUDES) if (Math.abs(latitude) > limit) depth--;
  return Math.min(Math.max(depth, 1), MAX_DEPTH);
}

/** A metre is more degrees of longitude on the side nearer the pole, so that side sets the width. */
function boundsAround({ centre: { longitude, latitude }, halfWidth, halfHeight }: Area): Bounds {
  const height = degrees(halfHeight / EARTH_RADIUS);
  const poleward = latitude < 0 ? latitude - height : latitude + height;
  const width = degrees(halfWidth / EARTH_RADIUS / Math.cos(radians(poleward)));
  return { west: longitude - width, east: longitude + width, south: latitude - height, north: latitude + height };
}

function meridianDistance(from: Point, to: Point): number {
  return EARTH_RADIUS * Math.abs(radians(to.latitude) - radians(from.latitude));
}

function radians(angle: number): number {
  return angle * RADIANS_PER_DEGREE;
}

function degrees(angle: number): number {
  return angle / RADIANS_PER_DEGREE;
}
