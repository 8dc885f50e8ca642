import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { floats, SHOP, withData } from './support.ts';

const soup = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
const ANSWERED = /^(SEARCH_[A-Z_]+ |ERR \S+ is not supported)/;

const QUERY = [
  ...'()|-~*%"\'{}[]:;\\@$= é\0',
  ...[
    'lamp',
    'the',
    'ru',
    '12',
    '1e999',
    '-inf',
    ' ',
    ' ',
    'km',
    '$q',
    '$n',
    "w'",
    '@title:',
    '@tags:{',
    '@price:[',
    '@at:[',
  ],
  ...[
    '@price>',
    '@v:[VECTOR_RANGE ',
    '=>[KNN 2 @v $q',
    '=>{$weight:',
    '=>{$slop:1}',
    ' AS ',
    'ismissing(',
    '@title|body:',
  ],
];
const EXPRESSION = [
  ...'()+-*/%^!<>,"\'\\@ é',
  ...['==', '&&', '||', '1', '0.5', '1e999', 'NULL', '@price', '@title', '@tags', '"%Y%j"', '"%s"', '"1,2"', ')', ','],
  ...'substr split format timefmt parsetime geodistance exists case day matched_terms'
    .split(' ')
    .map((name) => `${name}(`),
];

const VECTORS = [
  ...SHOP,
  'FT.ALTER shop SCHEMA ADD at GEO v VECTOR HNSW 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC IP',
  ['HSET', 'p:1', 'at', '12,12', 'v', floats(1)],
];

const answers = (reply) =>
  reply.then(
    (result) => void expect(result).toBeDefined(),
    ({ message }) => void expect(message).toMatch(ANSWERED),
  );

test(
  'any query gets results or an error of the query engine',
  async () => {
    const { run } = await withData(VECTORS);
    const commands = fc.constantFrom('FT.SEARCH shop', 'FT.EXPLAIN shop');
    const options = ['PARAMS', 4, 'q', floats(2), 'n', 3, 'WITHSCORES', 'EXPLAINSCORE', 'SUMMARIZE', 'DIALECT'];
    await fuzz(
      fc.asyncProperty(commands, soup(QUERY), fc.constantFrom(1, 2), (command, query, dialect) =>
        answers(run(command, query, ...options, dialect)),
      ),
      1500,
    );
  },
  FUZZ_TIMEOUT,
);

test(
  'any expression gets values or an error of the query engine',
  async () => {
    const { run } = await withData();
    await fuzz(
      fc.asyncProperty(soup(EXPRESSION), (expression) =>
        answers(run('FT.AGGREGATE shop lamp APPLY', expression, 'AS', 'x', 'GROUPBY', 1, '@x', 'SORTBY', 1, '@x')),
      ),
      1500,
    );
  },
  FUZZ_TIMEOUT,
);
