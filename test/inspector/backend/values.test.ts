import { describe, expect, it } from 'vitest';
import { spread, stock } from '../shop.ts';
import { inspected, namesIn } from '../support.ts';

describe('the key tree', () => {
  it('groups keys by colon, and lists only the open folders', async () => {
    const { tree } = await inspected({ data: { 'a:b:c': '1', 'a:b': '1', 'a:': '1', a: '1', 'z:1': '1' } });
    const [root, a, ...others] = await tree({ open: ['', 'a:', 'z:y:'].map((prefix) => [prefix, 9]) });
    expect(root.rows).toMatchObject([
      { key: 'a', type: 'string' },
      { prefix: 'a:', count: 3 },
      { prefix: 'z:', count: 1 },
    ]);
    expect(namesIn(a)).toEqual(['a:', 'a:b', 'a:b:']);
    expect(others).toEqual([]);
  });

  it('keeps the first names of a large folder with their exact counts, and counts the rest', async () => {
    const { server, tree } = await inspected();
    await server.call('MSET', ...spread(3000, (i) => [`${1000 + (i % 1000)}:${i}`, 1]));
    const [root] = await tree({ open: [['', 2]] });
    expect(root).toMatchObject({
      count: 3000,
      unlisted: 2994,
      rows: [{ prefix: '1000:', count: 3 }, { prefix: '1001:' }],
    });
  });

  it('filters by text, by glob and by type', async () => {
    const { tree } = await inspected({ data: { Apple: '1', pineapple: ['x'], 'a\\b': '1' } });
    expect(namesIn((await tree({ filter: 'apple' }))[0])).toEqual(['Apple', 'pineapple']);
    expect(namesIn((await tree({ filter: 'p*' }))[0])).toEqual(['pineapple']);
    expect(namesIn((await tree({ filter: '\\' }))[0])).toEqual(['a\\b']);
    expect(namesIn((await tree({ type: 'list' }))[0])).toEqual(['pineapple']);
  });

  it('sends only the start of a very long name', async () => {
    const { tree } = await inspected({ data: { ['k'.repeat(100_000)]: '1' } });
    expect(namesIn((await tree())[0])).toEqual([{ start: 'k'.repeat(4096), length: 100_000 }]);
  });
});

describe('a value', () => {
  it('has a view and pictures for every type that a server has', async () => {
    const { server, ask, value } = await inspected();
    await stock(server);
    const types = new Set();
    for (const key of await server.call('KEYS', '*')) {
      const { summary, sections } = await value(key);
      types.add(summary.type);
      expect(sections, key).not.toEqual([]);
      expect((await ask('inside', { key })).pictures.at(-1).source).toBe('src/store/keyspace.ts');
    }
    expect([...types]).toEqual(expect.arrayContaining([...server.engine.store.moduleTypes.keys()]));
  });

  it.each([
    ['a packed hash', 250, (i) => ['HSET', 'k', i, 'v']],
    ['a hash table', 700, (i) => ['HSET', 'k', i, 'v']],
    ['a set', 700, (i) => ['SADD', 'k', `m${i}`]],
    ['a list', 250, (i) => ['RPUSH', 'k', i]],
    ['a sorted set', 250, (i) => ['ZADD', 'k', i, i]],
    ['a stream', 250, () => ['XADD', 'k', '*', 'f', 'v']],
    ['an array', 250, (i) => ['ARSET', 'k', i * 1000, 'v']],
    ['a time series', 250, (i) => ['TS.ADD', 'k', i, i]],
    ['a vector set', 250, (i) => ['VADD', 'k', 'VALUES', 2, i, 1, `e${i}`]],
    ['suggestions', 250, (i) => ['FT.SUGADD', 'k', `Word ${i}`, 1]],
  ])('shows each element of %s once, a page at a time', async (_, count, add) => {
    const { server, value } = await inspected();
    await Promise.all(Array.from({ length: count }, (_, i) => server.call(...add(i))));
    const names = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const { sections, next } = await value('k', { cursor });
      expect(sections.at(-1).rows.length).toBeLessThanOrEqual(100);
      names.push(...sections.at(-1).rows.map(([name]) => name));
      cursor = next;
    }
    expect([names.length, new Set(names).size]).toEqual([count, count]);
  });

  it('gives each JSON value a path that names it and no other, or else none', async () => {
    const { server, value } = await inspected();
    await server.call('JSON.SET', 'k', '$', JSON.stringify({ a: 0, ' a': 1, 'q"\\': 2, 'é.[0]': [3], '': 4 }));
    const rows = (await value('k')).sections[0].rows.filter(({ kind }) => kind === 'number');
    expect(rows.filter(({ isEditable }) => !isEditable).map(({ name }) => name)).toEqual([' a']);
    for (const { path, text } of rows.filter(({ isEditable }) => isEditable))
      expect(await server.call('JSON.GET', 'k', Buffer.from(path, 'latin1'))).toBe(`[${text}]`);
  });
});

describe('the pictures', () => {
  it('show the very bytes of a listpack, with their meaning', async () => {
    const { ask } = await inspected({ data: { k: { age: '42' } } });
    const [{ runs }] = (await ask('inside', { key: 'k' })).pictures;
    expect(runs.map(({ meaning, parts }) => [meaning, ...parts.map(({ bytes }) => bytes)])).toEqual([
      ['2', '\x02\x00'],
      ['age', '\x83', 'age', '\x04'],
      ['42', '\x2a', '\x01'],
    ]);
  });

  it("name each element of a stream's block", async () => {
    const { server, ask } = await inspected();
    for (const field of ['a', 'b']) await server.call('XADD', 'k', '*', field, 'v');
    const { runs } = (await ask('inside', { key: 'k' })).pictures[1];
    expect(runs.slice(2).map(({ label }) => label)).toEqual([
      ...['live', 'deleted', 'fields', 'field', 'end of header'],
      ...['flags', 'ms delta', 'seq delta', 'value', 'elements'],
      ...['flags', 'ms delta', 'seq delta', 'fields', 'field', 'value', 'elements', 'terminator'],
    ]);
  });

  it('show both tables during a rehash, with every entry in one of them', async () => {
    const { server, ask } = await inspected();
    await server.call('HSET', 'k', ...spread(700, (i) => [i, i]));
    for (let i = 700; i < 770; i++) await server.call('HSET', 'k', i, i);
    const [{ tables }] = (await ask('inside', { key: 'k' })).pictures;
    expect(tables.map(({ size }) => size)).toEqual([1024, 2048]);
    expect(tables.flatMap(({ slots }) => slots.match(/[hd]/g))).toHaveLength(770);
  });

  it('show spans that add up to the size on every level', async () => {
    const { server, ask } = await inspected({ seed: 3 });
    await server.call('ZADD', 'k', ...spread(1500, (i) => [i, `m${i}`]));
    const [{ towers }] = (await ask('inside', { key: 'k' })).pictures;
    const sums = towers[0].links.map((_, level) =>
      towers.reduce((sum, { links }) => sum + (links[level]?.span ?? 0), 0),
    );
    expect(sums.length).toBeGreaterThan(1);
    expect(new Set(sums)).toEqual(new Set([1500]));
  });
});
