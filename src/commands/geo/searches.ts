/** The commands that find the members in an area. */
import { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command, type KeyUse } from '../../engine/command.ts';
import { keyAfter, keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { type Area, cover, distance, distanceWithin } from '../../structures/geo-search.ts';
import { decode } from '../../structures/geohash.ts';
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

export const geosearch = command({
  syntax:
    'GEOSEARCH key <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius <M | KM | FT | MI> | BYBOX width height <M | KM | FT | MI>> [ASC | DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]',
  summary: 'Returns the members in a circle or a box.',
  since: '6.2.0',
  arity: -7,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'option' }),
});

export const geosearchstore = command({
  syntax:
    'GEOSEARCHSTORE destination source <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius <M | KM | FT | MI> | BYBOX width height <M | KM | FT | MI>> [ASC | DESC] [COUNT count [ANY]] [STOREDIST]',
  summary: 'Stores the members in a circle or a box.',
  since: '6.2.0',
  arity: -8,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update'), keyAt(2, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'option', destination: args.next() }),
});

export const georadius = command({
  syntax:
    'GEORADIUS key longitude latitude radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC] [STORE key | STOREDIST key]',
  summary: 'Returns or stores the members near a point.',
  since: '3.2.0',
  arity: -6,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RO', 'access'), keyAfter('STORE', 6, 'OW', 'update'), keyAfter('STOREDIST', 6, 'OW', 'update')],
  findKeys: (argv) => radiusKeys(argv, 6),
  run: (call, args) => search(call, args, { centre: 'point', mayStore: true }),
});

export const georadiusRo = command({
  syntax:
    'GEORADIUS_RO key longitude latitude radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC]',
  summary: 'Returns the members near a point.',
  since: '3.2.10',
  arity: -6,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'point' }),
});

export const georadiusbymember = command({
  syntax:
    'GEORADIUSBYMEMBER key member radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC] [STORE key | STOREDIST key]',
  summary: 'Returns or stores the members near a member.',
  since: '3.2.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RO', 'access'), keyAfter('STORE', 5, 'OW', 'update'), keyAfter('STOREDIST', 5, 'OW', 'update')],
  findKeys: (argv) => radiusKeys(argv, 5),
  run: (call, args) => search(call, args, { centre: 'member', mayStore: true }),
});

export const georadiusbymemberRo = command({
  syntax:
    'GEORADIUSBYMEMBER_RO key member radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC]',
  summary: 'Returns the members near a member.',
  since: '3.2.10',
  arity: -5,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'member' }),
});

/** STORE may be repeated, and the last one wins. Key specs see only the first, which would let the last past ACL. */
function radiusKeys(argv: readonly Slice[], firstOption: number): KeyUse[] {
  const uses: KeyUse[] = [{ index: 1, flags: ['RO', 'access'] }];
  for (const args = new Args(argv, firstOption); !args.isDone; args.next()) {
    if (args.accept('STORE', 1) || args.accept('STOREDIST', 1))
      uses.push({ index: args.position, flags: ['OW', 'update'] });
  }
  return uses;
}

function search(call: Call, args: Args, form: SearchForm): void {
  const zset = call.db.read(args.next(), SortedSet);
  const request = readSearch(args, form, zset);
  const found = zset === undefined ? [] : findMatches(zset, request.area, request.any ? request.count : Infinity);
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

function findMatches(zset: View<SortedSet>, area: Area, enough: number): Match[] {
  const matches: Match[] = [];
  for (const { first, end } of cover(area)) {
    if (matches.length >= enough) break;
    const cell = zset.locate({ min: { at: first, after: false }, max: { at: end, after: false } });
    zset.walk(cell, false, (member, hash) => {
      const metres = distanceWithin(area, decode(hash));
      if (metres !== undefined) matches.push({ member, hash, metres });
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
