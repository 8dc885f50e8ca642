import { both, FEW, hash, list, MANY, SOME, score, set, sortedSet, VALUE } from '../data.ts';
import { BATCH, large, small, times } from '../workload.ts';

const FUTURE = 4_000_000_000;
const names = (count, from = 0) => times(count, (n) => `key:${from + n}`);
const strings = (count) => ['MSET', ...names(count).flatMap((key) => [key, VALUE])];
const keyspace = (count) => [strings(count)];
const expiring = (count) => [...keyspace(count), ...names(BATCH).map((key) => `EXPIRE ${key} 1000`)];
const numbers = (count) => [['RPUSH', 'numbers', ...times(count, score)]];
const weighted = (count) => [
  list('ids', count),
  ['MSET', ...times(count, (n) => [`weight:member:${n}`, score(n)]).flat()],
];
const TYPES = { 'a hash': hash, 'a list': list, 'a set': set, 'a sorted set': sortedSet };

/** On one key in a keyspace of 512, and in one of 20,000. */
const onKey = (command, before) => [
  small(command, { given: () => expiring(BATCH), before }),
  large(command, { given: () => expiring(20_000), before }),
];
const onEachType = (timed, then = [], options = {}) =>
  Object.entries(TYPES).flatMap(([type, make]) =>
    both(timed, (count) => [make('key', count), ...then], { note: `of ${type}`, ...options }),
  );

export const workloads = [
  ...[
    ...['TYPE key:#', 'TTL key:#', 'PTTL key:#', 'EXPIRETIME key:#', 'PEXPIRETIME key:#', 'RANDOMKEY', 'DBSIZE'],
    ...['EXPIRE key:# 10#', 'PEXPIRE key:# 10000#', `EXPIREAT key:# ${FUTURE}`, `PEXPIREAT key:# ${FUTURE}000`],
    ...['OBJECT ENCODING key:#', 'OBJECT IDLETIME key:#', 'OBJECT REFCOUNT key:#', 'SWAPDB 0 1'],
  ].flatMap((command) => onKey(command)),
  ...onKey('PERSIST key:#', ['EXPIRE key:# 1000']),
  ...onKey('RENAME key:# new:#', [`SET key:# ${VALUE}`]),
  ...onKey('RENAMENX key:# new:#', [`SET key:# ${VALUE}`, 'DEL new:#']),
  ...onKey('MOVE key:# 1', ['SELECT 1', 'DEL key:#', 'SELECT 0', `SET key:# ${VALUE}`]),
  ...['EXISTS', 'TOUCH'].flatMap((name) => [
    small(`${name} key:#`, { given: () => keyspace(BATCH) }),
    large((i) => [name, ...names(SOME, i)], { note: 'of 100', given: () => keyspace(MANY) }),
  ]),
  ...['DEL', 'UNLINK'].flatMap((name) => [
    small(`${name} key:#`, { before: [`SET key:# ${VALUE}`] }),
    large(`${name} key:#`, { note: 'of a set', given: () => [set('key', MANY)], before: ['COPY key key:# REPLACE'] }),
  ]),
  ...['FLUSHDB', 'FLUSHALL'].flatMap((name) => [
    small(name, { note: 'and MSET of 10', followedBy: keyspace(FEW) }),
    large(name, { note: 'and MSET of 5,000', followedBy: keyspace(MANY) }),
  ]),
  ...both('KEYS key:*1', keyspace),
  ...both('SCAN 0 MATCH key:*1 COUNT 1000', keyspace),
  ...onEachType('COPY key copy REPLACE'),
  ...onEachType('DUMP key'),
  ...onEachType((_, payload) => ['RESTORE', 'key', 0, payload, 'REPLACE'], ['DUMP key']),
  ...both('SORT numbers', numbers),
  ...both('SORT numbers DESC LIMIT 0 10', numbers, { note: 'with LIMIT' }),
  ...both('SORT ids BY weight:* STORE sorted', weighted, { note: 'with BY' }),
  ...both('SORT_RO ids ALPHA', weighted),
];

export const untimed = {
  'object|freq': 'it needs an LFU policy, and otherwise does what OBJECT IDLETIME does',
  'restore-asking': 'it is RESTORE',
  migrate: 'it needs a second server',
  wait: 'it waits for replicas',
  waitaof: 'it waits for the disk',
};
