import { embeddings } from '../../test/modules/vector-sets/support.ts';
import { BATCH, large, noise, small, times } from '../workload.ts';

const SYLLABLES = ['ka', 'lo', 'mi', 'ne', 'pu', 'ra', 'si', 'to', 've', 'zu'];
const ENDINGS = ['', 's', 'ing', 'ed'];
const VOCABULARY = 1000;
const TAGS = 20;
const PRICES = 500;

const pick = (seed, count) => Math.floor(noise(seed) * count);
const word = (n) => [...String(n).padStart(3, '0')].map((digit) => SYLLABLES[digit]).join('') + ENDINGS[n % 4];
const titleOf = (n) => times(8, (place) => word(pick(n * 16 + place, VOCABULARY)));

/** `n` chooses the content. One product in each twentieth of the catalogue is `rare`, whatever its size. */
function product(key, n, isRare = false) {
  const title = [...titleOf(n).slice(isRare ? 1 : 0), ...(isRare ? ['rare'] : [])].join(' ');
  const [tag, price] = [`kind${pick(n * 16 + 8, TAGS)}`, pick(n * 16 + 9, PRICES) + 0.99];
  return ['HSET', `product:${key}`, 'title', title, 'tag', tag, 'price', price];
}

const SCHEMA = 'SCHEMA title TEXT tag TAG price NUMERIC SORTABLE';
const CREATE = `FT.CREATE products PREFIX 1 product: ${SCHEMA}`;
const products = (count) => times(count, (i) => product(i, i, i % (count / 20) === 0));
const catalogue = (count) => () => [CREATE, ...products(count)];
const search = (query, ...options) => ['FT.SEARCH', 'products', query, ...options];
const twoWords = (count) => (i) =>
  search(
    titleOf(i % count)
      .slice(3, 5)
      .join(' '),
  );
const RARE = search('rare @tag:{kind1|kind2|kind3|kind4|kind5} @price:[0 400]', 'DIALECT', 2);
const BY_PRICE = 'FT.AGGREGATE products * GROUPBY 1 @price REDUCE COUNT 0 AS count';

function nearest(size, count, dimension, budget) {
  const next = embeddings(dimension);
  const vectors = times(count + BATCH, () => Buffer.from(next().buffer));
  const given = () => [
    `FT.CREATE items SCHEMA vector VECTOR HNSW 6 TYPE FLOAT32 DIM ${dimension} DISTANCE_METRIC COSINE`,
    ...times(count, (i) => ['HSET', `item:${i}`, 'vector', vectors[i]]),
  ];
  const options = (i) => ['PARAMS', 2, 'near', vectors[count + i], 'SORTBY', 'distance', 'RETURN', 1, 'distance'];
  const query = (i) => ['FT.SEARCH', 'items', '*=>[KNN 10 @vector $near AS distance]', ...options(i), 'DIALECT', 2];
  return size(query, { given, budget, note: `for the ten nearest of ${count} vectors` });
}

