import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { together } from '../support/clients.ts';
import { ascending, range, setUp } from './support.ts';

async function acquire(redis, key, ms) {
  const token = randomUUID();
  return (await redis.set(key, token, 'PX', ms, 'NX')) && token;
}

async function renewByScript(redis, key, token, ms) {
  const script = `if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call('PEXPIRE', KEYS[1], ARGV[2])`;
  return (await redis.eval(script, 1, key, token, ms)) === 1;
}

async function renewByWatch(redis, key, token, ms) {
  await redis.watch(key);
  if ((await redis.get(key)) === token) return (await redis.multi().pexpire(key, ms).exec()) !== null;
  await redis.unwatch();
  return false;
}

async function renewByCondition(redis, key, token, ms) {
  return (await redis.call('SET', key, token, 'IFEQ', token, 'PX', ms)) === 'OK';
}

async function releaseByCondition(redis, key, token) {
  return (await redis.call('DELEX', key, 'IFEQ', token)) === 1;
}

describe.each([
  ['a script', renewByScript, (...lock) => renewByScript(...lock, 0)],
  ['WATCH', renewByWatch, (...lock) => renewByWatch(...lock, 0)],
  ['IFEQ', renewByCondition, releaseByCondition],
])('a lock whose owner is checked by %s', (_, renew, release) => {
  test('never has two holders', async () => {
    const { redis: observer, race } = await setUp();
    await race(8, async (redis) => {
      for (let turns = 0; turns < 4; ) {
        const token = await acquire(redis, 'lock', 1000);
        if (token === null) continue;
        await redis.set('balance', Number(await redis.get('balance')) + 1);
        expect(await release(redis, 'lock', token)).toBe(true);
        turns++;
      }
    });
    expect(await observer.get('balance')).toBe('32');
  });

  test('lasts while it is renewed, and a stale owner can neither renew nor release it', async () => {
    const { redis, clock } = await setUp();
    const stale = await acquire(redis, 'lock', 1000);
    clock.advance(900);
    expect(await renew(redis, 'lock', stale, 1000)).toBe(true);
    clock.advance(900);
    expect(await acquire(redis, 'lock', 1000)).toBe(null);
    clock.advance(101);
    const owner = await acquire(redis, 'lock', 1000);
    expect([await renew(redis, 'lock', stale, 5000), await release(redis, 'lock', stale)]).toEqual([false, false]);
    expect([await redis.get('lock'), await redis.pttl('lock')]).toEqual([owner, 1000]);
  });
});

async function signIn(redis, id, user, code) {
  await redis.multi().hset(`session:${id}`, { user, recent: 1 }).expire(`session:${id}`, 1800).exec();
  await redis.hexpire(`session:${id}`, 300, 'FIELDS', 1, 'recent');
  await redis.set(`code:${user}`, code, 'EX', 60);
}

async function redeem(redis, user, code) {
  return (await redis.getdel(`code:${user}`)) === code;
}

test('another app instance sees a session, whose parts go on time', async () => {
  const { redis, connect, clock } = await setUp();
  await signIn(await connect(), 's1', 'ann', '4711');
  expect(await redis.hgetall('session:s1')).toEqual({ user: 'ann', recent: '1' });
  clock.advance(300_001);
  expect(await redis.hgetall('session:s1')).toEqual({ user: 'ann' });
  expect(await redeem(redis, 'ann', '4711')).toBe(false);
  clock.advance(1_500_000);
  expect(await redis.dbsize()).toBe(0);
});

test('a one-time code works once', async () => {
  const { redis, race } = await setUp();
  await signIn(redis, 's1', 'ann', '4711');
  expect((await race(10, (each) => redeem(each, 'ann', '4711'))).filter(Boolean)).toHaveLength(1);
});

async function reserveIds(redis, count) {
  const last = await redis.incrby('ids', count);
  return Array.from({ length: count }, (_, i) => last - i);
}

test('single ids and ranges of them never overlap, and leave no gap', async () => {
  const { race } = await setUp();
  const ids = await race(20, (redis) => together(10, (i) => (i % 2 ? redis.incr('ids') : reserveIds(redis, 9))));
  expect(ascending(ids.flat(2))).toEqual(range(1000, (i) => i + 1));
});

async function buyByScript(redis, item, count) {
  const script = `if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then return 0 end
    redis.call('DECRBY', KEYS[1], ARGV[1])
    return 1`;
  return (await redis.eval(script, 1, item, count)) === 1;
}

async function buyByWatch(redis, item, count) {
  while ((await redis.watch(item)) && Number(await redis.get(item)) >= count) {
    if (await redis.multi().decrby(item, count).exec()) return true;
  }
  await redis.unwatch();
  return false;
}

test.each([
  ['a script', buyByScript],
  ['WATCH', buyByWatch],
])('stock guarded by %s sells out, and is never oversold', async (_, buy) => {
  const { redis, race } = await setUp();
  await redis.set('stock', 25);
  expect((await race(30, (each) => buy(each, 'stock', 2))).filter(Boolean)).toHaveLength(12);
  expect(await redis.get('stock')).toBe('1');
});

async function fixedWindow(redis, key, limit, ms) {
  const [, [, used], [, retryIn]] = await redis.multi().set(key, 0, 'PX', ms, 'NX').incrby(key, 1).pttl(key).exec();
  return { allowed: used <= limit, retryIn };
}

test('a fixed window lets exactly the limit pass, and says when to come back', async () => {
  const { redis, race, clock } = await setUp();
  const hit = (each) => fixedWindow(each, 'rate', 10, 60_000);
  const passed = async () => (await race(30, hit)).filter(({ allowed }) => allowed).length;
  expect(await passed()).toBe(10);
  clock.advance(45_000);
  expect(await hit(redis)).toEqual({ allowed: false, retryIn: 15_000 });
  clock.advance(15_001);
  expect(await passed()).toBe(10);
});

async function slideByScript(redis, key, limit, ms, now) {
  const script = `redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[3] - ARGV[2])
    if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then return 0 end
    redis.call('ZADD', KEYS[1], ARGV[3], ARGV[4])
    return redis.call('PEXPIRE', KEYS[1], ARGV[2])`;
  return (await redis.eval(script, 1, key, limit, ms, now, randomUUID())) === 1;
}

async function slideByMulti(redis, key, limit, ms, now) {
  const id = randomUUID();
  const steps = redis.multi().zremrangebyscore(key, '-inf', now - ms);
  const [, , [, used]] = await steps.zadd(key, now, id).zcard(key).pexpire(key, ms).exec();
  if (used > limit) await redis.zrem(key, id);
  return used <= limit;
}

test.each([
  ['a script', slideByScript],
  ['MULTI', slideByMulti],
])('a sliding window kept by %s frees places as old requests leave it', async (_, slide) => {
  const { race, clock } = await setUp();
  const passed = async (count) =>
    (await race(count, (redis) => slide(redis, 'rate', 10, 60_000, clock.now()))).filter(Boolean).length;
  expect(await passed(4)).toBe(4);
  clock.advance(40_000);
  expect(await passed(20)).toBe(6);
  clock.advance(20_000);
  expect(await passed(20)).toBe(4);
});
