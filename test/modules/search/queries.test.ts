import { expect, test } from 'vitest';
import { nodeRedis } from '../../support/clients.ts';
import { floats, products, SHOP, withData } from './support.ts';

test('an object mapper lists the indexes, makes one, and finds a hash by its tag', async () => {
  const { run } = await withData([]);
  expect(await run('FT._LIST')).toEqual([]);
  await run('FT.CREATE people ON HASH PREFIX 1 p: SCHEMA city TAG');
  await run('HSET p:1 city Oslo');
  expect(await run('FT.SEARCH people @city:{Oslo}')).toEqual([1, 'p:1', ['city', 'Oslo']]);
});

test.each([
  ['run', '1 2'],
  ['"runs"', '2'],
  ['the LAMP', '2 3'],
  ['"light shoes"', '1'],
  ['"shoes light"', '1'],
  ['"road shoes"', ''],
  ['(light road)=>{$slop: 1}', '1'],
  ['(road light)=>{$slop: 1; $inorder: true}', ''],
  ['gar* | *ack | *es* @price:[35]', '2 3 4'],
  ["w'l?m*'", '2 3'],
  ['%lump%', '2 3'],
  ['-lamp shoes', '1 4'],
  ['@title:(garden|desk) -@body:sun', '3'],
  ['@title|body:rack ~missing', '4'],
  ['@tags:{OUTDOOR | home office}', '1 2 3'],
  ['@tags:{spo*}', '1'],
  ['@price:[(20 +inf]', '1 3'],
  ['@price<=35 @price!=20', '3'],
  ['$word @price:[$least 100]', '3'],
])('in dialect 2, %s finds "%s"', async (query, found) => {
  const { keys } = await withData();
  expect(await keys(query, 'PARAMS', 4, 'word', 'Lamps', 'least', '(20', 'DIALECT', 2)).toEqual(products(found));
});

test('in dialect 1, a minus and a scope take all the words that follow', async () => {
  const { keys } = await withData();
  expect(await keys('-desk lamp')).toEqual(products('1 2 4'));
  expect(await keys('@title:lamp arm')).toEqual([]);
  expect(await keys('@title:lamp arm', 'DIALECT', 2)).toEqual(products('3'));
});

test.each([
  [['@price:[1'], 'SEARCH_SYNTAX Syntax error at offset 8 near 1'],
  [['lamp @colour:red'], 'Unknown field at offset 5 near colour'],
  [['@price:{1}'], 'Expected a TAG field at offset 0 near price'],
  [['$unset'], 'No such parameter `unset`'],
  [['('.repeat(100_000)], 'Parser stack overflow'],
  [['*', 'LIMIT', 0, 1_000_001], 'LIMIT exceeds maximum of 1000000'],
  [['*', 'SORTBY', 'colour'], 'Property `colour` not loaded nor in schema'],
  [['*', 'SOON'], 'Unknown argument `SOON` at position 1 for <main>'],
])('a malformed query is refused with its cause (%#)', async (words, text) => {
  const { run } = await withData();
  await expect(run('FT.SEARCH shop', ...words, 'DIALECT', 2)).rejects.toThrow(text);
});

test.each([
  ['FT.CREATE other SCHEMA area GEOSHAPE', 'GEOSHAPE is not supported'],
  ['FT.CREATE other SCHEMA v VECTOR SVS-VAMANA 0', 'SVS-VAMANA is not supported'],
  ['FT.PROFILE shop SEARCH QUERY *', 'FT.PROFILE is not supported'],
  ['FT.HYBRID shop SEARCH lamp', 'FT.HYBRID is not supported'],
  ['FT.INFO other', 'SEARCH_INDEX_NOT_FOUND Index not found: other'],
])('%s is refused by name', async (command, text) => {
  const { run } = await withData();
  await expect(run(command)).rejects.toThrow(text);
  expect(await run('FT._LIST')).toEqual(['shop']);
});

