import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { redis } from 'resplica/jest';

afterEach(() => jest.useRealTimers());

test('data, events and errors are of the classes that the test has', async () => {
  const data = { set: new Set(['a']), scores: new Map([['a', 1]]), list: ['a'], bytes: Buffer.of(0xff) };
  redis.setData(data);
  expect(redis.getData()).toStrictEqual(data);
  const listener = jest.fn();
  const heard = redis.waitFor('reply', ({ name }) => name === 'LRANGE');
  redis.on('command', listener);
  expect(await redis.call('LRANGE', 'list', 0, -1)).toStrictEqual(['a']);
  expect((await heard).reply).toStrictEqual(['a']);
  redis.off('command', listener);
  await expect(redis.call('INCR', 'list')).rejects.toThrow(Error);
  expect(listener.mock.calls).toStrictEqual([
    [{ name: 'LRANGE', args: ['list', '0', '-1'], db: 0, origin: 'embedded' }],
  ]);
  // @ts-expect-error The declarations are not `any`.
  expect(() => redis.clock.advance('soon')).toThrow(TypeError);
});

test('both clients connect and work under jest.useFakeTimers(), on one clock', async () => {
  jest.useFakeTimers();
  redis.clock.follow();
  const [one, other] = [new Redis(redis.url), await createClient({ url: redis.url }).connect()];
  await one.set('key', 'value', 'EX', 60);
  expect(await other.get('key')).toBe('value');
  jest.advanceTimersByTime(60_001);
  expect(await other.get('key')).toBeNull();
  // Neither is closed, and Jest must end all the same.
});
