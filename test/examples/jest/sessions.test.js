// Written for ioredis-mock: nothing here names resplica, or closes a client.
const Redis = require('ioredis');
const { logIn, nameOf } = require('./sessions');

afterEach(() => jest.useRealTimers());

test('a session lasts an hour', async () => {
  jest.useFakeTimers();
  await logIn('t1', { name: 'Ada' });
  jest.advanceTimersByTime(3_599_000);
  expect(await nameOf('t1')).toBe('Ada');
  jest.advanceTimersByTime(2000);
  expect(await nameOf('t1')).toBeNull();
});

test('a stored session is found', async () => {
  new Redis({ data: { 'session:t2': { name: 'Grace' } } });
  expect(await nameOf('t2')).toBe('Grace');
});