test('a word that a document repeats ranks it higher, by the formula of BM25', async () => {
  const { run } = await withData();
  const [, first, score] = await run('FT.SEARCH shop lamp WITHSCORES NOCONTENT');
  const [idf, length, average] = [Math.log(1 + 2.5 / 2.5), 7, 27 / 4];
  expect(first).toBe('p:3');
  expect(Number(score)).toBeCloseTo((idf * 3 * 2.2) / (3 + 1.2 * (0.25 + (0.75 * length) / average)), 5);
  expect(await run('FT.SEARCH shop lamp WITHSCORES NOCONTENT SCORER TFIDF')).toEqual([2, 'p:2', '1', 'p:3', '1']);
});

test('results are sorted and paged, and those without the field come last', async () => {
  const { run, ranked } = await withData([...SHOP, 'HSET p:5 title Gift']);
  expect(await ranked('*', 'SORTBY', 'price', 'DESC')).toEqual(products('1 3 4 2 5'));
  const page = await run('FT.SEARCH shop * SORTBY price LIMIT 1 2 WITHSORTKEYS RETURN 3 title AS name');
  expect(page).toEqual([5, 'p:4', '#20', ['name', 'Shoe rack'], 'p:3', '#35', ['name', 'Desk lamp']]);
});

test('matches are highlighted, and a long text is cut to them', async () => {
  const { run } = await withData([
    ...SHOP,
    ['HSET', 'p:5', 'body', `${'far '.repeat(30)}a kettle boils ${'away '.repeat(30)}`],
  ]);
  const marked = await run('FT.SEARCH shop run SORTBY price RETURN 1 body HIGHLIGHT TAGS [ ] LIMIT 0 1');
  expect(marked).toEqual([2, 'p:2', ['body', 'It [runs] on the sun']]);
  const [, , [, summary]] = await run('FT.SEARCH shop kettle SUMMARIZE LEN 4 HIGHLIGHT');
  expect(summary).toBe('far far a <b>kettle</b> boils away... ');
});

test.each([
  ['german', 'Die Häuser', 'haus'],
  ['chinese', '我喜欢编程', '喜欢'],
])('text in %s is found by its own rules', async (language, text, query) => {
  const { keys } = await withData([`FT.CREATE shop LANGUAGE ${language} SCHEMA t TEXT`, ['HSET', 'p:1', 't', text]]);
  expect(await keys(query)).toEqual(['p:1']);
});

test('synonyms, sounds, suffix indexes, and empty and missing fields find documents', async () => {
  const { keys } = await withData([
    'FT.CREATE shop SCHEMA t TEXT PHONETIC dm:en WITHSUFFIXTRIE g TAG INDEXEMPTY INDEXMISSING',
    ['HSET', 'p:1', 't', 'John sofa', 'g', ''],
    'HSET p:2 t incomprehensibilities',
    'FT.SYNUPDATE shop seats couch sofa',
  ]);
  const queries = ['jon', 'couch', '@g:{""}', 'ismissing(@g)', '*omprehensibilit*', '*omprehensibilix*'];
  const found = await Promise.all(queries.map((query) => keys(query, 'DIALECT', 2)));
  expect(found).toEqual([['p:1'], ['p:1'], ['p:1'], ['p:2'], ['p:2'], []]);
});

test('a radius finds the points within it', async () => {
  const { keys } = await withData([
    'FT.CREATE shop SCHEMA at GEO',
    'HSET p:1 at 10.75,59.91',
    'HSET p:2 at 18.07,59.33',
  ]);
  expect(await keys('@at:[10.7 59.9 10 km]')).toEqual(['p:1']);
  expect(await keys('@at:[10.7 59.9 500 km]')).toEqual(['p:1', 'p:2']);
});

test.each(['FLAT', 'HNSW'])(
  '%s gives the nearest vectors that pass a filter, or those in a range',
  async (algorithm) => {
    const { run, keys } = await withData([
      `FT.CREATE shop SCHEMA g TAG v VECTOR ${algorithm} 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2`,
      ...[0, 1, 2, 3, 4].map((x) => ['HSET', `p:${x}`, 'g', x % 2 ? 'odd' : 'even', 'v', floats(x, 0)]),
    ]);
    const near = ['PARAMS', 2, 'q', floats(2.5, 0), 'DIALECT', 2];
    const nearest = await run(
      'FT.SEARCH shop',
      '@g:{even}=>[KNN 2 @v $q AS d]',
      'SORTBY',
      'd',
      'RETURN',
      1,
      'd',
      ...near,
    );
    expect(nearest).toEqual([2, 'p:2', ['d', '0.25'], 'p:4', ['d', '2.25']]);
    expect(await keys('@v:[VECTOR_RANGE 0.25 $q]', ...near)).toEqual(products('2 3'));
    await expect(keys('*=>[KNN 2 @v $q SPEED 1]', ...near)).rejects.toThrow('Invalid option');
  },
);

