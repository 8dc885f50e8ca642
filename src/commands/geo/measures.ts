/** Points and lengths, as requests give them and as replies show them. */

import type { Args } from '../../engine/args.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import type { SortedSet } from '../../store/values/sorted-set.ts';
import { decode, isOnMap, type Point } from '../../structures/geohash.ts';
import { Slice, widen } from '../../util/bytes/slice.ts';
import { formatFixed } from '../../util/numbers/double.ts';
import { writeDecimal } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';

const METRES_PER_UNIT = { M: 1, KM: 1000, FT: 0.3048, MI: 1609.34 } as const;
const UNITS = ['M', 'KM', 'FT', 'MI'] as const;
const BAD_UNIT = new ReplyError('ERR unsupported unit provided. please use M, KM, FT, MI');
/** A distance has four decimals. */
const DISTANCE_SCALE = 10_000;
const POINT = 0x2e;
/** Scratch space. It holds no state of a server, so servers can share it. */
const TEXT = widen(Buffer.alloc(32));

export function readPoint(args: Args): Point {
  const point = { longitude: args.double(), latitude: args.double() };
  if (isOnMap(point)) return point;
  throw new ReplyError(
    `ERR invalid longitude,latitude pair ${formatFixed(point.longitude, 6)},${formatFixed(point.latitude, 6)}`,
  );
}

/** The metres in the unit that the next word names. */
export function readUnit(args: Args): number {
  return METRES_PER_UNIT[args.keyword(UNITS, BAD_UNIT)];
}

export function positionOf(zset: View<SortedSet> | undefined, member: Slice): Point | undefined {
  const hash = zset?.score(member);
  return hash === undefined ? undefined : decode(hash);
}

export function replyWithPoint(reply: Reply, { longitude, latitude }: Point): void {
  reply.array(2);
  reply.double(longitude);
  reply.double(latitude);
}

/** A string in both protocols. Redis scales the number up before it rounds, with ties going to even. */
export function replyWithDistance(reply: Reply, length: number): void {
  const scaled = length * DISTANCE_SCALE;
  const nearest = Math.round(scaled);
  const rounded = nearest - scaled === 0.5 ? nearest - (nearest % 2) : nearest;
  const whole = Math.floor(rounded / DISTANCE_SCALE);
  const point = writeDecimal(TEXT, 0, whole);
  // A leading 1 keeps the zeros after the point, and the point then takes its place.
  const end = writeDecimal(TEXT, point, rounded - whole * DISTANCE_SCALE + DISTANCE_SCALE);
  TEXT[point] = POINT;
  reply.bulk(new Slice(TEXT, 0, end));
}
