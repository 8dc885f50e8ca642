/** Whatever happens to the keys, a query finds what a plain scan of them does. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startServer } from '../../../src/index.ts';
import { testFolder } from '../../support/disk.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { helpersFor } from './support.ts';

const word = fc.constantFrom(...'red reed rod blue blur bluer green grey gold go'.split(' '));
const tag = fc.constantFrom('a', 'b', 'c');
const key = fc.constantFrom('p:1', 'p:2', 'p:3', 'p:4', 'p:5', 'other');
const number = fc.integer({ min: -5, max: 400 });
const text = fc.array(word, { minLength: 1, maxLength: 5 }).map((words) => words.join(' '));
const words = (...parts) => fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)));

/** Enough writes to split the buckets of numbers, sweep the lists, and renumber the documents. */
const CHURN = `local words = {'red', 'blue', 'gold', 'red go'}
  for i = 1, 1500 do
    redis.call('HSET', 'p:x' .. (i * i + ARGV[1]) % 557, 'a', words[i % 4 + 1] .. ' red', 'n', (i * 7 + ARGV[1]) % 400)
    redis.call('FT.TAGVALS', 'shop', 'g')
  end`;

const step = fc.oneof(
  { weight: 6, arbitrary: words('HSET', key, 'a', text, 'b', text, 'g', tag, 'n', number) },
  { weight: 2, arbitrary: words('HSET', key, fc.constantFrom('a', 'b', 'n'), fc.oneof(text, number)) },
  words('HDEL', key, fc.constantFrom('a', 'g', 'n')),
  words('DEL', key),
  words('SET', key, 'text'),
  words('RENAME', key, key),
  words('EXPIRE', key, fc.constantFrom(100, 300)),
  words('HEXPIRE', key, fc.constantFrom(100, 300), 'FIELDS', '1', fc.constantFrom('a', 'n')),
  words('EVAL', fc.constant(CHURN), '0', number),
  { weight: 2, arbitrary: fc.constantFrom('wait', 'restart') },
);

const wordsOf = (value = '') => value.split(' ');
const allWords = ({ a, b }) => [...wordsOf(a), ...wordsOf(b)];

/** A query's text, and the test that a hash must pass. */
const { query } = fc.letrec((tie) => ({
  query: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      word.map((each) => [each, (hash) => allWords(hash).includes(each)]),
      word.map((each) => [`@b:${each}`, ({ b }) => wordsOf(b).includes(each)]),
      word.map((each) => [
        `${each.slice(0, 2)}*`,
        (hash) => allWords(hash).some((own) => own.startsWith(each.slice(0, 2))),
      ]),
      words(word, word)
        .filter(([x, y]) => x !== y)
        .map(([x, y]) => [
          `"${x} ${y}"`,
          ({ a, b }) => ` ${[a, b].filter(Boolean).join(' ')} `.includes(` ${x} ${y} `),
        ]),
      tag.map((each) => [`@g:{${each}}`, ({ g }) => g === each]),
      fc.constant(['ismissing(@g)', ({ g }) => g === undefined]),
      words(number, fc.constantFrom(1, 5, 300)).map(([min, span]) => [
        `@n:[${min} (${min + span}]`,
        ({ n }) => Number(n) >= min && Number(n) < min + span,
      ]),
    ),
    tie('query').map(([inner, holds]) => [`-(${inner})`, (hash) => !holds(hash)]),
    ...[
      [' ', 'every', 3],
      ['|', 'some', 10],
    ].map(([operator, quantifier, maxLength]) =>
      fc
        .array(tie('query'), { minLength: 2, maxLength })
        .map((parts) => [
          parts.map(([inner]) => `(${inner})`).join(operator),
          (hash) => parts[quantifier](([, holds]) => holds(hash)),
        ]),
    ),
  ),
}));

async function scan(server, holds) {
  const documents = Object.entries(server.getData({ ttl: false })).filter(
    ([name, value]) => name.startsWith('p:') && typeof value === 'object',
  );
  const plain = (hash) =>
    Object.fromEntries(Object.entries(hash).map(([field, value]) => [field, value.value ?? value]));
  const isIndexable = ({ n = 0 }) => !Number.isNaN(Number(n));
  return documents.flatMap(([name, hash]) => (isIndexable(plain(hash)) && holds(plain(hash)) ? [name] : [])).sort();
}

test(
  'every query agrees with a scan, through writes, expiry and restarts',
  () =>
    fuzz(
      fc.asyncProperty(fc.array(fc.tuple(step, query), { minLength: 10, maxLength: 25 }), async (history) => {
        await using server = await startServer({ config: { dir: testFolder(), appendonly: true, appendfsync: 'no' } });
        const { run, keys } = helpersFor(server);
        server.clock.freeze();
        await run('FT.CREATE shop PREFIX 1 p: SCHEMA a TEXT NOSTEM b TEXT NOSTEM g TAG INDEXMISSING n NUMERIC');
        for (const [action, [text, holds]] of history) {
          if (action === 'wait') server.clock.advance(150_000);
          else if (action === 'restart') await server.restart();
          else await server.call(...action).catch(({ message }) => expect(message).toMatch(/WRONGTYPE|no such key/));
          expect(await keys(text, 'VERBATIM', 'TIMEOUT', 0, 'DIALECT', 2), text).toEqual(await scan(server, holds));
        }
      }),
      8,
    ),
  FUZZ_TIMEOUT,
);
