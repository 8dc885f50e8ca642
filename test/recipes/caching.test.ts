import { expect, test, vi } from 'vitest';
import { together } from '../support/clients.ts';
import { range, setUp } from './support.ts';

async function cached(redis, key, load) {
  const hit = await redis.get(key);
  if (hit !== null) return JSON.parse(hit);
  const value = (await load()) ?? null;
  const seconds = value === null ? 30 : 300 + Math.floor(Math.random() * 60);
  await redis.set(key, JSON.stringify(value), 'EX', seconds);
  return value;
}

async function update(redis, key, write, pause) {
  await redis.del(key);
  await write();
  await pause();
  await redis.del(key);
}

test('a cached value is loaded once in each lifetime, and lifetimes differ', async () => {
  const { redis, clock } = await setUp();
  const load = vi.fn(() => ({ name: 'ann' }));
  const readAll = () => together(50, (i) => cached(redis, `user:${i}`, load));
  await readAll();
  expect(new Set(await together(50, (i) => redis.ttl(`user:${i}`))).size).toBeGreaterThan(5);
  clock.advance(299_000);
  expect(await readAll()).toEqual(range(50, () => ({ name: 'ann' })));
  expect(load).toHaveBeenCalledTimes(50);
  clock.advance(61_000);
  await readAll();
  expect(load).toHaveBeenCalledTimes(100);
});

test('a miss is remembered, for a shorter time', async () => {
  const { redis, clock } = await setUp();
  expect(await cached(redis, 'user', () => undefined)).toBe(null);
  expect(await cached(redis, 'user', () => 'ann')).toBe(null);
  clock.advance(30_001);
  expect(await cached(redis, 'user', () => 'ann')).toBe('ann');
});

test('the second delete removes what a slow reader put back', async () => {
  const { redis, connect } = await setUp();
  let row = 'old';
  const rowAsRead = row;
  const write = () => {
    row = 'new';
  };
  await update(redis, 'user', write, async () => {
    await cached(await connect(), 'user', () => rowAsRead);
    expect(await cached(redis, 'user', () => row)).toBe('old');
  });
  expect(await cached(redis, 'user', () => row)).toBe('new');
});

async function guardIds(redis, ids) {
  await redis.call('BF.RESERVE', 'ids', 0.01, ids.length);
  await Promise.all(ids.map((id) => redis.call('BF.ADD', 'ids', id)));
  return async (id) => Boolean(await redis.call('BF.EXISTS', 'ids', id));
}

async function isNewPage(redis, url) {
  return (await redis.sadd('crawled', url)) === 1;
}

test('a Bloom filter lets every real id through, and few absent ones', async () => {
  const mayExist = await guardIds((await setUp()).redis, range(2000));
  expect(await together(2000, mayExist)).not.toContain(false);
  expect((await together(2000, (i) => mayExist(2000 + i))).filter(Boolean).length).toBeLessThan(40);
});

test('of several crawlers, exactly one fetches each page', async () => {
  const { race } = await setUp();
  const claims = await race(10, (redis) => together(30, (page) => isNewPage(redis, `/page/${page}`)));
  expect(range(30, (page) => claims.filter((each) => each[page]).length)).toEqual(range(30, () => 1));
});

async function isFirst(redis, key) {
  return (await redis.set(key, 'taken', 'PX', 10_000, 'NX')) === 'OK';
}

test('one of 50 rebuilds a hot key, and one more if that one never finishes', async () => {
  const { race, clock } = await setUp();
  const winners = async () => (await race(50, (redis) => isFirst(redis, 'rebuilding'))).filter(Boolean).length;
  expect(await winners()).toBe(1);
  clock.advance(9999);
  expect(await winners()).toBe(0);
  clock.advance(2);
  expect(await winners()).toBe(1);
});

async function capMemory(redis, policy) {
  await redis.config('SET', 'maxmemory', '8mb', 'maxmemory-policy', policy);
}

test.each(['lru', 'lfu', 'random', 'ttl'])('volatile-%s never takes a key without a lifetime', async (kind) => {
  const { redis } = await setUp();
  await capMemory(redis, `volatile-${kind}`);
  const page = 'x'.repeat(50_000);
  const lasting = range(40, (i) => `lasting:${i}`);
  for (const key of lasting) await redis.set(key, page);
  await together(200, (i) => redis.set(`page:${i}`, page, 'EX', 600));
  expect(await redis.dbsize()).toBeLessThan((8 * 2 ** 20) / page.length);
  await expect(together(200, (i) => redis.set(`more:${i}`, page))).rejects.toThrow(/^OOM/);
  expect(await redis.keys('page:*')).toEqual([]);
  expect(await redis.exists(lasting)).toBe(40);
});

async function* walk(redis, pattern) {
  let cursor = '0';
  do {
    const [next, keys] = await redis.scan(cursor, 'MATCH', pattern, 'COUNT', 100);
    yield keys;
    cursor = next;
  } while (cursor !== '0');
}

test('a walk meets every lasting key, while others make the table grow and shrink', async () => {
  const { redis, connect } = await setUp();
  const writer = await connect();
  const lasting = range(1000, (i) => `user:${i}`);
  const passing = range(15_000, (i) => `job:${i}`);
  await writer.mset(lasting.flatMap((key) => [key, 1]));
  const pages = [];
  for await (const keys of walk(redis, 'user:*')) {
    pages.push(keys);
    if (pages.length === 3) await writer.mset(passing.flatMap((key) => [key, 1]));
    if (pages.length === 30) await writer.del(passing);
  }
  expect(pages.length).toBeGreaterThan(30);
  expect(new Set(pages.flat())).toEqual(new Set(lasting));
});
