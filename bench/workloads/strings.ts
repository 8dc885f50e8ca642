import { MEGABYTE, SOME, text, VALUE } from '../data.ts';
import { BATCH, large, small, times } from '../workload.ts';

const PAGE = text(4096);
const HUGE = text(MEGABYTE);
const keys = (count, from = 0) => times(count, (n) => `key:${from + n}`);
const pairs = (count, from) => keys(count, from).flatMap((key) => [key, VALUE]);
const filled = (value) => ({ given: () => keys(BATCH).map((key) => ['SET', key, value]) });
const [short, pages] = [filled(VALUE), { note: 'of 4 KB', ...filled(PAGE) }];
const huge = { note: 'of 1 MB', given: () => [['SET', 'key', HUGE]] };

/** `$` stands for a value of 32 bytes, and then for one of 4 KB. */
const sizes = (command, before) =>
  [VALUE, PAGE].map((value) =>
    (value === VALUE ? small : large)(command.replaceAll('$', value), {
      ...(value === VALUE ? short : pages),
      before: before && [before.replace('$', value)],
    }),
  );
const counter = (command) => [
  small(command, filled(1000)),
  large(command, { note: 'of 19 digits', ...filled('4000000000000000000') }),
];

export const workloads = [
  ...['GET key:#', 'GETEX key:# EX 100', 'GETSET key:# $', 'STRLEN key:#'].flatMap((command) => sizes(command)),
  ...['SET key:# $', 'SETEX key:# 100 $', 'PSETEX key:# 100000 $'].flatMap((command) => sizes(command)),
  ...sizes('SETNX key:# $', 'DEL key:#'),
  ...sizes('APPEND key:# $', 'SET key:# $'),
  ...sizes('GETDEL key:#', 'SET key:# $'),
  ...sizes('DELEX key:# IFEQ $', 'SET key:# $'),
  ...sizes('SETRANGE key:# 16 $'),
  ...sizes('GETRANGE key:# 4 -4'),
  ...sizes('SUBSTR key:# 4 -4'),
  small(`SET key:# ${VALUE} NX PX 30000`, { note: 'as a lock', before: ['DEL key:#'] }),
  large(['SET', 'key', HUGE], huge),
  large('GET key', huge),
  small('DIGEST key:#', short),
  large('DIGEST key:#', { ...pages, vectorTarget: 0.13 }),
  ...['INCR key:#', 'DECR key:#', 'INCRBY key:# 25', 'DECRBY key:# 25', 'INCREX key:# BYINT 5 EX 100'].flatMap(counter),
  small('INCRBYFLOAT key:# 0.25', filled(10.5)),
  large('INCRBYFLOAT key:# 1234.56789', { note: 'with many digits', ...filled('98765.4321') }),
  ...[
    [small, 3],
    [large, SOME],
  ].flatMap(([size, count]) => [
    size((i) => ['MGET', ...keys(count, i % 400)], short),
    size((i) => ['MSET', ...pairs(count, i)]),
    size((i) => ['MSETEX', count, ...pairs(count, i), 'EX', 100]),
    size((i) => ['MSETNX', ...pairs(count, i * count)], { before: (i) => [['DEL', ...keys(count, i * count)]] }),
  ]),
  small('LCS a b', { given: () => [['MSET', 'a', text(20, 1), 'b', text(20, 2)]] }),
  large('LCS a b IDX', { note: 'of 500 bytes', given: () => [['MSET', 'a', text(500, 1), 'b', text(500, 2)]] }),
];
