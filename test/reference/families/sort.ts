// Redis leaves the order of equal ALPHA weights open, so text weights are distinct, and exist for every element.
// Every key that BY names exists too, since misses on a set's members are announced in hash-table order.
const NAMES = ['1', '2', '3', '10', '-7', '1.5', '1e1'];

export default {
  solo: true,
  setup: [
    `MSET ${NAMES.map((name, i) => `t_${name} ${'qwertyu'[i]} w_${name} ${i % 3}`).join(' ')}`,
    ...NAMES.map((name, i) => `HSET h_${name} t ${'asdfghj'[i]}`),
  ],
  commands: [
    '(RPUSH list {name}...|SADD set {name}...|ZADD zset {small} {name})',
    '(RPUSH list {name}...|SADD set {name}...|ZADD zset {small} {name})',
    '(DEL odd|RPUSH odd {weight})',
    '(SET w_{name} {weight}|HSET h_{name} w {weight}|HDEL h_{name} w)',
    '(SORT|SORT_RO) {source} [BY {by}] [LIMIT {int} {int}] [GET {get}]... [ASC|DESC] [STORE {target}]',
    'SORT {source} [BY {by}] [LIMIT {small} {small}] [GET {get}]... [ASC|DESC] [STORE {target}]',
    'SORT {source} [BY (t_*|h_*->t|nosort)] ALPHA [LIMIT {small} {small}] [GET {get}] [DESC] [STORE {target}]',
    'SORT odd [DESC] [ALPHA STORE out]',
    'OBJECT ENCODING (out|zset)',
  ],
  pools: {
    name: NAMES,
    source: ['list', 'list', 'set', 'set', 'zset', 'zset', 'missing', 't_1'],
    target: ['out', 'out', 'odd'],
    weight: (draw) => draw.pick([draw.from('small'), draw.from('float'), '1\x00x', '1 ', ' ', '1e-310', '1e-400']),
    by: ['w_*', 'w_*', 'h_*->w', 'nosort', '#', 'h_*', 'w_*->w', 't_*'],
    get: ['#', 'w_*', 't_*', 'h_*->t', 'h_*->', 'h_*->none', 't_1', '*', '#\x00', 't_\x00*', 'h->_*'],
  },
  configs: [{ 'list-max-listpack-size': 4 }],
  // A damaged command can pair ALPHA with weights that tie, or add an element that has none.
  skip: ([name, ...words]) =>
    name.startsWith('SORT')
      ? words.some((word) => /^alpha$/i.test(word)) && words.some((word) => /^(w_|h_\*$)/.test(word))
      : /^(RPUSH|SADD|ZADD)$/.test(name) &&
        words[0] !== 'odd' &&
        !words.slice(name === 'ZADD' ? 2 : 1).every((word) => NAMES.includes(word)),
};
