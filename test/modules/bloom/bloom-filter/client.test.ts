import { createClient } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { rawClient, testServer } from '../../../support/server.ts';

describe.each([2, 3])('node-redis over RESP%i', (RESP) => {
  async function connect() {
    const client = await createClient({ url: (await testServer()).url, RESP }).connect();
    onTestFinished(() => client.destroy());
    return client;
  }

  test('adds items and finds them', async () => {
    const { bf } = await connect();
    expect(await bf.add('f', 'a')).toBe(true);
    expect(await bf.mAdd('f', ['a', 'b'])).toEqual([false, true]);
    expect(await bf.exists('f', 'b')).toBe(true);
    expect(await bf.mExists('f', ['a', 'c'])).toEqual([true, false]);
    expect(await bf.card('f')).toBe(2);
    expect(await bf.card('missing')).toBe(0);
  });

  test('sees a filter scale', async () => {
    const { bf } = await connect();
    await bf.insert('f', ['a', 'b', 'c'], { CAPACITY: 2, ERROR: 0.001, EXPANSION: 4 });
    expect({ ...(await bf.info('f')) }).toEqual({
      Capacity: 10,
      Size: 192,
      'Number of filters': 2,
      'Number of items inserted': 3,
      'Expansion rate': 4,
    });
  });

  test('is refused a second reservation, an item too many, and a filter it did not ask for', async () => {
    const { bf } = await connect();
    await bf.reserve('f', 0.001, 1, { NONSCALING: true });
    await expect(bf.reserve('f', 0.01, 10)).rejects.toThrow('ERR item exists');
    await bf.add('f', 'a');
    await expect(bf.add('f', 'b')).rejects.toThrow('ERR non scaling filter is full');
    await expect(bf.insert('other', 'a', { NOCREATE: true })).rejects.toThrow('ERR not found');
  });
});

test('a filter of several layers is copied chunk by chunk', async () => {
  const server = await testServer();
  const items = Array.from({ length: 500 }, (_, i) => `item ${i}`);
  await server.call('BF.MADD', 'from', ...items);
  for (let iterator = 0, chunk; ; ) {
    [iterator, chunk] = await server.callBuffer('BF.SCANDUMP', 'from', iterator);
    if (iterator === 0) break;
    await server.call('BF.LOADCHUNK', 'to', iterator, chunk);
  }
  expect(await server.call('BF.INFO', 'to')).toEqual(await server.call('BF.INFO', 'from'));
  expect(await server.call('BF.MEXISTS', 'to', ...items)).toEqual(items.map(() => 1));
  await expect(server.call('BF.LOADCHUNK', 'to', 201, 'x'.repeat(200))).rejects.toThrow('Too big for current filter');
});

test('a batch stops at the item that finds the filter full', async () => {
  const client = await rawClient(await testServer());
  expect(await client.call('BF.INSERT', 'f', 'CAPACITY', 1, 'NONSCALING', 'ITEMS', 'a', 'b', 'c')).toBe(
    '*2\r\n:1\r\n-ERR non scaling filter is full\r\n',
  );
});

test('a filter is neither made nor grown past 512 MB', async () => {
  const server = await testServer();
  await expect(server.call('BF.RESERVE', 'f', 1e-300, 2 ** 30)).rejects.toThrow('Insufficient memory');
  await server.call('BF.RESERVE', 'f', 1e-30, 1000, 'EXPANSION', 32768);
  await server.call('BF.MADD', 'f', ...Array(1000).keys());
  await expect(server.call('BF.ADD', 'f', 'one more')).rejects.toThrow('ERR problem inserting into filter');
  expect(await server.call('BF.CARD', 'f')).toBe(1000);
});

test('a filter survives DUMP and RESTORE, and goes on scaling', async () => {
  const server = await testServer();
  await server.call('BF.INSERT', 'from', 'CAPACITY', 1, 'ITEMS', 'a');
  await server.call('RESTORE', 'to', 0, await server.callBuffer('DUMP', 'from'));
  expect(await server.call('BF.MADD', 'to', 'a', 'b')).toEqual([0, 1]);
  expect(await server.call('BF.INFO', 'to', 'FILTERS')).toEqual([2]);
});
