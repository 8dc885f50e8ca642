/** The commands that store and read positions. A geo index is a sorted set whose scores are geohashes. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { distance } from '../../structures/geo-search.ts';
import { encode, type Point, toText } from '../../structures/geohash.ts';
import { SYNTAX } from '../../util/reply-error.ts';
import { AddOptions, addScores, countOf, type ScoredMember } from '../shared/add-scores.ts';
import { positionOf, readPoint, readUnit, replyWithDistance, replyWithPoint } from './measures.ts';

const ADD_KEYWORDS = ['NX', 'XX', 'CH'] as const;

export const geoadd = command({
  syntax: 'GEOADD key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]',
  summary: 'Adds members at positions on the globe, or moves them.',
  since: '3.2.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    const key = args.next();
    const options = new AddOptions(args, ADD_KEYWORDS);
    if (args.isDone || args.remaining % 3 !== 0 || (options.NX && options.XX)) throw SYNTAX;
    const optionsEnd = args.position;
    const entries: ScoredMember[] = [];
    while (!args.isDone) entries.push({ score: encode(readPoint(args)), member: args.next() });

    const outcome = addScores(call.db, key, entries, options);
    if (outcome.added + outcome.updated > 0 && call.engine.propagation.isActive) {
      const pairs = entries.flatMap(({ score, member }) => [BigInt(score), member]);
      call.propagateList(['zadd', ...call.argv.slice(1, optionsEnd), ...pairs]);
    }
    call.reply.integer(countOf(outcome, options));
  },
});

export const geopos = command({
  syntax: 'GEOPOS key [member [member ...]]',
  summary: 'Returns the longitudes and latitudes of members.',
  since: '3.2.0',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run(call, args) {
    const { reply } = call;
    replyForEachPosition(call, args, (point) =>
      point === undefined ? reply.nullArray() : replyWithPoint(reply, point),
    );
  },
});

export const geohash = command({
  syntax: 'GEOHASH key [member [member ...]]',
  summary: 'Returns the positions of members as standard geohash strings.',
  since: '3.2.0',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run(call, args) {
    replyForEachPosition(call, args, (point) => call.reply.bulk(point && toText(point)));
  },
});

export const geodist = command({
  syntax: 'GEODIST key member1 member2 [M | KM | FT | MI]',
  summary: 'Returns the distance between two members.',
  since: '3.2.0',
  arity: -4,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const [key, first, second] = args.take(3);
    if (args.remaining > 1) throw SYNTAX;
    const unit = args.isDone ? 1 : readUnit(args);
    const zset = db.read(key, SortedSet);
    const from = positionOf(zset, first);
    const to = positionOf(zset, second);
    if (from === undefined || to === undefined) reply.null();
    else replyWithDistance(reply, distance(from, to) / unit);
  },
});

function replyForEachPosition({ db, reply }: Call, args: Args, write: (point: Point | undefined) => void): void {
  const zset = db.read(args.next(), SortedSet);
  reply.array(args.remaining);
  while (!args.isDone) write(positionOf(zset, args.next()));
}
