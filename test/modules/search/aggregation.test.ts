import { expect, test } from 'vitest';
import { NumberTable } from '../../../src/modules/search/aggregation/number-table.ts';
import { withData } from './support.ts';

test.each([
  ['COUNT 0', '4'],
  ['SUM 1 @price', '164.5'],
  ['AVG 1 @price', '41.125'],
  ['MIN 1 @price', '20'],
  ['MAX 1 @price', '89.5'],
  ['STDDEV 1 @price', '33.0160945601'],
  ['QUANTILE 2 @price 0.75', '35'],
  ['COUNT_DISTINCT 1 @price', '3'],
  ['TOLIST 1 @price', ['89.5', '20', '35']],
  ['RANDOM_SAMPLE 2 @price 4', ['89.5', '20', '35', '20']],
  ['FIRST_VALUE 4 @title BY @price DESC', 'Running shoes'],
])('REDUCE %s gives %s', async (reducer, value) => {
  const { run } = await withData();
  expect(await run(`FT.AGGREGATE shop * GROUPBY 0 REDUCE ${reducer} AS x`)).toEqual([1, ['x', value]]);
});

test.each([
  ['1 + @price * 2 ^ 2 ^ 0 % 7', '6'],
  ['!(@price > 20) && @title != "x"', '1'],
  ['format("%s: %s%%", upper(substr(@title, 0, -5)), @price / 3)', 'GARDEN: 6.66666666667%'],
  ['split("a, b;c", ",;")', ['a', 'b', 'c']],
  ['case(exists(@title), contains(@title, "a"), 1 / "x")', '2'],
  ['timefmt(month(1709251199), "%a %F %j %V")', 'Thu 2024-02-01 032 05'],
  ['parsetime("29 Feb 2024 11:59 PM", "%d %b %Y %I:%M %p")', '1709251140'],
  ['floor(geodistance("10.75,59.91", 18.07, 59.33) / 1000)', '416'],
  ['matched_terms()', ['garden']],
])('APPLY %s gives %s', async (expression, value) => {
  const { run } = await withData();
  const [, row] = await run('FT.AGGREGATE shop garden LOAD 1 @title APPLY', expression, 'AS', 'x');
  expect(row.at(-1)).toEqual(value);
});

test.each([
  ['1 +* 2', "Syntax error at offset 3 near '*'"],
  ['nope(1)', "Unknown function name 'nope'"],
  ['@colour', 'Property `colour` not loaded nor in pipeline'],
  ['@tags', 'consider using EXISTS'],
  ['('.repeat(5000), 'too complex'],
])('a faulty expression is refused with its cause (%#)', async (expression, text) => {
  const { run } = await withData();
  await expect(run('FT.AGGREGATE shop * APPLY', expression)).rejects.toThrow(text);
});

test('a list puts its row in a group for each item, and groups can be filtered and sorted', async () => {
  const { run } = await withData();
  const steps = 'FILTER exists(@tags) APPLY split(lower(@tags)) AS tag GROUPBY 1 @tag REDUCE COUNT 0 AS n';
  expect(await run(`FT.AGGREGATE shop * ${steps} SORTBY 4 @n DESC @tag ASC MAX 2`)).toEqual([
    3,
    ['tag', 'outdoor', 'n', '2'],
    ['tag', 'home office', 'n', '1'],
  ]);
});

test('a cursor gives each row once whatever is written meanwhile, and ends when it is left unread', async () => {
  const { server, run } = await withData();
  const open = () => run('FT.AGGREGATE shop * LOAD 1 @__key WITHCURSOR COUNT 3 MAXIDLE 60000');
  const [[first, id], [, idle]] = [await open(), await open()];
  await run('HSET p:4 price 1');
  expect(first.slice(1)).toHaveLength(3);
  expect(await run('FT.CURSOR READ shop', id)).toEqual([[1, ['__key', 'p:4']], 0]);
  server.clock.advance(60_000);
  await expect(run('FT.CURSOR READ shop', idle)).rejects.toThrow('Cursor not found');
});

test('the table of numbers keeps every key as it grows, and takes -0 for 0', () => {
  const table = new NumberTable();
  const keys = Array.from({ length: 5000 }, (_, i) => i / 8);
  for (const [i, key] of keys.entries()) table.add(key, i);
  expect(keys.filter((key, i) => table.get(key) !== i)).toEqual([]);
  expect([table.get(-0), table.get(0.1)]).toEqual([0, -1]);
});
