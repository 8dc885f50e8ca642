/** The arguments of GEOSEARCH and of its forerunners, the GEORADIUS commands. */
import type { Args } from '../../engine/args.ts';
import type { View } from '../../store/value.ts';
import type { SortedSet } from '../../store/values/sorted-set.ts';
import type { Area } from '../../structures/geo-search.ts';
import type { Point } from '../../structures/geohash.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { positionOf, readPoint, readUnit } from './measures.ts';

export interface SearchForm {
  /** GEORADIUS starts with a point or a member, and a radius. GEOSEARCH gives centre and shape among its options. */
  readonly centre: 'point' | 'member' | 'option';
  /** Whether an option may name a key to store in. */
  readonly mayStore?: boolean;
  /** The key that GEOSEARCHSTORE names first. */
  readonly destination?: Slice;
}

const DETAILS = ['WITHDIST', 'WITHHASH', 'WITHCOORD'] as const;
const KEYWORDS = ['ANY', 'ASC', 'DESC', ...DETAILS] as const;

class Options {
  readonly details: (typeof DETAILS)[number][] = [];
  order: 'ASC' | 'DESC' | undefined = undefined;
  count = Infinity;
  /** Any `count` matches will do, so the search may stop early. */
  any = false;
  destination: Slice | undefined = undefined;
  storesDistances = false;
}

export interface Search extends Readonly<Options> {
  readonly area: Area;
  /** Metres in the unit of the request, which is that of the reply too. */
  readonly unit: number;
}

type Extent = Omit<Area, 'centre'> & { readonly unit: number };

const NO_SUCH_MEMBER = new ReplyError('ERR could not decode requested zset member');
const NEGATIVE_RADIUS = new ReplyError('ERR radius cannot be negative');
const NEGATIVE_SIDE = new ReplyError('ERR height or width cannot be negative');
const BAD_COUNT = new ReplyError('ERR COUNT must be > 0');
const ANY_WITHOUT_COUNT = new ReplyError('ERR the ANY argument requires COUNT argument');

/** A missing key matches nothing, so any centre and extent serve to go on checking the other arguments. */
const ANYWHERE: Point = { longitude: 0, latitude: 0 };
const NO_EXTENT: Extent = { shape: 'circle', halfWidth: 0, halfHeight: 0, radius: 0, unit: 1 };

export function readSearch(args: Args, form: SearchForm, zset: View<SortedSet> | undefined): Search {
  const options = new Options();
  options.destination = form.destination;
  const { centre, extent } = (form.centre === 'option' ? readFreeForm : readFixedForm)(args, form, zset, options);
  if (options.destination !== undefined && options.details.length > 0) {
    const culprit = form.centre === 'option' ? 'GEOSEARCHSTORE' : 'STORE option in GEORADIUS';
    throw new ReplyError(`ERR ${culprit} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
  }
  if (centre === undefined) throw exactlyOneOf('FROMMEMBER or FROMLONLAT', args);
  if (extent === undefined) throw exactlyOneOf('BYRADIUS and BYBOX', args);
  if (options.any && options.count === Infinity) throw ANY_WITHOUT_COUNT;
  const { shape, halfWidth, halfHeight, radius, unit } = extent;
  const { details, order, count, any, destination, storesDistances } = options;
  const area = { centre, shape, halfWidth, halfHeight, radius };
  return { details, order, count, any, destination, storesDistances, area, unit };
}

interface Region {
  centre?: Point;
  extent?: Extent;
}

function readFixedForm(args: Args, form: SearchForm, zset: View<SortedSet> | undefined, options: Options): Region {
  const centre = form.centre === 'point' ? readPoint(args) : readMember(args, zset);
  let extent = NO_EXTENT;
  if (form.centre === 'member' && zset === undefined) args.take(2);
  else extent = readCircle(args);
  while (!args.isDone) {
    const keyword = form.mayStore ? args.oneOf(['STORE', 'STOREDIST']) : undefined;
    if (keyword === undefined) {
      readOption(args, options);
    } else {
      options.destination = args.next();
      options.storesDistances = keyword === 'STOREDIST';
    }
  }
  return { centre, extent };
}

/** An option may be repeated, but not combined with its alternative. */
function readFreeForm(args: Args, form: SearchForm, zset: View<SortedSet> | undefined, options: Options): Region {
  const region: Region = {};
  const seen: string[] = [];
  const accept = (keyword: string, operands: number, alternative: string): boolean => {
    const isAccepted = !seen.includes(alternative) && args.accept(keyword, operands);
    if (isAccepted && !seen.includes(keyword)) seen.push(keyword);
    return isAccepted;
  };
  while (!args.isDone) {
    if (accept('FROMMEMBER', 1, 'FROMLONLAT')) region.centre = readMember(args, zset);
    else if (accept('FROMLONLAT', 2, 'FROMMEMBER')) region.centre = readPoint(args);
    else if (accept('BYRADIUS', 2, 'BYBOX')) region.extent = readCircle(args);
    else if (accept('BYBOX', 3, 'BYRADIUS')) region.extent = readBox(args);
    else if (form.destination !== undefined && args.accept('STOREDIST')) options.storesDistances = true;
    else readOption(args, options);
  }
  return region;
}

function readOption(args: Args, options: Options): void {
  if (args.accept('COUNT', 1)) {
    options.count = args.integer();
    if (options.count <= 0) throw BAD_COUNT;
    return;
  }
  const keyword = args.keyword(KEYWORDS);
  if (keyword === 'ANY') options.any = true;
  else if (keyword === 'ASC' || keyword === 'DESC') options.order = keyword;
  else if (!options.details.includes(keyword)) options.details.push(keyword);
}

function readMember(args: Args, zset: View<SortedSet> | undefined): Point {
  const member = args.next();
  const point = zset === undefined ? ANYWHERE : positionOf(zset, member);
  if (point === undefined) throw NO_SUCH_MEMBER;
  return point;
}

function readCircle(args: Args): Extent {
  const length = readLength(args, 'radius');
  if (length < 0) throw NEGATIVE_RADIUS;
  const unit = readUnit(args);
  const radius = length * unit;
  return { shape: 'circle', halfWidth: radius, halfHeight: radius, radius, unit };
}

function readBox(args: Args): Extent {
  const x = readLength(args, 'width') / 2;
  const y = readLength(args, 'height') / 2;
  if (x < 0 || y < 0) throw NEGATIVE_SIDE;
  const unit = readUnit(args);
  return { shape: 'box', halfWidth: x * unit, halfHeight: y * unit, radius: Math.sqrt(x * x + y * y) * unit, unit };
}

function readLength(args: Args, name: string): number {
  return args.double(new ReplyError(`ERR need numeric ${name}`));
}

function exactlyOneOf(choices: string, { argv }: Args): ReplyError {
  return new ReplyError(`ERR exactly one of ${choices} can be specified for ${argv[0]}`);
}
