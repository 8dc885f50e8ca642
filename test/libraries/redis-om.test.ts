import { Client, EntityId, Repository, Schema } from 'redis-om';
import { describe, expect, onTestFinished, test } from 'vitest';
import { testServer } from '../support/server.ts';

const FIELDS = {
  artist: { type: 'string' },
  title: { type: 'text' },
  year: { type: 'number', sortable: true },
  genres: { type: 'string[]' },
  isLive: { type: 'boolean' },
  studio: { type: 'point' },
};
const ALBUMS = [
  ['Ada', 'Walking the harbour', 1994, ['folk'], false, { longitude: 10.75, latitude: 59.91 }],
  ['Ada', 'Night walks', 2001, ['folk', 'jazz'], true, { longitude: 18.07, latitude: 59.33 }],
  ['Bo', 'Paper engines', 1987, ['rock'], false, { longitude: 10.76, latitude: 59.92 }],
].map((values) => Object.fromEntries(Object.keys(FIELDS).map((name, i) => [name, values[i]])));

const years = (albums) => albums.map(({ year }) => year);

describe.each(['JSON', 'HASH'])('a repository of %s keys', (dataStructure) => {
  async function albums() {
    const client = await new Client().open((await testServer({ emulate: 'redis-stack' })).url);
    onTestFinished(() => client.close());
    const repository = new Repository(new Schema('album', FIELDS, { dataStructure }), client);
    await repository.createIndex();
    for (const album of ALBUMS) await repository.save(album);
    return repository;
  }

  test('is searched by tags, words, ranges and place', async () => {
    const repository = await albums();
    const found = async (search) => years(await search.sortAscending('year').return.all());
    const where = (field) => repository.search().where(field);
    expect(await found(where('artist').equals('Ada'))).toEqual([1994, 2001]);
    expect(await found(where('title').matches('walk').and('isLive').is.false())).toEqual([1994]);
    expect(await found(where('genres').contains('jazz').or('year').lessThan(1990))).toEqual([1987, 2001]);
    const nearOslo = (circle) => circle.origin(10.75, 59.91).radius(20).kilometers;
    expect(await found(where('studio').inRadius(nearOslo))).toEqual([1987, 1994]);
  });

  test('follows changes, and can drop its index twice', async () => {
    const repository = await albums();
    const oldest = await repository.search().return.min('year');
    expect(await repository.fetch(oldest[EntityId])).toMatchObject(ALBUMS[2]);
    await repository.remove(oldest[EntityId]);
    expect(await repository.search().return.count()).toBe(2);
    await repository.dropIndex();
    await repository.dropIndex();
    await expect(repository.search().return.count()).rejects.toThrow('no such index');
  });
});
