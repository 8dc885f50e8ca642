import { expect, it } from 'vitest';
import { testServer } from '../../support/server.ts';

it("derives a command's documented arguments from its syntax", async () => {
  const server = await testServer();
  const [, docs] = await server.call('COMMAND', 'DOCS', 'mset');
  const plain = (name, type) => ['name', name, 'type', type, 'display_text', name];
  expect(docs.at(-1)).toEqual([
    [
      'name',
      'key-value',
      'type',
      'block',
      'flags',
      ['multiple'],
      'arguments',
      [plain('key', 'key'), plain('value', 'string')],
    ],
  ]);
});

it('documents every command', async () => {
  const server = await testServer();
  expect(await server.call('COMMAND', 'DOCS')).toHaveLength(2 * (await server.call('COMMAND', 'COUNT')));
});

it('finds the keys of a request', async () => {
  const server = await testServer();
  expect(await server.call('COMMAND', 'GETKEYS', 'MSET', 'a', 1, 'b', 2)).toEqual(['a', 'b']);
  expect(await server.call('COMMAND', 'GETKEYS', 'LMPOP', 2, 'a', 'b', 'LEFT')).toEqual(['a', 'b']);
  await expect(server.call('COMMAND', 'GETKEYS', 'LMPOP', 9, 'a', 'LEFT')).rejects.toThrow('Invalid arguments');
});

it('knows a renamed command by its new name alone', async () => {
  const server = await testServer({ config: { 'rename-command': ['ECHO repeat', 'FLUSHALL ""'] } });
  expect(await server.call('REPEAT', 'hi')).toBe('hi');
  await expect(server.call('ECHO', 'hi')).rejects.toThrow('unknown command');
  await expect(server.call('FLUSHALL')).rejects.toThrow('unknown command');
  await expect(testServer({ config: { 'rename-command': 'ECHO get' } })).rejects.toThrow('already exists');
});

it('COMMAND DOCS gives a complexity for every command and subcommand', async () => {
  const server = await testServer();
  const names = await server.call('COMMAND', 'LIST');
  const docs = await server.call('COMMAND', 'DOCS', ...names);
  const complexityOf = (name) => docs[docs.indexOf(name) + 1].find((_, i, entry) => entry[i - 1] === 'complexity');
  expect(names.filter((name) => complexityOf(name) === undefined)).toEqual([]);
  expect(['get', 'zrank', 'client|id', 'client|list'].map(complexityOf)).toEqual([
    'O(1)',
    'O(log N) for N members',
    'O(1)',
    'O(N) for N clients',
  ]);
});
