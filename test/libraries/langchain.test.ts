import { createRequire } from 'node:module';
import { SyntheticEmbeddings } from '@langchain/core/utils/testing';
import { FluentRedisVectorStore, Num, RedisVectorStore, Tag } from '@langchain/redis';
import { expect, onTestFinished, test } from 'vitest';
import { testServer } from '../support/server.ts';

/** The version of node-redis that LangChain itself depends on. */
const require = createRequire(import.meta.url);
const { createClient } = createRequire(require.resolve('@langchain/redis'))('redis');

const embeddings = new SyntheticEmbeddings({ vectorSize: 16 });
const DOCUMENTS = [
  { pageContent: 'Cats sleep for most of the day', metadata: { topic: 'pets', year: 2019 } },
  { pageContent: 'Dogs need a walk every morning', metadata: { topic: 'pets', year: 2024 } },
  { pageContent: 'Bread rises in a warm kitchen!', metadata: { topic: 'food', year: 2024 } },
];

async function optionsFor({ url }) {
  const redisClient = createClient({ url, socket: { connectTimeout: 60_000 } });
  await redisClient.connect();
  onTestFinished(() => redisClient.disconnect());
  return { redisClient, indexName: 'notes' };
}

test('a vector store finds the nearest documents, filters them, and deletes them', async () => {
  const server = await testServer();
  const store = await RedisVectorStore.fromDocuments(DOCUMENTS, embeddings, await optionsFor(server));
  const [[nearest, distance], ...others] = await store.similaritySearchWithScore(DOCUMENTS[2].pageContent, 2);
  expect(nearest).toMatchObject(DOCUMENTS[2]);
  expect(distance).toBeCloseTo(0, 5);
  expect(others).toHaveLength(1);
  const pets = await store.similaritySearch(DOCUMENTS[2].pageContent, 3, '*pets*');
  expect(pets.map(({ metadata }) => metadata.topic)).toEqual(['pets', 'pets']);
  await store.delete({ deleteAll: true });
  expect([await store.checkIndexExists(), await server.call('DBSIZE')]).toEqual([false, 0]);
});

test('a store with typed metadata filters by tag and by number', async () => {
  const customSchema = [
    { name: 'topic', type: 'tag' },
    { name: 'year', type: 'numeric' },
  ];
  const store = new FluentRedisVectorStore(embeddings, { ...(await optionsFor(await testServer())), customSchema });
  await store.addDocuments(DOCUMENTS);
  const found = await store.similaritySearch('anything', 3, Tag('topic').eq('pets').and(Num('year').gt(2020)));
  expect(found).toMatchObject([DOCUMENTS[1]]);
});
