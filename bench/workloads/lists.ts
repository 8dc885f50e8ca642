import { both, FEW, list, MANY, members, SOME } from '../data.ts';
import { large, small } from '../workload.ts';

const one = (count) => [list('list', count)];
const own = { before: (i) => [`DEL list:${i}`, list(`list:${i}`, FEW)] };

/** A small list for each i, or the large one, which `refill` keeps at its length. */
const changing = (command, refill, largeCommand = command) => [
  small(command.replace('list', 'list:#'), own),
  large(largeCommand, { given: () => one(MANY), before: [refill] }),
];
const pushing = (name) => changing(`${name} list member`, `LTRIM list 0 ${MANY - 1}`, [name, 'list', ...members(SOME)]);
const popping = (command) => changing(command, 'RPUSH list member:#');
const poppingSome = (command) =>
  changing(command.replace('$', 2), ['RPUSH', 'list', ...members(SOME)], command.replace('$', SOME));

export const workloads = [
  ...['LPUSH', 'RPUSH', 'LPUSHX', 'RPUSHX'].flatMap(pushing),
  ...['BLPOP list 1', 'BRPOP list 1'].flatMap(popping),
  ...['LPOP list $', 'RPOP list $', 'LMPOP 1 list LEFT COUNT $', 'BLMPOP 1 1 list RIGHT COUNT $'].flatMap(poppingSome),
  ...[
    ...['LMOVE list list LEFT RIGHT', 'BLMOVE list list LEFT RIGHT 1', 'RPOPLPUSH list list', 'BRPOPLPUSH list list 1'],
    ...['LLEN list', 'LRANGE list 0 -1', 'LPOS list member:3 RANK -1'],
  ].flatMap((command) => both(command, one)),
  small('LINDEX list 5', { given: () => one(FEW) }),
  large('LINDEX list 1#', { given: () => one(MANY) }),
  small('LSET list 5 member:#', { given: () => one(FEW) }),
  large('LSET list 1# member:#', { given: () => one(MANY) }),
  ...changing('LINSERT list BEFORE member:5 new', 'LREM list 1 new', 'LINSERT list BEFORE member:2500 new'),
  ...changing('LREM list 1 member:5', 'RPUSH list new', 'LREM list 1 new'),
  small('LTRIM list:# 1 -2', own),
  large('LTRIM list 100 -1', { given: () => one(MANY), before: [['RPUSH', 'list', ...members(SOME)]] }),
];
