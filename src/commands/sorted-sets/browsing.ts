/** The commands that scan or sample a sorted set without regard to its order. */
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { View } from '../../store/value.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import { doubleBytes, formatDouble } from '../../util/numbers/double.ts';
import { formatMagnitude } from '../../util/numbers/printf.ts';
import { type Population, readSampleRequest, replyWithSample } from '../shared/sampling.ts';
import { cursorOf, replyEmptyScan, replyScan, scanOptions } from '../shared/scan.ts';
import { replyWithScore } from './replies.ts';

export const zrandmember = command({
  syntax: 'ZRANDMEMBER key [count [WITHSCORES]]',
  summary: 'Returns members picked at random.',
  since: '6.2.0',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    const request = readSampleRequest(args, 'WITHSCORES');
    const zset = call.db.read(key, SortedSet);
    replyWithSample(call, zset && populationOf(zset), request, replyWithScore);
  },
});

export const zscan = command({
  syntax: 'ZSCAN key cursor [MATCH pattern] [COUNT count]',
  summary: 'Goes through the members and their scores, a page at a time.',
  since: '2.8.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const key = args.next();
    const start = cursorOf(args.next());
    const zset = db.read(key, SortedSet);
    if (zset === undefined) return replyEmptyScan(reply);
    const format = zset.encoding === 'listpack' ? doubleBytes : withAllDigits;
    replyScan(
      reply,
      start,
      scanOptions(args),
      (cursor, offer) => zset.scan(cursor, offer),
      (output, score) => output.bulk(format(score as number)),
    );
  },
});

/** Asked for all the members, Redis gives them from the highest down. */
function populationOf(zset: View<SortedSet>): Population<number> {
  return {
    size: zset.size,
    forEach: (visit) => zset.forEach(visit, true),
    visitRandom: (visit) => zset.visitRandom(visit),
  };
}

/** ZSCAN on a skiplist is the one place where Redis still prints a score with `%.17g`, so 0.2 is 0.20000000000000001. */
function withAllDigits(score: number): string {
  if (Number.isSafeInteger(score)) return formatDouble(score);
  const magnitude = Math.abs(score);
  // `toPrecision` differs from C only in its exponents and on an exact tie, which takes 18 digits and no more.
  const isShort = magnitude < 1e9 && Number.isInteger(score * 2 ** 8);
  if (isShort || (magnitude >= 1e-4 && magnitude < 1e15 && !Number.isInteger(score * 2 ** 21))) {
    return withoutTrailingZeros(score.toPrecision(17));
  }
  return (score < 0 ? '-' : '') + formatMagnitude(magnitude, 'g', 17, false);
}

/** Of a number that is not whole. */
function withoutTrailingZeros(text: string): string {
  let end = text.length;
  while (text[end - 1] === '0') end--;
  return text.slice(0, end);
}