test('a JSON document is found by any item of an array, and dialect 3 returns every match', async () => {
  const { run, keys } = await withData([
    'FT.CREATE shop ON JSON SCHEMA $.sizes[*] AS size NUMERIC $.v[*] AS v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2',
    'JSON.SET p:1 $ {"sizes":[38,44],"v":[[1],[2],[3]]}',
    'JSON.SET p:2 $ {"sizes":[40],"v":[[9]]}',
  ]);
  expect(await run('FT.SEARCH shop', '@size:[41 50]', 'RETURN', 1, 'size')).toEqual([1, 'p:1', ['size', '38']]);
  expect(await run('FT.SEARCH shop @size==44 RETURN 1 size DIALECT 3')).toEqual([1, 'p:1', ['size', '[38,44]']]);
  expect(await keys('*=>[KNN 2 @v $q]', 'PARAMS', 2, 'q', floats(0), 'DIALECT', 2)).toEqual(products('1 2'));
});

test('a prefix stands for a limited number of terms, and RESP3 says when it was cut', async () => {
  const { server } = await withData([...SHOP, 'CONFIG SET search-max-prefix-expansions 1']);
  const client = await nodeRedis(server, { RESP: 3 });
  const reply = await client.sendCommand(['FT.SEARCH', 'shop', 'ru*', 'NOCONTENT']);
  expect(reply).toMatchObject({ total_results: 1, warning: ['Max prefix expansions limit was reached'] });
});

test('a query that is out of time gives what it has, or fails if the server is set to', async () => {
  const { server, run } = await withData(['FT.CREATE shop SCHEMA n NUMERIC']);
  await server.call('EVAL', "for i = 1, 5000 do redis.call('HSET', i, 'n', i) end", 0);
  const slow = ['FT.SEARCH shop', '-@n:[0 0] '.repeat(2000), 'LIMIT', 0, 0, 'TIMEOUT', 1, 'DIALECT', 2];
  expect((await run(...slow))[0]).toBeLessThan(5000);
  await run('FT.CONFIG SET ON_TIMEOUT fail');
  await expect(run(...slow)).rejects.toThrow('Timeout limit was reached');
});

test('FT.EXPLAIN shows a word with its stems', async () => {
  const { run } = await withData();
  expect(await run('FT.EXPLAINCLI shop runs')).toEqual([
    'UNION {',
    '  runs',
    '  +run(expanded)',
    '  run(expanded)',
    '}',
    '',
  ]);
});

test('a misspelt word is corrected from the index and from dictionaries', async () => {
  const { run } = await withData([...SHOP, 'FT.DICTADD more lump']);
  const corrections = [
    ['0.5', 'lamp'],
    ['0', 'lump'],
  ];
  expect(await run('FT.SPELLCHECK shop', 'desk lemp', 'TERMS', 'INCLUDE', 'more')).toEqual([
    ['TERM', 'lemp', corrections],
  ]);
});

test('suggestions complete a prefix by score, forgive a typo, and leave no key when all are gone', async () => {
  const { run } = await withData([
    'FT.SUGADD s Hiking 1',
    'FT.SUGADD s hill 2 PAYLOAD up',
    'FT.SUGADD s Hiking 9 INCR',
  ]);
  expect(await run('FT.SUGGET s HI WITHPAYLOADS')).toEqual(['Hiking', null, 'hill', 'up']);
  expect(await run('FT.SUGGET s hyl FUZZY')).toEqual(['hill']);
  for (const text of ['Hiking', 'hill']) expect(await run('FT.SUGDEL s', text)).toBe(1);
  expect(await run('EXISTS s')).toBe(0);
});
