import { expect, test } from 'vitest';
import { together } from '../support/clients.ts';
import { range, setUp } from './support.ts';

const leaderboard = (redis) => ({
  score: (player, points) => redis.zincrby('board', points, player),
  page: (page, size) => redis.zrevrange('board', page * size, (page + 1) * size - 1),
  position: async (player) => (await redis.zrevrank('board', player)) + 1,
  sharedPlace: async (player) => (await redis.zcount('board', `(${await redis.zscore('board', player)}`, '+inf')) + 1,
});

test('a leaderboard pages by score, and breaks ties by name, backwards', async () => {
  const { redis, race } = await setUp();
  const points = Object.entries({ ann: 9, bob: 200, cy: 31, dee: 31, eve: 1 });
  await race(10, (each) => Promise.all(points.map((entry) => leaderboard(each).score(...entry))));
  const board = leaderboard(redis);
  expect(await together(4, (page) => board.page(page, 2))).toEqual([['bob', 'dee'], ['cy', 'ann'], ['eve'], []]);
  expect(await Promise.all(['dee', 'cy', 'ann'].map(board.position))).toEqual([2, 3, 4]);
  expect(await Promise.all(['dee', 'cy', 'ann'].map(board.sharedPlace))).toEqual([2, 2, 4]);
  expect(await redis.zscore('board', 'bob')).toBe('2000');
});

const cart = (redis, user) => ({
  set: (item, count) => redis.hset(`cart:${user}`, item, count),
  add: (item) => redis.hincrby(`cart:${user}`, item, 1),
  remove: (item) => redis.hdel(`cart:${user}`, item),
  lines: () => redis.hlen(`cart:${user}`),
});

test('changes to the fields of one cart do not overwrite each other', async () => {
  const { redis, race } = await setUp();
  await race(3, (each, i) => Promise.all([cart(each, 'ann').add('tea'), cart(each, 'ann').set(`cup ${i}`, 2)]));
  await cart(redis, 'ann').remove('cup 1');
  expect(await redis.hgetall('cart:ann')).toEqual({ tea: '3', 'cup 0': '2', 'cup 2': '2' });
  expect(await cart(redis, 'ann').lines()).toBe(3);
});

const follows = (redis) => ({
  common: (a, b) => redis.sinter(`follows:${a}`, `follows:${b}`),
  either: (a, b) => redis.sunion(`follows:${a}`, `follows:${b}`),
  suggest: (to, from) => redis.sdiff(`follows:${from}`, `follows:${to}`),
  draw: (user, count) => redis.srandmember(`follows:${user}`, count),
});

test('sets tell whom two users both follow, and whom to suggest', async () => {
  const { redis } = await setUp();
  await redis.multi().sadd('follows:ann', 'x', 'y').sadd('follows:bob', 'y', 'z').exec();
  const { common, either, suggest } = follows(redis);
  expect([await common('ann', 'bob'), await suggest('ann', 'bob')]).toEqual([['y'], ['z']]);
  expect((await either('ann', 'bob')).sort()).toEqual(['x', 'y', 'z']);
});

test('the winners of a draw are distinct, and everyone has a chance', async () => {
  const { redis } = await setUp();
  const entrants = range(20, (i) => `user ${i}`);
  await redis.sadd('follows:shop', entrants);
  const draws = await together(100, () => follows(redis).draw('shop', 5));
  expect(draws.map((winners) => new Set(winners).size)).toEqual(range(100, () => 5));
  expect(new Set(draws.flat())).toEqual(new Set(entrants));
});

function post(redis, item) {
  return redis.multi().lpush('timeline', item).ltrim('timeline', 0, 99).exec();
}

test('a timeline is never seen above its cap, and keeps the newest first', async () => {
  const { redis, connect } = await setUp();
  const reader = await connect();
  const lengths = await together(300, (i) => post(redis, i).then(() => reader.llen('timeline')));
  expect(Math.max(...lengths)).toBe(100);
  expect(await redis.lrange('timeline', 0, -1)).toEqual(range(100, (i) => String(299 - i)));
});

const activity = (redis) => ({
  record: (user, day) => redis.multi().setbit(`day:${day}`, user, 1).setbit(`calendar:${user}`, day, 1).exec(),
  daysOf: (user) => redis.bitcount(`calendar:${user}`),
  activeOn: (day) => redis.bitcount(`day:${day}`),
  async onStreak(day) {
    await redis.bitop('AND', `streak:${day}`, `day:${day - 1}`, `day:${day}`);
    return redis.bitcount(`streak:${day}`);
  },
});

test('bitmaps count the active users of a day, and those on a two-day streak', async () => {
  const { record, daysOf, activeOn, onStreak } = activity((await setUp()).redis);
  for (const user of [1, 7, 90_000]) await record(user, 10);
  for (const user of [7, 7, 8]) await record(user, 11);
  expect([await activeOn(10), await activeOn(11), await daysOf(7)]).toEqual([3, 2, 2]);
  expect([await onStreak(10), await onStreak(11)]).toEqual([0, 1]);
});

async function uniqueVisitors(redis, days) {
  await redis.del('visitors:period');
  await redis.pfmerge('visitors:period', ...days.map((day) => `visitors:${day}`));
  return redis.pfcount('visitors:period');
}

test('overlapping days merge into a count within three standard errors, held in 12 KB', async () => {
  const { redis } = await setUp();
  await together(3, (day) =>
    redis.pfadd(
      `visitors:${day}`,
      range(20_000, (i) => day * 10_000 + i),
    ),
  );
  expect(Math.abs((await uniqueVisitors(redis, [0, 1, 2])) / 40_000 - 1)).toBeLessThan(3 * 0.0081);
  expect(await redis.strlen('visitors:period')).toBe(12 * 1024 + 16);
});

function nearby(redis, longitude, latitude, km) {
  return redis.geosearch('shops', 'FROMLONLAT', longitude, latitude, 'BYRADIUS', km, 'km', 'ASC');
}

test('shops within reach come nearest first', async () => {
  const { redis } = await setUp();
  await redis.geoadd('shops', 0.03, 0, 'third', -0.01, 0, 'first', 0, 0.02, 'second', 1, 1, 'far');
  expect(await nearby(redis, 0, 0, 5)).toEqual(['first', 'second', 'third']);
  expect(await redis.georadius('shops', 0, 0, 5, 'km', 'COUNT', 1)).toEqual(['first']);
  expect(Number(await redis.geodist('shops', 'first', 'third', 'km'))).toBeCloseTo(4.45, 2);
});
