/** GEOSEARCH's BYPOLYGON: a search of a circle around the polygon, which keeps only the points inside it. */
import { readPoint } from '../../../commands/geo/measures.ts';
import { search } from '../../../commands/geo/search.ts';
import { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { SortedSet } from '../../../store/values/sorted-set.ts';
import { distance } from '../../../structures/geo-search.ts';
import type { Point } from '../../../structures/geohash.ts';
import { Slice, type Word } from '../../../util/bytes/slice.ts';
import { formatDouble } from '../../../util/numbers/double.ts';
import { ReplyError, SYNTAX } from '../../../util/reply-error.ts';
import type { Patch } from '../patches.ts';

const BAD_COUNT = new ReplyError('ERR invalid number of vertices');
const TOO_FEW = new ReplyError('ERR GEOSEARCH BYPOLYGON must have at least 3 vertices');
const OTHER_REGIONS = /^(frommember|fromlonlat|byradius|bybox)$/i;
const MAX_LATITUDE = 85.05;
const RADIANS_PER_DEGREE = Math.PI / 180;
/** Within this many degrees of longitude from the centre, no point of a box is farther than one of its corners. */
const MAX_REACH = 90;
const TO_ANTIPODES = 20_100_000;

export const withPolygons: Patch = (spec) => ({
  ...spec,
  syntax: spec.syntax.replace(
    /<FROMMEMBER.*MI>>/,
    '<$& | BYPOLYGON num-vertices longitude latitude [longitude latitude ...]>',
  ),
  run(call, args) {
    const { argv, command } = call;
    const keyCount = command.name === 'geosearchstore' ? 2 : 1;
    const at = argv.findIndex((word, i) => i > keyCount && word.is('BYPOLYGON') && !argv[i - 1].is('FROMMEMBER'));
    if (at < 0) return spec.run(call, args);
    const clause = new Args(argv, at + 1);
    const vertices = readVertices(clause);
    const options = [...argv.slice(keyCount + 1, at), ...clause.rest()];
    if (options.some((word) => OTHER_REGIONS.test(word.toString()))) throw SYNTAX;
    const destination = keyCount === 2 ? argv[1] : undefined;
    const words = new Args([argv[0], argv[keyCount], ...circleAround(vertices), ...options], 1);
    search(call, words, { centre: 'option', ...(destination && { destination }) }, (point) =>
      isInside(vertices, point),
    );
    if (destination !== undefined) propagateResult(call, destination);
  },
});

function readVertices(args: Args): Point[] {
  const count = args.integer(BAD_COUNT);
  if (count < 3 || count * 2 > args.remaining) throw TOO_FEW;
  return Array.from({ length: count }, () => readPoint(args));
}

/** As the words of a search. Distances in the reply are from its centre. */
function circleAround(vertices: readonly Point[]): Slice[] {
  const centre = centroidOf(vertices);
  const [longitudes, latitudes] = (['longitude', 'latitude'] as const).map((axis) => {
    const sorted = vertices.map((vertex) => vertex[axis]).sort((a, b) => a - b);
    return [sorted[0], sorted[sorted.length - 1]];
  });
  const toCorners = longitudes.flatMap((longitude) =>
    latitudes.map((latitude) => distance(centre, { longitude, latitude })),
  );
  const isWide = longitudes.some((longitude) => Math.abs(longitude - centre.longitude) > MAX_REACH);
  const radius = isWide ? TO_ANTIPODES : Math.max(...toCorners) + 1;
  return ['FROMLONLAT', centre.longitude, centre.latitude, 'BYRADIUS', radius, 'M'].map((word) =>
    Slice.from(String(word)),
  );
}

/** The direction of the sum of the vertices, as vectors from the centre of the Earth. */
function centroidOf(vertices: readonly Point[]): Point {
  let [x, y, z] = [0, 0, 0];
  for (const vertex of vertices) {
    const [longitude, latitude] = [vertex.longitude * RADIANS_PER_DEGREE, vertex.latitude * RADIANS_PER_DEGREE];
    x += Math.cos(latitude) * Math.cos(longitude);
    y += Math.cos(latitude) * Math.sin(longitude);
    z += Math.sin(latitude);
  }
  const latitude = Math.atan2(z, Math.hypot(x, y)) / RADIANS_PER_DEGREE;
  return {
    longitude: Math.atan2(y, x) / RADIANS_PER_DEGREE,
    latitude: Math.max(-MAX_LATITUDE, Math.min(latitude, MAX_LATITUDE)),
  };
}

/** The even-odd rule: a ray from a point inside crosses the edges an odd number of times. */
function isInside(vertices: readonly Point[], { longitude, latitude }: Point): boolean {
  let crossings = 0;
  let from = vertices[vertices.length - 1];
  for (const to of vertices) {
    if (from.latitude > latitude !== to.latitude > latitude) {
      const along = (latitude - from.latitude) / (to.latitude - from.latitude);
      if (longitude < from.longitude + along * (to.longitude - from.longitude)) crossings++;
    }
    from = to;
  }
  return crossings % 2 === 1;
}

/** Redis has no BYPOLYGON, so the AOF gets the members that were stored. */
function propagateResult(call: Call, key: Slice): void {
  if (!call.engine.propagation.isActive) return;
  call.propagateAs('DEL', key);
  const zset = call.db.read(key, SortedSet, 'silent');
  const words: Word[] = ['ZADD', key];
  zset?.walk({ from: 0, to: zset.size }, false, (member, score) => words.push(formatDouble(score), member.copy()) > 0);
  if (zset !== undefined) call.propagateList(words);
}
