import { identical } from '../tolerance.ts';

const MAX = '18446744073709551615';
const RARE_IDS = [
  ...[MAX, `${MAX}-${MAX}`, `3-${MAX}`, `${MAX}-1`, '9007199254740991-9007199254740991', '9007199254740993-1'],
  ...['9223372036854775808', '18446744073709551616', '0', '0-0', '0-1', '-', '+', '$', '>', '', 'x', '1-', '-1'],
  ...['1-2-3', ' 2', '+2-+1', '02-01', '2--1', '2--01', '(2', '2-*', '1-1-*', '-*'],
];
const YEAR_MS = 365 * 86_400_000;
const SLACK_MS = 5000;

const ADD = 'XADD {stream} {newId} {entry} {value}';
const TRIM = '(MAXLEN [=|~|~] {length}|MINID [=|~|~] {id}) [LIMIT {length}]';
const POLICY = '[KEEPREF|DELREF|ACKED|ACKED]';

const someIds = (template) => (draw) =>
  draw.words(template).flatMap((word) => {
    const ids = word === 'IDS' ? draw.words('{id}...') : undefined;
    return ids ? [word, ids.length, ...ids] : [word];
  });

const read = (template, id) => (draw) => {
  const keys = draw.words(draw.chance(0.8) ? '{stream}' : '{stream} {stream}');
  return [...draw.words(template), 'STREAMS', ...keys, ...keys.flatMap(() => draw.words(id))];
};

/** Equal, but for numbers and ids that are times, or spans of time where `isSpan` says so. */
function sameButTimes(isSpan = () => false) {
  const same = (a, b, path) => {
    if (a.items && b.items) {
      if (a.type !== b.type || a.items.length !== b.items.length) return false;
      return a.items.every((item, i) => {
        const name = a.items[i - 1]?.text;
        // The shape of Redis's own index is no part of the data.
        return name === 'radix-tree-nodes' || same(item, b.items[i], { name, index: i, size: a.items.length });
      });
    }
    if (identical(a, b) || a.type !== b.type) return identical(a, b);
    const [x, y] = [a, b].map(({ text }) => Number.parseInt(text, 10));
    const isTime = Math.abs(x - Date.now()) < YEAR_MS || (a.type === ':' && x >= 0 && y >= 0 && isSpan(path));
    return isTime && Math.abs(x - y) <= SLACK_MS;
  };
  return (a, b) => same(a, b, {});
}

const idleInEntries = sameButTimes(({ index, size }) => index === 2 && size === 4);

