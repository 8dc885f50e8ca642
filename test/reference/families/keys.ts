import { identical, near, sameShape, unordered } from '../tolerance.ts';

/** Which keys a scan meets depends on the table, unless it runs from start to end in one call. */
const sameScan = (a, b, words) => {
  if (!a.items || !b.items) return identical(a, b);
  return words[1] !== '0' || a.items[0].text !== '0' || b.items[0].text !== '0' || unordered()(a.items[1], b.items[1]);
};

export default {
  commands: [
    'SET {key} {value} [EX 100000]',
    '(APPEND {key} {value}|RPUSH {key} {member}...|SADD {key} {member}|HSET {key} {member} v|ZADD {key} 1 {member})',
    '(DEL|UNLINK|EXISTS|TOUCH) {key}...',
    '(TYPE|PERSIST|TTL|PTTL|EXPIRETIME|PEXPIRETIME) {key}',
    'OBJECT (ENCODING|FREQ|IDLETIME) {key}',
    '(EXPIRE|PEXPIRE) {key} {ttl} [NX|XX|GT|LT] [NX|XX|GT|LT]',
    '(EXPIREAT|PEXPIREAT) {key} {moment} [NX|XX|GT|LT] [XX|GT|LT]',
    '(RENAME|RENAMENX) {key} {key}',
    'COPY {key} {key} [DB {db}] [REPLACE]',
    '(MOVE {key} {db}|SELECT {db}|SWAPDB {db} {db})',
    'KEYS {pattern}',
    'SCAN {cursor} [MATCH {pattern}] [COUNT {int}] [TYPE (string|LIST|zset|none)]',
    '(DBSIZE|RANDOMKEY|DBSIZE|RANDOMKEY|(FLUSHDB|FLUSHALL) [SYNC|ASYNC])',
  ],
  pools: {
    db: ['0', '0', '1', '1', '2', '15', '16', '-1', '2147483648'],
    moment: ['9000000000000', '9000000000499', '9000000000500', '9223372036854775', '9223372036854775807', '1', '-1'],
    cursor: [
      '0',
      '0',
      '0',
      '0',
      '1',
      '+0',
      ' 0',
      '00',
      '-0',
      '-1',
      ' -1',
      '18446744073709551615',
      '18446744073709551616',
    ],
  },
  same: {
    KEYS: unordered(),
    SCAN: sameScan,
    RANDOMKEY: sameShape,
    TTL: near(2),
    EXPIRETIME: near(2),
    PTTL: near(2000),
    PEXPIRETIME: near(2000),
    OBJECT: near(2),
  },
  // A deadline that is close, or that ties with the previous one, depends on when each server ran the command.
  skip: ([name, , amount, ...conditions]) =>
    /^P?EXPIRE$/.test(name) && amount > 0 && (amount < 1000 || conditions.some((word) => /^[GL]T$/i.test(word))),
};
