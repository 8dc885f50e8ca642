import { both, FEW, MANY, members, SOME, set } from '../data.ts';
import { large, small, times } from '../workload.ts';

const two = (count) => [set('a', count), set('b', count, count / 2)];
const integers = (count) =>
  ['a', 'b'].map((key, k) => ['SADD', key, ...times(Math.min(count * 5, 500), (n) => n * (k + 2))]);
const own = { before: (i) => [`DEL a:${i} b:${i}`, set(`a:${i}`, FEW)] };
const shared = (before) => ({ given: () => two(MANY), before });
const some = (i) => members(SOME, MANY * 2 + i * SOME);

export const workloads = [
  ...[
    ...['SCARD a', 'SISMEMBER a member:5', 'SMISMEMBER a member:1 member:5 other', 'SMEMBERS a', 'SRANDMEMBER a 5'],
    ...['SSCAN a 0 COUNT 100', 'SINTER a b', 'SUNION a b', 'SDIFF a b', 'SINTERCARD 2 a b'],
    ...['SINTERSTORE c a b', 'SUNIONSTORE c a b', 'SDIFFSTORE c a b'],
  ].flatMap((command) => both(command, two)),
  ...['SINTER a b', 'SUNIONSTORE c a b'].flatMap((command) => both(command, integers, { note: 'of integers' })),
  ...['SADD a:# other', 'SREM a:# member:5', 'SPOP a:#', 'SMOVE a:# b:# member:5'].map((command) =>
    small(command, own),
  ),
  large(
    (i) => ['SADD', 'a', ...some(i)],
    shared((i) => [['SREM', 'a', ...some(i)]]),
  ),
  large(
    (i) => ['SREM', 'a', ...some(i)],
    shared((i) => [['SADD', 'a', ...some(i)]]),
  ),
  large('SPOP a:# 100', { before: (i) => [set(`a:${i}`, 1000)] }),
  large('SMOVE a b member:#', shared(['SMOVE b a member:#'])),
];
