import { identical, sameShape, unordered } from '../tolerance.ts';

// A range of names in a skiplist of unequal scores depends on the heights drawn, so such ranges get a key of their own.
const LEX = 'lex';
const TO_STORE = '(ZUNIONSTORE|ZINTERSTORE) {key}';
const LIMIT = '[LIMIT {int} {int}]';

const withSources = (start, end) => (draw) => {
  const count = draw.between(1, 4);
  const weights = draw.chance(0.4) ? `WEIGHTS ${'{float} '.repeat(count)}` : '';
  return draw.words(`${start} ${count} ${'{key} '.repeat(count)} ${end.replace('WEIGHTS', weights)}`);
};

const manyMembers = (draw) => [
  'ZADD',
  draw.from('key'),
  ...Array.from({ length: draw.pick([20, 127, 128, 129]) }, (_, i) => [`${draw.between(-8, 8) / 4}`, `${i}`]).flat(),
];

const scanned = (a, b) => (a.items && b.items ? unordered(2)(a.items[1], b.items[1]) : identical(a, b));

export default {
  pools: {
    scoreBound: (draw) => draw.pick(['', '', '(']) + draw.from('float'),
    lexBound: (draw) =>
      draw.chance(0.3) ? draw.pick(['-', '+', '-', '+', '', 'm', '+a']) : draw.pick(['[', '(']) + draw.from('member'),
  },
  configs: [
    { 'zset-max-listpack-entries': '0' },
    { 'zset-max-listpack-entries': '3' },
    { 'zset-max-listpack-value': '1' },
  ],
  commands: [
    'ZADD {key} ({float} {member})...',
    'ZADD {key} ({small} {member})...',
    'ZADD {key} ({small} {member})...',
    'ZADD {key} [NX|XX] [GT|LT] [CH] ({float} {member})...',
    'ZADD {key} (NX|XX|GT|LT|CH|INCR)... {float} {member}',
    (draw) => (draw.chance(0.3) ? manyMembers(draw) : draw.words('SADD {key} {member}...')),
    'ZINCRBY {key} {float} {member}',
    '(ZREM|ZMSCORE) {key} {member}...',
    '(ZCARD {key} | ZSCORE {key} {member})',
    '(ZRANK|ZREVRANK) {key} {member} [WITHSCORE]',
    '(ZRANGE|ZREVRANGE) {key} {int} {int} [WITHSCORES]',
    `(ZRANGE|ZRANGESTORE {key}) {key} {int} {int} [REV] [${LIMIT}]`,
    `(ZRANGE|ZRANGESTORE {key}) {key} {scoreBound} {scoreBound} BYSCORE [REV] ${LIMIT} [WITHSCORES]`,
    `(ZRANGEBYSCORE|ZREVRANGEBYSCORE) {key} {scoreBound} {scoreBound} [WITHSCORES] ${LIMIT}`,
    '(ZRANGEBYSCORE {key} -inf inf | ZREVRANGEBYSCORE {key} inf -inf) LIMIT {int} {int}',
    '(ZCOUNT|ZREMRANGEBYSCORE) {key} {scoreBound} {scoreBound}',
    'ZREMRANGEBYRANK {key} {int} {int}',
    `ZADD ${LEX} (0 {member})...`,
    `(ZRANGE|ZRANGESTORE {key}) ${LEX} {lexBound} {lexBound} BYLEX [REV] ${LIMIT} [[WITHSCORES]]`,
    `(ZRANGEBYLEX|ZREVRANGEBYLEX) ${LEX} {lexBound} {lexBound} ${LIMIT}`,
    `(ZLEXCOUNT|ZREMRANGEBYLEX) ${LEX} {lexBound} {lexBound}`,
    withSources('(ZUNION|ZINTER)', 'WEIGHTS [AGGREGATE (SUM|MIN|MAX|COUNT)] (WITHSCORES|[WITHSCORES])'),
    withSources(TO_STORE, 'WEIGHTS [AGGREGATE (SUM|MIN|MAX|COUNT)]'),
    withSources('(ZDIFF|ZDIFFSTORE {key})', '[WITHSCORES]'),
    withSources('ZINTERCARD', '[LIMIT {int}]'),
    '(ZPOPMIN|ZPOPMAX) {key} [{int}]',
    '(BZPOPMIN|BZPOPMAX) {key}... (0|100|-1|x)',
    withSources('(ZMPOP|BZMPOP (0|100|-1|x))', '(MIN|MAX) [COUNT {int}]'),
    'ZRANDMEMBER {key} [{small} [WITHSCORES]]',
    'ZSCAN {key} 0 COUNT 10000 [MATCH {pattern}] [[NOVALUES]]',
  ],
  same: { ZRANDMEMBER: sameShape, ZSCAN: scanned },
  skip(words) {
    const [name, key, ...rest] = words.map((word) => word.toLowerCase());
    if (name === 'zadd' && key === LEX) return rest.some((word, i) => i % 2 === 0 && word !== '0');
    if (name === 'zscan') return rest.length > 0 && rest.slice(0, 3).join(' ') !== '0 count 10000';
    if (name === 'zrangestore' && key === LEX) return true;
    return /lex$/.test(name) || rest.includes('bylex') ? !words.includes(LEX) : false;
  },
};
