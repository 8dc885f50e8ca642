import { large, small, times } from '../workload.ts';

const counter = (key, count) => ['PFADD', key, ...times(count, (n) => `${key}:${n}`)];
const three = (count) => () => ['a', 'b', 'c'].map((key) => counter(key, count));
const [sparse, dense] = [three(100), three(5000)];

export const workloads = [
  small('PFADD a visitor:#', { given: sparse }),
  large((i) => ['PFADD', 'a', ...times(20, (n) => `visitor:${i}:${n}`)], { note: 'of 20', given: dense }),
  small('PFCOUNT a', { given: sparse }),
  small('PFCOUNT a b c', { note: 'of three sparse keys', given: sparse, vectorTarget: 0.1 }),
  large('PFCOUNT key:#', { note: 'after a change', given: dense, before: ['PFMERGE key:# a'] }),
  large('PFCOUNT a b c', { note: 'of three dense keys', given: dense, vectorTarget: 0.1 }),
  small('PFMERGE all a b c', { given: sparse }),
  large('PFMERGE all a b c', { given: dense, vectorTarget: 0.06 }),
];

export const untimed = { pfdebug: 'a debugging aid', pfselftest: 'a debugging aid' };
