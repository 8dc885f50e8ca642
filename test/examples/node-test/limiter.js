import { createClient } from 'redis';

const COUNT = `
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('EXPIRE', KEYS[1], 60) end
  return count`;

export const client = await createClient({ url: process.env.REDIS_URL }).connect();

/** Lets a user in twice a minute. It tries three times while Redis is loading. */
export async function admit(user, tries = 3) {
  try {
    return (await client.eval(COUNT, { keys: [`visits:${user}`] })) <= 2;
  } catch (error) {
    if (tries > 1 && error.message.startsWith('LOADING')) return admit(user, tries - 1);
    throw error;
  }
}
