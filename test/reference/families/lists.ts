const long = (draw) => 'w'.repeat(draw.pick([900, 2040, 3000, 4080, 4097, 8170, 8192, 8193, 20000]));

const multiPop = (draw) => {
  const keys = draw.words('{key}...');
  return [...draw.words('(LMPOP|BLMPOP {timeout})'), keys.length, ...keys, ...draw.words('{end} [COUNT {int}]')];
};

const longPush = (draw) => [
  ...draw.words('(LPUSH|RPUSH) {key}'),
  ...Array.from({ length: draw.pick([8, 20, 129]) }, () => draw.from('short')),
];

export default {
  commands: [
    '(LPUSH|RPUSH) {key} {item}...',
    '(LPUSH|RPUSH) {key} {item}...',
    '(LPUSH|RPUSH|LPUSHX|RPUSHX) {key} {item}...',
    longPush,
    '(LPOP|RPOP) {key} [{int}]',
    '(LLEN|OBJECT ENCODING) {key}',
    'OBJECT ENCODING {key}',
    'LINDEX {key} {int}',
    '(LRANGE|LTRIM) {key} {int} {int}',
    'LTRIM {key} (0|1|2) (-1|-2|-5|5)',
    'LSET {key} {int} {item}',
    'LINSERT {key} (BEFORE|AFTER) {short} {item}',
    'LINSERT {key} (BEFORE|AFTER) {short} {item}',
    'LREM {key} {int} {item}',
    'LPOS {key} {short} [(RANK|COUNT|MAXLEN) {int}]...',
    '(LMOVE {key} {key} {end} {end}|RPOPLPUSH {key} {key})',
    '(BLMOVE {key} {key} {end} {end}|BRPOPLPUSH {key} {key}) {timeout}',
    '(BLPOP|BRPOP) {key}... {timeout}',
    multiPop,
    '(DEL {key}|SET c v|COPY {key} {key} REPLACE)',
  ],
  pools: {
    key: ['a', 'a', 'a', 'a', 'b', 'b', 'c', ''],
    end: ['LEFT', 'RIGHT'],
    short: ['m', 'n', 'o', '1', '-7', '70000', '', '01'],
    item: (draw) => (draw.chance(0.15) ? long(draw) : draw.from(draw.pick(['short', 'short', 'value']))),
    timeout: (draw) =>
      draw.chance(0.7)
        ? '0.001'
        : draw.pick(['-0.0001', '1e-400', '1e400', '-1e400', '-inf', '1e16', draw.from('float')]),
  },
  configs: [0, 1, 2, 4, 5, 128, -1, -3, -9].map((size) => ({ 'list-max-listpack-size': size })),
};
