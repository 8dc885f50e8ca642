import { unorderedScan } from '../scans.ts';
import { sameShape, unordered } from '../tolerance.ts';

const INTEGERS = ['0', '1', '2', '3', '-1', '32767', '32768', '-32769', '2147483648', '-9223372036854775808'];

const run = (draw) => {
  const prefix = draw.pick(['', 'm']);
  return Array.from({ length: draw.pick([20, 126, 127, 128, 129, 511, 512, 513]) }, (_, i) => `${prefix}${i}`);
};

/** Commands that give the order of a packed set. */
export const ordered = [
  'SADD {key} {element}...',
  'SADD {key} {element}...',
  'SADD {key} {integer}...',
  'SREM {key} {element}...',
  'SMOVE {key} {key} {element}',
  '(SCARD|SMEMBERS) {key}',
  'SISMEMBER {key} {element}',
  'SMISMEMBER {key} {element}...',
  'SSCAN {key} 0 COUNT 100000 [MATCH {pattern}]',
  'SINTER {key}...',
  '(SINTERSTORE|SUNIONSTORE|SDIFFSTORE) {key} {key}...',
];

export const pools = {
  key: ['a', 'b', 'c', 'a', 'b', 'c', ''],
  integer: INTEGERS,
  element: (draw) => draw.from(draw.pick(['member', 'integer'])),
};

/** A pop is the same on both servers only if it takes everything, nothing, or the one member there is. */
const popsAtRandom = ([name, key, count, ...rest]) =>
  (name === 'SPOP' && key !== undefined && key !== 'single' && rest.length === 0 && !(count <= 0 || count >= 1000)) ||
  (name === 'SADD' && key === 'single' && (count !== 'm' || rest.length > 0));

export default {
  commands: [
    ...ordered,
    '(SUNION|SDIFF) {key}...',
    'SRANDMEMBER {key} [{small}|1000|-1000]',
    'SPOP {key} (0|100000|-1)',
    '(SADD single m|SPOP single [1])',
    (draw) => {
      const keys = draw.words('{key}...');
      return ['SINTERCARD', keys.length, ...keys, ...draw.words('[LIMIT {int}]...')];
    },
    (draw) => (draw.chance(0.5) ? ['SADD', draw.from('key'), ...run(draw)] : draw.words('(DEL {key}|SET c v)')),
  ],
  pools,
  configs: [
    { 'set-max-intset-entries': 3, 'set-max-listpack-entries': 5 },
    { 'set-max-intset-entries': 5, 'set-max-listpack-entries': 3 },
    { 'set-max-intset-entries': 0 },
    { 'set-max-listpack-entries': 0 },
    { 'set-max-listpack-value': 4 },
  ],
  same: {
    SMEMBERS: unordered(),
    SINTER: unordered(),
    SUNION: unordered(),
    SDIFF: unordered(),
    SPOP: unordered(),
    SSCAN: unorderedScan(1),
    SRANDMEMBER: sameShape,
  },
  skip: popsAtRandom,
};
