import Redis, { Cluster } from 'ioredis';
import { redis } from 'resplica/vitest';

vi.mock('ioredis', () => import('resplica/ioredis'));

test('a client reaches the server whatever its address', async () => {
  await new Redis('redis://redis.invalid').incr('count');
  await new Cluster([{ host: 'redis.invalid' }]).incr('count');
  expect(redis.getData()).toEqual({ count: '2' });
});
