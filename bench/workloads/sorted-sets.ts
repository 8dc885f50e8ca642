import { both, FEW, MANY, members, SOME, score, sortedSet } from '../data.ts';
import { large, small } from '../workload.ts';

const two = (count) => [sortedSet('a', count), sortedSet('b', count, count / 2)];
const words = (count) => [['ZADD', 'a', ...members(count).flatMap((member) => [0, member])]];

/** A small set for each i, or one of 1,000 for each, from which about 100 go. */
const removing = (command, few, some, make = sortedSet) =>
  [
    [small, few, FEW],
    [large, some, 1000],
  ].map(([size, amount, count]) =>
    size(command.replace('$', amount), { given: () => [make('all', count)], before: ['COPY all a:# REPLACE'] }),
  );

export const workloads = [
  ...both((i) => ['ZADD', 'a', score(~i), `member:${i % FEW}`], two),
  large((i) => sortedSet(`a:${i}`, 1000), { note: 'of 1,000 new members', before: ['DEL a:#'] }),
  ...[
    ...['ZCARD a', 'ZSCORE a member:5', 'ZMSCORE a member:1 member:5 other', 'ZINCRBY a 1.5 member:5'],
    ...['ZRANK a member:5', 'ZREVRANK a member:5', 'ZCOUNT a 100 900', 'ZRANDMEMBER a 5 WITHSCORES'],
    ...['ZRANGE a 0 999 WITHSCORES', 'ZREVRANGE a 0 999', 'ZRANGEBYSCORE a 100 900 LIMIT 0 100'],
    ...['ZREVRANGEBYSCORE a 900 100 WITHSCORES LIMIT 0 100', 'ZRANGESTORE c a 0 999', 'ZSCAN a 0 COUNT 100'],
    ...['ZUNION 2 a b', 'ZINTER 2 a b WITHSCORES', 'ZDIFF 2 a b', 'ZINTERCARD 2 a b'],
    ...['ZUNIONSTORE c 2 a b', 'ZINTERSTORE c 2 a b WEIGHTS 1 2', 'ZDIFFSTORE c 2 a b'],
  ].flatMap((command) => both(command, two)),
  ...[
    'ZLEXCOUNT a [member:2 (member:7',
    'ZRANGEBYLEX a [member:2 (member:4',
    'ZREVRANGEBYLEX a (member:4 [member:2',
  ].flatMap((command) => both(command, words)),
  ...['ZPOPMIN a:# $', 'ZPOPMAX a:# $', 'ZMPOP 1 a:# MIN COUNT $', 'BZMPOP 1 1 a:# MAX COUNT $'].flatMap((command) =>
    removing(command, 1, SOME),
  ),
  ...removing('ZREM a:# $', 'member:5', members(SOME).join(' ')),
  ...removing('ZREMRANGEBYRANK a:# 0 $', 1, SOME),
  ...removing('ZREMRANGEBYSCORE a:# 0 $', 300, 100),
  ...removing('ZREMRANGEBYLEX a:# $', '[member:2 (member:4', '[member:2 (member:3', (key, count) =>
    words(count)[0].with(1, key),
  ),
  ...['BZPOPMIN', 'BZPOPMAX'].flatMap((name) => [
    small(`${name} a:# 1`, { before: (i) => [sortedSet(`a:${i}`, FEW)] }),
    large(`${name} a 1`, { given: () => two(MANY), before: [`ZADD a ${name === 'BZPOPMIN' ? '-1#' : '1000#'} new:#`] }),
  ]),
];
