import { bytes, MEGABYTE } from '../data.ts';
import { large, noise, small, times } from '../workload.ts';

const bitmaps = (length) => () => [
  ['MSET', 'a', bytes(length, 1), 'b', bytes(length, 2)],
  `SETBIT last ${length * 8 - 1} 1`,
];
const short = { given: bitmaps(64) };
const long = { note: 'of 1 MB', given: bitmaps(MEGABYTE) };
const offset = (i) => Math.floor(noise(i) * MEGABYTE * 7);

export const workloads = [
  ...['SETBIT a # 1', 'GETBIT a #', 'BITCOUNT a', 'BITPOS last 1', 'BITOP AND c a b'].map((each) => small(each, short)),
  small('BITFIELD a INCRBY u8 # 1', short),
  small('BITFIELD_RO a GET u8 #', short),
  large((i) => ['SETBIT', 'a', offset(i), 1], long),
  large((i) => ['GETBIT', 'a', offset(i)], long),
  large('BITCOUNT a', { ...long, vectorTarget: 0.09 }),
  large('BITPOS last 1', long),
  ...['AND c a b', 'XOR c a b', 'NOT c a', 'ONE c a b'].map((each) =>
    large(`BITOP ${each}`, { ...long, vectorTarget: 0.25 }),
  ),
  large((i) => ['BITFIELD', 'a', ...times(10, (n) => ['INCRBY', 'i32', offset(i + n), 1]).flat()], long),
  large((i) => ['BITFIELD_RO', 'a', ...times(10, (n) => ['GET', 'i64', offset(i + n)]).flat()], long),
];
