import { expect, it } from 'vitest';
import { observedServer } from '../support/observed-server.ts';
import { showFrame } from '../support/resp.ts';
import { rawClient, testServer } from '../support/server.ts';

const next = async (client) => showFrame(await client.frame());

it('gives each subscriber the message in its own protocol', async () => {
  const server = await testServer();
  const [old, modern, byPattern] = await Promise.all([server, server, server].map(rawClient));
  await modern.call('HELLO', 3);
  await Promise.all([
    old.call('SUBSCRIBE', 'news'),
    modern.call('SUBSCRIBE', 'news'),
    byPattern.call('PSUBSCRIBE', 'n*'),
  ]);
  expect(await server.call('PUBLISH', 'news', 'hi')).toBe(3);
  expect(await next(old)).toBe('*["message" "news" "hi"]');
  expect(await next(modern)).toBe('>["message" "news" "hi"]');
  expect(await next(byPattern)).toBe('*["pmessage" "n*" "news" "hi"]');
});

it("holds a client's message to itself until its reply is whole", async () => {
  const client = await rawClient(await testServer());
  for (const line of ['HELLO 3', 'SUBSCRIBE me', 'MULTI', 'PUBLISH me hi', 'PING'])
    await client.call(...line.split(' '));
  expect(await client.call('EXEC')).toBe('*2\r\n:1\r\n+PONG\r\n');
  expect(await next(client)).toBe('>["message" "me" "hi"]');
});

it('keeps shard channels apart from the others', async () => {
  const server = await testServer();
  await (await rawClient(server)).call('SSUBSCRIBE', 'news');
  expect([await server.call('PUBLISH', 'news', 'a'), await server.call('SPUBLISH', 'news', 'b')]).toEqual([0, 1]);
});

it('forgets a subscriber that left', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  await client.call('SUBSCRIBE', 'news');
  client.close();
  await expect.poll(() => server.call('PUBSUB', 'CHANNELS')).toEqual([]);
});

it('announces a key that expires with nobody looking', async () => {
  const server = await testServer({ config: { 'notify-keyspace-events': 'Ex' } });
  const client = await rawClient(server);
  await client.call('PSUBSCRIBE', '*');
  await server.call('SET', 'k', 'v', 'PX', 1);
  expect(await next(client)).toBe('*["pmessage" "*" "__keyevent@0__:expired" "k"]');
});

it('announces hash fields on the four subkey channels', async () => {
  const server = await testServer({ config: { 'notify-keyspace-events': 'hSTIV' } });
  const client = await rawClient(server);
  await client.call('PSUBSCRIBE', '*');
  await server.call('HSET', 'h', 'f,1', 'v');
  const frames = await Promise.all([1, 2, 3, 4].map(() => client.frame()));
  expect(frames.map(({ items }) => `${items[2].text} ${items[3].text}`)).toEqual([
    '__subkeyspace@0__:h hset|3:f,1',
    '__subkeyevent@0__:hset 1:h|3:f,1',
    '__subkeyspaceitem@0__:h\nf,1 hset',
    '__subkeyspaceevent@0__:hset|h 3:f,1',
  ]);
});

it("sends a message to the replicas in its publisher's database, and keeps it out of the AOF", async () => {
  const { engine, run, log } = await observedServer();
  const sent = [];
  engine.propagation.toReplicas.on((db, argv) => sent.push(`${db} ${argv.join(' ')}`));
  for (const line of ['SELECT 3', 'PUBLISH news hello']) await run(line);
  expect([sent, log]).toEqual([['3 PUBLISH news hello'], []]);
});
