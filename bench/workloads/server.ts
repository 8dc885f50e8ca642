/** Not data commands, but what clients send around them. */
import { VALUE } from '../data.ts';
import { large, small, times } from '../workload.ts';

export const workloads = [
  small('INFO server'),
  large('INFO'),
  small('MULTI', { note: 'of 3', followedBy: [`SET a:# ${VALUE}`, 'INCR b:#', 'GET a:#', 'EXEC'] }),
  small('MULTI', {
    note: 'of a sliding window',
    followedBy: [
      'ZREMRANGEBYSCORE hits 0 1800000000#',
      'ZADD hits 1800000060000 hit',
      'ZCARD hits',
      'EXPIRE hits 60',
      'EXEC',
    ],
  }),
  large('MULTI', { note: 'of 100', followedBy: [...times(100, (n) => `HSET user:# field:${n % 10} ${n}`), 'EXEC'] }),
  small('WATCH a:#', { followedBy: ['GET a:#', 'MULTI', `SET a:# ${VALUE}`, 'EXEC'] }),
];