const queries = [
  [small, 100],
  [large, 20_000],
].flatMap(([size, count]) => {
  const given = catalogue(count);
  const sorted = (i) => search(`@tag:{kind${i % TAGS}} @price:[${i % 100} ${300 + (i % 100)}]`, 'SORTBY', 'price');
  const openCursor = ['FT.AGGREGATE products rare LOAD 1 @title WITHCURSOR COUNT 15'];
  const withCursors = () => ['CONFIG SET search-index-cursor-limit 10000', ...given()];
  const withSynonyms = () => [...given(), 'FT.SYNUPDATE products group SKIPINITIALSCAN rare scarce uncommon'];
  return [
    size((i) => product((i * 37) % count, count + i), { given, budget: 15, note: 'of an indexed hash' }),
    size(twoWords(count), { given, budget: 50, note: 'for two words' }),
    size(sorted, { given, budget: 300, note: 'for a tag and a range, sorted' }),
    size(RARE, { given, budget: 80, note: 'for a rare word among common conditions' }),
    size((i) => search(`${word(i).slice(0, 4)}*`), { given, budget: 1500, note: 'for a prefix' }),
    size(BY_PRICE, { given, budget: 1500 }),
    size((_, reply) => ['FT.CURSOR', 'READ', 'products', reply[1]], {
      given: withCursors,
      before: openCursor,
      budget: 50,
    }),
    size((i) => ['FT.SPELLCHECK', 'products', `${word(i)}x`], { given, budget: 400 }),
    size((i) => ['FT.EXPLAIN', ...twoWords(count)(i).slice(1)], { given, budget: 30 }),
    size((i) => ['FT.EXPLAINCLI', ...twoWords(count)(i).slice(1)], { given, budget: 30 }),
    size('FT.INFO products', { given, budget: 200 }),
    size('FT.TAGVALS products tag', { given, budget: 20 }),
    size('FT.SYNDUMP products', { given: withSynonyms, budget: 10 }),
    size('FT.GET products product:#', { given, budget: 10 }),
    size('FT.MGET products product:# product:1 product:2', { given, budget: 25 }),
    size('FT.DEL products product:#', { given, before: (i) => [product(i, i)], budget: 15 }),
    size('FT._LIST', { given, budget: 5 }),
    size('FT.CONFIG GET TIMEOUT', { given, budget: 5 }),
    size('FT.ALIASADD shop products', { given, followedBy: ['FT.ALIASDEL shop'], budget: 30 }),
    size('FT.ALIASDEL shop#', { given, before: ['FT.ALIASUPDATE shop# products'], budget: 15 }),
    size('FT.ALIASUPDATE shop products', { given, budget: 15 }),
  ];
});

/** These index the keys again, so they cost what that does: the budget of an HSET for each. */
const definitions = [
  [small, 20],
  [large, 1000],
].flatMap(([size, count]) => {
  const budget = 100 + 15 * count;
  const DROP = 'FT.DROPINDEX products';
  const given = catalogue(count);
  return [
    size(CREATE, { given: () => products(count), followedBy: [DROP], budget }),
    size(DROP, { given, followedBy: [CREATE], budget }),
    size('FT.ALTER products SCHEMA ADD note TEXT', { given, followedBy: [DROP, CREATE], budget: 2 * budget }),
    size('FT.SYNUPDATE products group rare scarce', { given, budget }),
  ];
});

const words = [
  [small, 20],
  [large, 20_000],
].flatMap(([size, count]) => {
  const phrase = (i) => titleOf(i).slice(0, 2).join(' ');
  const add = (i) => ['FT.SUGADD', 'hints', phrase(i), 1 + pick(i, 100)];
  const given = () => times(count, add);
  const withDictionary = () => [['FT.DICTADD', 'known', ...times(Math.min(count, VOCABULARY), word)]];
  return [
    size(add, { given, budget: 10 }),
    size((i) => ['FT.SUGGET', 'hints', phrase(i).slice(0, 4)], { given, budget: 100 }),
    size((i) => ['FT.SUGDEL', 'hints', phrase(i)], { given, before: (i) => [add(i)], budget: 10 }),
    size('FT.SUGLEN hints', { given, budget: 3 }),
    size('FT.DICTADD known new#', { given: withDictionary, before: ['FT.DICTDEL known new#'], budget: 10 }),
    size('FT.DICTDEL known new#', { given: withDictionary, before: ['FT.DICTADD known new#'], budget: 10 }),
    size('FT.DICTDUMP known', { given: withDictionary, budget: 200 }),
  ];
});

export const workloads = [
  ...queries,
  large(RARE, { given: catalogue(200_000), budget: 80, note: 'for the same rare word among ten times as many' }),
  nearest(small, 100, 8, 250),
  nearest(large, 5000, 128, 250),
  ...definitions,
  ...words,
];

const SAME = (name) => `It runs the code of ${name}.`;

export const untimed = {
  'ft._createifnx': SAME('FT.CREATE'),
  'ft._alterifnx': SAME('FT.ALTER'),
  'ft._dropindexifx': SAME('FT.DROPINDEX'),
  'ft.drop': SAME('FT.DROPINDEX'),
  'ft._dropifx': SAME('FT.DROPINDEX'),
  'ft._aliasaddifnx': SAME('FT.ALIASADD'),
  'ft._aliasdelifx': SAME('FT.ALIASDEL'),
  'ft.profile': 'It is refused.',
  'ft.hybrid': 'It is refused.',
};
