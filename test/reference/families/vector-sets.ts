import { identical, sameShape, sameType } from '../tolerance.ts';

/**
 * Each key has a shape of its own, so that most additions fit. The last digits of Redis's scores depend on the CPU from
 * 16 floats on, which are left out, and from 32 bytes on, where resplica's are those of a CPU with AVX2.
 */
const SHAPES = {
  a: { dimension: 3, options: [] },
  b: { dimension: 13, options: ['NOQUANT'] },
  c: { dimension: 70, options: ['BIN', 'M', '32'] },
  d: { dimension: 10, options: [], reduce: ['REDUCE', '4'] },
  e: { dimension: 37, options: ['Q8'] },
};
const ATTRIBUTES = [
  '{"n":1,"s":"red","t":["x",2,null],"on":true}',
  '{ "o": {"n": [5, "}"]}, "n": -2.5e1 , "s": "a\\"b\\n", "on": false, "t": [] }',
  '{"n":"7","s":"","t":[[1],"red"],"on":null,"a-b":3}',
  '{"n":2,"s":"dark red","t":[1,{}],"on":truer}',
  '{"n":3,"s":"0x10", "t":',
  '[1]',
  '',
];
const OPERANDS = `.n .n .s .t .on .o .a-b .none 0 1 2 -1 7 2.5 1e1 "red" 'x' "" "7" [1,2,"red"] [] null`.split(' ');
const BINARY = '+ - * / % ** > >= < <= == != in and && or ||'.split(' ');
const JUNK = ['(', ')', '[', ']', ',', '"', '.', '1.2.3', '1e', 'true', '=', '&', '-', '!', '#', '[1 2]', '[1,]', '\0'];

function expression(draw, depth) {
  if (draw.chance(0.02)) return draw.pick(JUNK);
  if (depth === 0 || draw.chance(0.25)) return draw.pick(OPERANDS);
  const inner = () => expression(draw, depth - 1);
  if (draw.chance(0.15)) return `${draw.pick(['!', 'not '])}${inner()}`;
  const joined = [inner(), draw.pick(BINARY), inner()].join(draw.chance(0.9) ? ' ' : '');
  return draw.chance(0.4) ? `(${joined})` : joined;
}

function vector(draw, dimension) {
  const isZero = draw.chance(0.02);
  const values = Array.from({ length: dimension }, () => (isZero ? 0 : draw.between(-9999, 9999) / 100));
  if (draw.chance(0.5)) return ['VALUES', dimension, ...values];
  return ['FP32', Buffer.from(new Float32Array(values).buffer).toString('latin1')];
}

function keyAndShape(draw) {
  const key = draw.from('key');
  return [key, SHAPES[draw.chance(0.93) ? key : draw.from('key')]];
}

function add(draw) {
  const [key, { dimension, options, reduce = [] }] = keyAndShape(draw);
  const rest = draw.words('[EF (50|200|200|200|0)] [SETATTR {attributes}] [SETATTR {attributes}]');
  return ['VADD', key, ...reduce, ...vector(draw, dimension), draw.from('member'), ...options, ...rest];
}

function search(draw) {
  const [key, { dimension }] = keyAndShape(draw);
  const target = draw.chance(0.3) ? ['ELE', draw.from('member')] : vector(draw, dimension);
  const rest = draw.words('[WITHATTRIBS] [EPSILON (0.3|0.5|0.7|0)] [TRUTH] [NOTHREAD] [EF 300] [FILTER-EF 500]');
  const filter = draw.chance(0.6) ? ['FILTER', expression(draw, 2)] : [];
  return ['VSIM', key, ...target, 'WITHSCORES', ...rest, ...draw.words('[COUNT (1|3|20|20|0)]'), ...filter];
}

/**
 * Elements with equal scores come in an order that depends on the random graph, and which of them COUNT leaves out
 * does too. So the scores must be the same, and so must the elements, but for those that share the last score.
 */
function sameMatches(a, b) {
  if (!a.items?.length || a.items.length !== b.items?.length || a.type !== b.type) return identical(a, b);
  const leaves = (frame) => (frame.items ? frame.items.flatMap(leaves) : [frame]);
  const isScore = ({ text }) => /^-?[\d.]+(e-\d+)?$/.test(text);
  const [ours, theirs] = [leaves(a), leaves(b)];
  const width = [2, 3].find(
    (size) => ours.length % size === 0 && ours.every((item, i) => i % size !== 1 || isScore(item)),
  );
  if (width === undefined) return identical(a, b);
  const rows = (items) =>
    items.flatMap(({ raw }, i) => {
      if (i % width !== 1) return [];
      const isLast = raw === items.at(1 - width).raw;
      return isLast ? raw : items.slice(i - 1, i - 1 + width).reduce((row, item) => row + item.raw, '');
    });
  const scores = (items) => items.filter((_, i) => i % width === 1).map(({ raw }) => raw);
  return `${scores(ours)}${rows(ours).sort()}` === `${scores(theirs)}${rows(theirs).sort()}`;
}

/** All but the random level, and the set's number among all that the server has made. */
function sameInfo(a, b) {
  const isOwn = (i) => ['max-level', 'vset-uid'].includes(a.items[i - 1]?.text);
  return a.items && b.items ? a.items.every((item, i) => isOwn(i) || identical(item, b.items[i])) : identical(a, b);
}

export default {
  // Redis answers VSIM from a thread, which the unblocking of other families would cut short.
  solo: true,
  commands: [
    ...Array(6).fill(add),
    ...Array(5).fill(search),
    'VREM {key} {member}',
    'VSETATTR {key} {member} {attributes}',
    '(VGETATTR|VISMEMBER) {key} {member}',
    '(VCARD|VDIM|VINFO|VINFO|TYPE) {key}',
    'VEMB {key} {member} [RAW]',
    'VLINKS {key} {member} [WITHSCORES]',
    'VRANDMEMBER {key} [{small}]',
    'VRANGE {key} {bound} {bound} [{small}]',
    '(DEBUG DIGEST-VALUE {key} | DEBUG DIGEST-VALUE {key} | OBJECT ENCODING {key} | RENAME {key} {key} | SET e text)',
  ],
  pools: {
    key: [...'aaaabbbccdde'],
    member: ['m', 'n', 'o', 'p', 'mm', 'o\0', '', '\xfe'],
    bound: ['-', '-', '+', '+', '[m', '(m', '[o', '(p', '[\xff', '[', 'm'],
    attributes: ATTRIBUTES,
  },
  same: { VSIM: sameMatches, VINFO: sameInfo, VLINKS: sameType, VRANDMEMBER: sameShape },
  skip: ([name, ...words]) =>
    // Its distances are NaN, which Redis ranks by chance.
    (words.includes('VALUES') && words.includes('inf')) ||
    (name === 'VRANDMEMBER' && words.some((word) => word.length > 9)) ||
    (name === 'VSIM' && words.length > 3 && !words.some((word) => /^withscores$/i.test(word))),
};
