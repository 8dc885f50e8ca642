const { redis } = require('resplica/jest');

describe('concurrent tests', () => {
  test.concurrent.each([1, 20, 40])('keep their keys while others end (%i)', async (ms) => {
    await redis.call('SET', `key:${ms}`, ms);
    await new Promise((resolve) => setTimeout(resolve, ms));
    expect(await redis.call('GET', `key:${ms}`)).toBe(String(ms));
  });
});

test('a reset follows the last of them', () => expect(redis.getData()).toEqual({}));
