import { near } from '../tolerance.ts';

const TIME = 'EX {seconds} | PX {milliseconds} | EXAT {date} | PXAT {date}000';
const COMPARISON = '(IFEQ|IFNE) {value} | (IFDEQ|IFDNE) {digest}';
const text = (draw, length, letters) => Array.from({ length }, () => draw.pick(letters)).join('');

/** With GET, Redis answers a digest of the wrong length twice: with the old value, and then with the error. */
const isAnsweredTwice = (words) => {
  const upper = words.map((word) => word.toUpperCase());
  return upper.includes('GET') && upper.some((word, i) => /^IFD(EQ|NE)$/.test(word) && words[i + 1]?.length !== 16);
};

/** A damaged command may ask for a deadline that passes while the sequence runs. */
const expiresSoon = ([name, ...rest]) =>
  rest.some(
    (word, i) => word > 0 && word < 10_000 && (name.endsWith('SETEX') ? i === 1 : /^[EP]X$/i.test(rest[i - 1])),
  );

export default {
  commands: [
    'SET {key} {value}',
    'SET {key} {sized}',
    'SET {key} {number}',
    `SET {key} {value} [NX|XX|${COMPARISON}] [GET] [${TIME}|KEEPTTL]`,
    `SET {key} {value} (NX|XX|GET|KEEPTTL|PERSIST|${COMPARISON}|${TIME})...`,
    '(SETNX|GETSET|APPEND) {key} {value}',
    'SETEX {key} {seconds} {value}',
    'PSETEX {key} {milliseconds} {value}',
    '(MSET|MSETNX) ({key} {value})...',
    `MSETEX (1 {key} {value} | 2 {key} {value} {key} {value} | {int} {key} {value}) [NX|XX|KEEPTTL|${TIME}]...`,
    '(GET|GETDEL|STRLEN|DIGEST|INCR|DECR|OBJECT ENCODING|PEXPIRETIME) {key}',
    'MGET {key}...',
    `GETEX {key} [${TIME}|PERSIST] [${TIME}|PERSIST]`,
    `DELEX {key} [${COMPARISON}]`,
    '(INCRBY|DECRBY) {key} {int}',
    'INCRBYFLOAT {key} {number}',
    `INCREX {key} [BYINT {int}] [SATURATE] [LBOUND {int}] [UBOUND {int}] [${TIME}|PERSIST] [ENX]`,
    `INCREX {key} BYFLOAT {number} [SATURATE] [LBOUND {number}] [UBOUND {number}] [${TIME}|PERSIST]`,
    `INCREX {key} (BYINT {int}|BYFLOAT {float}|SATURATE|LBOUND {int}|UBOUND {float}|ENX|PERSIST|${TIME})...`,
    '(GETRANGE|SUBSTR) {key} {int} {int}',
    'SETRANGE {key} {offset} {value}',
    'MSET a {letters} b {letters}',
    'LCS {key} {key} [LEN] [IDX] [MINMATCHLEN {int}] [WITHMATCHLEN]',
    'LCS a b IDX [WITHMATCHLEN]',
    '(RENAME|COPY) {key} {key}',
    'SADD c m',
  ],
  pools: {
    key: ['a', 'a', 'a', 'b', 'b', 'c', '', 'k'.repeat(38)],
    seconds: ['100000', '200000', '100000', '0', '-1', '9223372036854775', '9223372036854776', 'x'],
    milliseconds: ['100000000', '200000000', '100000000', '0', '-1', '9223372036854775807', 'x'],
    date: ['99999999999', '88888888888', '1', '0', '-1', '9223372036854775', '9223372036854776'],
    // Of "1" and of "hello", in both letter cases.
    digest: ['65cd25028f98f158', '65CD25028F98F158', '9555e8555c62dcfd', 'z'.repeat(16), '1', ''],
    offset: ['0', '1', '3', '40', '100', '-1', '536870912', '9223372036854775807', 'x'],
    letters: (draw) => text(draw, draw.between(0, 30), ['a', 'b', 'c']),
    sized: (draw) => {
      const edge = draw.pick([2, 8, 16, 32, 40, 64, 96, 128, 240, 256, 1024, 2048]);
      return text(draw, edge + draw.between(-1, 2), ['a', '7', '\x00', '\xff']);
    },
    number: (draw) => {
      const digits = (most) => text(draw, draw.between(0, most), [...'01234567890599']);
      return draw.pick([
        () => draw.from('float'),
        () => draw.from('int'),
        () => `${draw.pick(['', '-', '+'])}${digits(6)}.${digits(24)}`,
        () => `${draw.pick(['', '-'])}${digits(24)}e${draw.between(-30, 10)}`,
        () => `0x${digits(18)}.${digits(3)}p${draw.between(-80, 10)}`,
        () => draw.pick(['1e4932', '-1e4932', '1.2e4932', '2e-4951', '1e-4951', '0e99999', '1e', '0x', 'Infinity']),
      ])();
    },
  },
  skip: (words) => (words[0] === 'SET' && isAnsweredTwice(words)) || expiresSoon(words),
  same: { PEXPIRETIME: near(2000) },
};
