import { unorderedScan } from '../scans.ts';
import { near, sameShape, unordered } from '../tolerance.ts';

const clause = (width) => (draw) => {
  const count = draw.between(1, 4);
  return ['FIELDS', count, ...Array.from({ length: count }, () => draw.words(width)).flat()];
};

/** A command with a FIELDS clause, whose options stand before it or, now and then, after it. */
const withClause =
  (head, options, fields = clause('{field}')) =>
  (draw) => {
    const parts = [options === '' ? [] : draw.words(options), fields(draw)];
    return [...draw.words(head), ...(draw.chance(0.2) ? parts.reverse() : parts).flat()];
  };

const pairs = clause('{field} {value}');

/** Commands whose effect does not depend on when they run, down to the order of a listpackex. */
export const timeless = [
  'HSET {key} ({field} {value})...',
  'HSET {key} ({field} {value})...',
  'HMSET {key} ({field} {value})...',
  'HSETNX {key} {field} {value}',
  'HDEL {key} {field}...',
  'HINCRBY {key} {field} {int}',
  '(HGET|HEXISTS|HSTRLEN) {key} {field}',
  'HMGET {key} {field}...',
  '(HGETALL|HGETALL|HKEYS|HVALS|HLEN) {key}',
  'HSCAN {key} 0 COUNT 100000 [MATCH {pattern}] [NOVALUES]',
  withClause('HEXPIREAT {key} {seconds}', '[NX|XX|GT|LT]'),
  withClause('HPEXPIREAT {key} {milliseconds}', '[NX|XX|GT|LT]...'),
  withClause('(HEXPIRETIME|HPEXPIRETIME|HPERSIST|HGETDEL) {key}', ''),
  withClause('HGETEX {key}', '[EXAT {seconds}|PXAT {milliseconds}] [PERSIST]'),
  withClause('HSETEX {key}', '[FNX|FXX] [EXAT {seconds}|PXAT {milliseconds}] [KEEPTTL]', pairs),
];

export const pools = {
  field: (draw) => (draw.chance(0.7) ? draw.pick(['f', 'g', 'h', '1']) : draw.from('member')),
  seconds: ['4000000000', '4000000001', '4000000002', '5000000000', '70368744177', '70368744178', '0', '1', '-1'],
  milliseconds: ['4000000000000', '4000000000001', '4000000001000', '70368744177663', '70368744177664', '0', '1'],
};

const many = (draw) => Array.from({ length: draw.pick([510, 511, 512, 513]) }, (_, i) => [`f${i}`, i]).flat();

export default {
  commands: [
    ...timeless,
    'HINCRBYFLOAT {key} {field} {float}',
    'HRANDFIELD {key} [{small} [WITHVALUES]]',
    'HRANDFIELD {key} (4611686018427387903|4611686018427387904|-4611686018427387904) WITHVALUES',
    withClause('(HEXPIRE|HPEXPIRE) {key} {ttl}', '[NX|XX]'),
    withClause('(HTTL|HPTTL) {key}', ''),
    withClause('HGETEX {key}', '(EX|PX) {ttl}'),
    withClause('HSETEX {key}', '[FNX|FXX] [FNX] (EX|PX) {ttl}', pairs),
    (draw) => (draw.chance(0.2) ? ['HSET', draw.from('key'), ...many(draw)] : draw.words('(DEL {key}|SET c v)')),
  ],
  pools,
  configs: [
    { 'hash-max-listpack-entries': 3 },
    { 'hash-max-listpack-entries': 0 },
    { 'hash-max-listpack-value': 2 },
    { 'hash-max-listpack-value': 65 },
  ],
  same: {
    HGETALL: unordered(2),
    HKEYS: unordered(),
    HVALS: unordered(),
    HSCAN: unorderedScan(2),
    HRANDFIELD: sameShape,
    HTTL: near(2),
    HPTTL: near(2000),
    HEXPIRETIME: near(2),
    HPEXPIRETIME: near(2000),
  },
  // A count that repeats is honoured in full, and Redis would write the reply until its memory ran out.
  skip: ([name, , count, option]) => name === 'HRANDFIELD' && count < -1000 && option?.toUpperCase() !== 'WITHVALUES',
};
