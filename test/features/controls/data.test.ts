import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { testServer } from '../../support/server.ts';

const BINARY = Buffer.from([0xff, 0, 1]);

it('makes each type from its shape', async () => {
  const data = {
    s: 'żółw',
    n: 5,
    b: BINARY,
    l: ['a', 1],
    set: new Set(['x']),
    h: { f: 'v' },
    z: new Map([['m', 1.5]]),
  };
  const redis = await testServer({ data });
  const types = await Promise.all(Object.keys(data).map((key) => redis.call('TYPE', key)));
  expect(types).toEqual(['string', 'string', 'string', 'list', 'set', 'hash', 'zset']);
  expect(redis.getData()).toStrictEqual({ ...data, n: '5', l: ['a', '1'] });
});

it('wraps what a shape cannot tell, and takes it back unchanged', async () => {
  const redis = await testServer();
  redis.clock.freeze();
  await redis.call('XADD', 'stream', '1-1', 'f', 'v');
  await redis.call('BF.ADD', 'filter', 'a');
  await redis.call('HSET', 'lookalike', '$value', 'v');
  await redis.call('HSET', 'binary', BINARY, 'v');
  await redis.call('HSETEX', 'fields', 'EX', 30, 'FIELDS', 1, 'f', 'v');
  await redis.call('SET', '__proto__', 'v', 'EX', 60);
  const data = redis.getData();
  expect(data).toMatchObject({
    stream: { $type: 'stream', $value: { entries: [{ id: '1-1', fields: ['f', 'v'] }] } },
    filter: { $type: 'MBbloom--' },
    lookalike: { $type: 'hash', $value: { $value: 'v' } },
    binary: { $type: 'hash', $value: new Map([[BINARY, 'v']]) },
    fields: { f: { $value: 'v', $ttl: 30 } },
  });
  const copy = await testServer();
  copy.clock.freeze();
  copy.setData(data);
  expect(copy.getData()).toStrictEqual(data);
  expect([await copy.call('PTTL', '__proto__'), await copy.call('BF.EXISTS', 'filter', 'a')]).toEqual([60_000, 1]);
  expect(copy.getData({ ttl: false }).fields).toEqual({ f: 'v' });
});

it('round-trips any keys and values, whatever their bytes', async () => {
  const redis = await testServer();
  const bytes = fc.oneof(fc.string(), fc.constantFrom('$value', '$ttl', '__proto__'), fc.uint8Array());
  const pairs = (value) => fc.array(fc.tuple(bytes, value), { maxLength: 5 }).map((each) => new Map(each));
  const value = fc.oneof(
    bytes,
    fc.array(bytes),
    fc.array(bytes).map((members) => new Set(members)),
    pairs(fc.integer()),
    pairs(bytes).map(($value) => ({ $type: 'hash', $value })),
  );
  fc.assert(
    fc.property(pairs(value), (given) => {
      redis.setData(given);
      const data = redis.getData();
      redis.setData(data);
      expect(redis.getData()).toStrictEqual(data);
    }),
  );
});

it('sorts keys and members, so that a snapshot of the result is stable', async () => {
  const redis = await testServer({ data: { b: new Set([...'zyxwvu']), a: '' } });
  expect([Object.keys(redis.getData()), [...redis.getData().b].join('')]).toEqual([['a', 'b'], 'uvwxyz']);
});

it('replaces one database, and leaves the others', async () => {
  const redis = await testServer({ data: { old: '1' } });
  redis.setData({ other: '2' }, { db: 3 });
  redis.setData({ new: '3' });
  expect([redis.getData(), redis.getData({ db: 3 })]).toEqual([{ new: '3' }, { other: '2' }]);
});

it.each([
  [{ k: undefined }, "data['k']: a string must be"],
  [{ k: new Date() }, "data['k']: a string must be"],
  [{ k: { nested: { a: 1 } } }, "the field 'nested'"],
  [{ k: { $value: 'v', $tll: 5 } }, 'no properties but $value, $type, $ttl'],
  [{ k: { $value: 'v', $ttl: 0 } }, '$ttl must be'],
  [{ k: { $value: 'v', $type: 'tree' } }, "no value type 'tree'"],
  [{ k: new Map([['m', 'high']]) }, 'a score must be a number'],
])('refuses %j, and changes nothing', async (bad, cause) => {
  const redis = await testServer({ data: { kept: ['a'] } });
  const { usedBytes } = redis.engine.store.arena;
  expect(() => redis.setData({ good: ['a'], ...bad })).toThrow(cause);
  expect([redis.getData(), redis.engine.store.arena.usedBytes]).toEqual([{ kept: ['a'] }, usedBytes]);
  await expect(testServer({ data: bad })).rejects.toThrow(cause);
});

it('puts what it sets in the AOF', async () => {
  const redis = await testServer({ config: { dir: folderWith(), appendonly: true } });
  redis.setData({ k: 'v' });
  await redis.restart();
  expect(redis.getData()).toEqual({ k: 'v' });
});