export default {
  pools: {
    stream: (draw) => (draw.chance(0.85) ? 's' : draw.chance(0.5) ? 't' : draw.from('key')),
    group: (draw) => draw.pick(draw.chance(0.9) ? ['g', 'g', 'g', 'h'] : ['', 'G\xff', 'k']),
    consumer: ['c', 'c', 'd', 'e', '', 'C\xfe'],
    id: (draw) =>
      draw.chance(0.07) ? draw.pick(RARE_IDS) : `${draw.between(1, 8)}${draw.pick(['', '', '-0', '', '-1', '-2'])}`,
    newId: (draw) => (draw.chance(0.7) ? `${draw.between(6, 9)}-*` : draw.from('id')),
    bound: (draw) => `${draw.pick(['', '', '('])}${draw.from('id')}`,
    entry: ['f', 'f', 'f', 'f', 'other', '7', ''],
    length: (draw) => (draw.chance(0.9) ? draw.between(0, 9) : draw.from('int')),
    // Far from any time that a sequence takes, so that no outcome depends on its speed.
    idle: ['0', '0', '0', '100000', '300000', '9223372036854775807', '-1', 'x'],
    age: ['200000', '400000', '-5', 'x', '9223372036854775807'],
    long: (draw) => 'w'.repeat(draw.pick([63, 64, 1300, 3950, 4095, 4096])),
    label: ['p', 'p', 'q', 'r', ''],
  },
  configs: [
    { 'stream-node-max-entries': 1 },
    { 'stream-node-max-entries': 2 },
    { 'stream-node-max-entries': 3 },
    { 'stream-node-max-entries': 4, 'stream-idmp-maxsize': 2 },
    { 'stream-node-max-bytes': 50, 'stream-node-max-entries': 0 },
    { 'stream-node-max-bytes': 0 },
  ],
  setup: [
    ...[1, 2, '2-1', 3, 4, '4-1', 5, 6].map((id) => `XADD s ${id} (f|f|other) v`),
    'XGROUP CREATE s g (0|0|2)',
    'XGROUP CREATE (s|s|t) h (0|4|$) MKSTREAM',
    'XREADGROUP GROUP g c COUNT (1|3|5) STREAMS s >',
    'SET c text',
    // Redis forgets an idempotency record at some moment after the time in its id, so these ids lie in the future.
    'XADD later 9000000000000-0 f v',
  ],
  commands: [
    ADD,
    ADD,
    `XADD {stream} [NOMKSTREAM] ${POLICY} [${TRIM}] {newId} ({entry} {value})...`,
    'XADD later (IDMP {label} {label}|IDMPAUTO {label}) [MAXLEN {length}] (*|*|*|*|{id}) (f 1|f 2|g 1) [f 1|g 1]',
    'XIDMPRECORD (later|later|later|none) {label} {label} (9000000000000-0|9000000000000-1|9000000000000-2|x)',
    'XCFGSET (later|later|{stream}) [IDMP-DURATION (100|500|0|86400|86401)] [IDMP-MAXSIZE (1|2|100|{int})]',
    'XINFO STREAM later',
    'XADD {stream} {newId} {entry} {long}',
    'XLEN {stream}',
    'XRANGE {stream} (-|{bound}) (+|{bound}) [COUNT {length}]',
    'XREVRANGE {stream} (+|{bound}) (-|{bound}) [COUNT {length}]',
    `XTRIM {stream} ${TRIM} ${POLICY}`,
    'XDEL {stream} {id} [{id}]',
    someIds(`XDELEX {stream} ${POLICY} IDS`),
    someIds(`XACKDEL {stream} {group} ${POLICY} IDS`),
    'XSETID {stream} {id} [ENTRIESADDED (5|20|{int})] [MAXDELETEDID {id}]',
    read('XREAD [COUNT {length}] [BLOCK (1|{int})]', '({id}|{id}|$|+)'),
    read('XREADGROUP GROUP {group} {consumer} [COUNT {length}] [BLOCK 1] [NOACK]', '(>|>|0|{id})'),
    read('XREADGROUP GROUP {group} {consumer} [COUNT {length}] CLAIM {idle} [NOACK]', '(>|>|>|{id})'),
    read('(XREAD|XREADGROUP) (GROUP g c|NOACK|CLAIM 0|COUNT 1 COUNT 2)', '0'),
    'XACK {stream} {group} {id}...',
    someIds('XNACK {stream} {group} (SILENT|FAIL|FATAL) IDS [RETRYCOUNT {int}] [FORCE]'),
    'XCLAIM {stream} {group} {consumer} {idle} {id}... [IDLE {age}|TIME (0|5|-1|x)] [RETRYCOUNT {int}] [FORCE] [JUSTID] [LASTID {id}]',
    'XAUTOCLAIM {stream} {group} {consumer} {idle} (-|0|{bound}) [COUNT {length}] [JUSTID]',
    'XPENDING {stream} {group}',
    'XPENDING {stream} {group} [IDLE {idle}] (-|{bound}) (+|{bound}) (10|{length}) [{consumer}]',
    'XGROUP CREATE {stream} {group} ({id}|$) [MKSTREAM] [ENTRIESREAD {int}]',
    'XGROUP SETID {stream} {group} ({id}|0|$) [ENTRIESREAD {int}]',
    'XGROUP (CREATECONSUMER|DELCONSUMER) {stream} {group} {consumer}',
    (draw) => draw.words(draw.chance(0.3) ? 'XGROUP DESTROY {stream} {group}' : 'XINFO CONSUMERS {stream} {group}'),
    'XINFO GROUPS {stream}',
    'XINFO STREAM {stream} [FULL [COUNT {length}]]',
    'XINFO STREAM s FULL COUNT 0',
  ],
  same: {
    XINFO: sameButTimes(({ name }) => name === 'idle' || name === 'inactive'),
    XPENDING: idleInEntries,
    XREADGROUP: idleInEntries,
  },
  // An id from the clock differs between the servers; on `later`, `*` only counts on, unless another family removes it.
  skip: ([name, key, ...words], { isMixed }) => name === 'XADD' && (key !== 'later' || isMixed) && words.includes('*'),
};
