const EDGES = [
  ...['255', '256', '4090', '4095', '4096', '8191', '524288', '8388607', '8388608', '16777216', '4294967296'],
  ...['9007199254740990', '9007199254740992', '9223372036854775807', '18446744073709551610', '18446744073709551614'],
];
const ODD_INDEXES = [
  '18446744073709551615',
  '18446744073709551616',
  '-1',
  '+1',
  '01',
  ' 2',
  '-0',
  '-02',
  '',
  'x',
  '1\0',
];
const DECIMALS = ['0.1', '0.5', '3.14', '2.50', '1.0', '-0.0', '100.0', '0.00001', '1e-5', '1e4000', '123456789.125'];
const ATOMS = [
  ...['a', 'e', 'l', 'H', '1', '.', '(a|l)', '(l+)', '(?:el)', '(?i:h)', '[a-f]', '[^a]', '[]l]', '[[:upper:]]'],
  ...['\\d', '\\w', '\\W', '\\s', '\\.', '\\x31'],
];
const QUANTIFIERS = ['', '', '', '*', '+', '?', '*?', '{2}', '{1,2}', '{,1}'];
// Redis errs where an assertion and its absence can both match nothing, as in `\b?` or `\b|`, so none is optional.
const UNREPEATED = ['^', '$', '|a', '|1', '\\b', '\\B', '\\<', '\\>'];
const BAD_REGEXES = ['(', '[a', 'a{', 'a{2,1}', 'a{256}', '[z-a]', '[[:x:]]', '[[.a.]]', '\\', '(a)\\1', '\\2', '(?x)'];

const longRun = (draw) => [
  ...draw.words('(ARSET {key} {index}|ARINSERT {key}|ARRING {key} {size})'),
  ...Array.from({ length: draw.pick([6, 11, 40, 300]) }, () => draw.from('item')),
];

export default {
  commands: [
    'ARSET {key} {index} {item}...',
    'ARMSET {key} ({index} {item})...',
    'ARINSERT {key} {item}...',
    'ARRING {key} {size} {item}...',
    longRun,
    'ARDEL {key} {index}...',
    'ARDELRANGE {key} ({index} {index})...',
    '(ARGET|ARSEEK) {key} {index}',
    'ARMGET {key} {index}...',
    'ARGETRANGE {key} ({near} {near}|4090 4100|18446744073709551614 18446744073709551608|9007199254740989 9007199254740994|0 1000000)',
    'ARSCAN {key} {index} {index} [LIMIT {int}]',
    '(ARLEN|ARCOUNT|ARNEXT|OBJECT ENCODING) {key}',
    'ARINFO {key} [FULL]',
    'ARINFO {key} FULL',
    'ARLASTITEMS {key} {int} [REV]',
    'AROP {key} {index} {index} (SUM|SUM|MIN|MAX|AND|OR|XOR|USED|MATCH {item})',
    'ARGREP {key} {bound} {bound} (EXACT {item}|MATCH {part}|GLOB {pattern}|RE {regex})... [AND|OR] [LIMIT {int}] [WITHVALUES] [NOCASE]',
    'ARGREP {key} - + RE {regex} [NOCASE]',
    '(DEL {key}|SET c v|COPY {key} {key} REPLACE)',
  ],
  pools: {
    key: ['a', 'a', 'a', 'a', 'b', 'b', 'c'],
    near: (draw) => draw.between(0, draw.pick([5, 20, 300])),
    index: (draw) => (draw.chance(0.75) ? draw.from('near') : draw.pick(draw.chance(0.85) ? EDGES : ODD_INDEXES)),
    bound: (draw) => (draw.chance(0.6) ? draw.pick(['-', '+']) : draw.from('index')),
    size: ['1', '3', '5', '5', '8', '20', '0', '9223372036854775807'],
    word: ['hello', 'Hello all', 'a', 'A1', 'seven77', 'eight888', 'a.b'],
    decimal: (draw) => (draw.chance(0.5) ? draw.pick(DECIMALS) : draw.between(-9999, 9999) / 100),
    item: (draw) => draw.from(draw.pick(['word', 'small', 'decimal', 'value', 'float'])),
    part: ['', 'l', 'LL', 'a', '1', 'yy', '\xff'],
    regex: (draw) =>
      draw.chance(0.1)
        ? draw.pick(BAD_REGEXES)
        : Array.from({ length: draw.between(1, 4) }, () =>
            draw.chance(0.25) ? draw.pick(UNREPEATED) : draw.pick(ATOMS) + draw.pick(QUANTIFIERS),
          ).join(''),
  },
  configs: [
    { 'array-slice-size': 256 },
    { 'array-slice-size': 65536 },
    { 'array-sparse-kmax': 0 },
    { 'array-sparse-kmax': 64 },
    { 'array-sparse-kmin': 1 },
  ],
  // A damaged range can ask for a million nulls.
  skip: ([name, , start, end]) => name === 'ARGETRANGE' && Math.abs(start - end) > 5000 && Math.abs(start - end) < 1e6,
};
