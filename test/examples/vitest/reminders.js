import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';

const DAY_MS = 86_400_000;

const connection = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null });
const queue = new Queue('reminders', { connection });

/** Tomorrow's reminder goes out unless the user has come back, which the key `active:USER` says for an hour. */
export const worker = new Worker(
  'reminders',
  async ({ data }) => ((await connection.exists(`active:${data.user}`)) ? 'skipped' : 'sent'),
  { connection },
);

export async function signUp(user) {
  await connection.set(`active:${user}`, 1, 'EX', 3600);
  return queue.add('remind', { user }, { delay: DAY_MS });
}

export async function stop() {
  await Promise.all([worker.close(), queue.close()]);
  await connection.quit();
}
