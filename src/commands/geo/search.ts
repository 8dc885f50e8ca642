/** Runs a search: finds the members in the area, sorts them, and returns or stores them. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { type Area, cover, distance, distanceWithin } from '../../structures/geo-search.ts';
import { decode, type Point } from '../../structures/geohash.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { PRECISE_TRIGONOMETRY } from '../../util/numbers/trigonometry.ts';
import { sortedWindow } from '../../util/partial-sort.ts';
import { replyWithDistance, replyWithPoint } from './measures.ts';
import { readSearch, type Search, type SearchForm } from './search-request.ts';

interface Match {
  readonly member: Slice;
  readonly hash: number;
  readonly metres: number;
}

/** `keeps` narrows the area, for a shape that is neither a circle nor a box. */
export function search(call: Call, args: Args, form: SearchForm, keeps?: (point: Point) => boolean): void {
  const zset = call.db.read(args.next(), SortedSet);
  const request = readSearch(args, form, zset);
  const found =
    zset === undefined ? [] : findMatches(zset, request.area, request.any ? request.count : Infinity, keeps);
  // The nearest few can be known only by sorting, so COUNT alone implies ASC.
  const order = request.order ?? (request.count !== Infinity && !request.any ? 'ASC' : undefined);
  const matches = order === undefined ? found : byDistance(found, order === 'ASC' ? 1 : -1, request.count);
  const event = form.centre === 'option' ? 'geosearchstore' : 'georadiusstore';
  if (request.destination === undefined) replyWithMatches(call.reply, matches, request);
  else storeMatches(call, request.destination, matches, request, event);
}

function byDistance(matches: readonly Match[], sign: number, count: number): Match[] {
  const keys = matches.map(({ metres }) => sign * metres);
  return sortedWindow(keys, 0, Math.min(count, keys.length)).map((index) => matches[index]);
}

function findMatches(zset: View<SortedSet>, area: Area, enough: number, keeps?: (point: Point) => boolean): Match[] {
  const matches: Match[] = [];
  for (const { first, end } of cover(area)) {
    if (matches.length >= enough) break;
    const cell = zset.locate({ min: { at: first, after: false }, max: { at: end, after: false } });
    zset.walk(cell, false, (member, hash) => {
      const point = decode(hash);
      const metres = distanceWithin(area, point);
      if (metres !== undefined && keeps?.(point) !== false) matches.push({ member, hash, metres });
      return matches.length < enough;
    });
  }
  return matches;
}

function replyWithMatches(reply: Reply, matches: readonly Match[], { details, unit }: Search): void {
  reply.array(matches.length);
  for (const { member, hash, metres } of matches) {
    if (details.length > 0) reply.array(1 + details.length);
    reply.bulk(member);
    if (details.includes('WITHDIST')) replyWithDistance(reply, metres / unit);
    if (details.includes('WITHHASH')) reply.integer(Math.trunc(hash));
    if (details.includes('WITHCOORD')) replyWithPoint(reply, decode(hash));
  }
}

function storeMatches(
  { db, reply, engine }: Call,
  key: Slice,
  matches: readonly Match[],
  request: Search,
  event: string,
): void {
  const { area, unit, storesDistances } = request;
  const result = new SortedSet(engine.store);
  result.reserve(matches.length);
  for (const { member, hash } of matches) {
    // A stored distance shows all of its digits, and not four decimals, so here the last bit is worth its cost.
    result.insert(member, storesDistances ? distance(area.centre, decode(hash), PRECISE_TRIGONOMETRY) / unit : hash);
  }
  db.put(key, result, event);
  reply.integer(matches.length);
}
