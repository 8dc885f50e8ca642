import { both, fields, fieldsAndValues, hash, SOME } from '../data.ts';
import { large, small } from '../workload.ts';

const FUTURE = 4_000_000_000;
const one = (count) => [hash('hash', count)];
const expiring = (count) => [...one(count), ['HEXPIRE', 'hash', 1000, 'FIELDS', count, ...fields(count)]];
const THREE = 'FIELDS 3 field:1 field:4 field:7';

/** For a command that uses up a field: a small hash for each i, or a field for each in the large one. */
const consuming = (command, refill) => [
  small(command.replace('hash', 'hash:#').replace('field:#', 'field:5'), {
    before: (i) => [hash(`hash:${i}`, 10), refill.replace('hash', 'hash:#').replace('field:#', 'field:5')],
  }),
  large(command, { given: () => one(5000), before: [refill] }),
];

export const workloads = [
  ...[
    ...['HGET hash field:5', 'HEXISTS hash field:5', 'HSTRLEN hash field:5', 'HLEN hash', 'HSET hash field:5 value:#'],
    ...['HMGET hash field:1 field:4 field:7', 'HMSET hash field:1 a:# field:4 b:#', 'HINCRBY hash count 1'],
    ...['HINCRBYFLOAT hash sum 0.25', 'HGETALL hash', 'HKEYS hash', 'HVALS hash', 'HSCAN hash 0 COUNT 100'],
    'HRANDFIELD hash 5 WITHVALUES',
  ].flatMap((command) => both(command, one)),
  large((i) => ['HSET', `hash:${i}`, ...fieldsAndValues(SOME)], { note: 'of 100 new fields', before: ['DEL hash:#'] }),
  ...[
    ...[`HEXPIRE hash 1# ${THREE}`, `HPEXPIRE hash 10000# ${THREE}`, `HEXPIREAT hash ${FUTURE} ${THREE}`],
    ...[`HPEXPIREAT hash ${FUTURE}000 ${THREE}`, `HTTL hash ${THREE}`, `HPTTL hash ${THREE}`],
    ...[`HEXPIRETIME hash ${THREE}`, `HPEXPIRETIME hash ${THREE}`, `HGETEX hash EX 100 ${THREE}`],
    'HSETEX hash EX 100 FIELDS 2 field:1 a:# field:4 b:#',
  ].flatMap((command) => both(command, expiring)),
  ...consuming('HDEL hash field:#', 'HSET hash field:# value'),
  ...consuming('HGETDEL hash FIELDS 1 field:#', 'HSET hash field:# value'),
  ...consuming('HSETNX hash field:# value', 'HDEL hash field:#'),
  ...consuming('HPERSIST hash FIELDS 1 field:#', 'HEXPIRE hash 1000 FIELDS 1 field:#'),
];
