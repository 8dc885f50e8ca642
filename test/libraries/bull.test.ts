import Bull from 'bull';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

async function openQueue({ host, port }, settings = {}) {
  const queue = new Bull('video', { redis: { host, port, connectTimeout: 60_000 }, settings });
  const errors = [];
  queue.on('error', (error) => errors.push(error));
  onTestFinished(async () => {
    await queue.close();
    expect(errors).toEqual([]);
  });
  return queue.isReady();
}

const completion = (queue, count) => eventually(async () => expect(await queue.getCompletedCount()).toBe(count));

test('Bull shares jobs between workers, and tells the producer each result', async () => {
  const server = await testServer();
  const [producer, ...workers] = await together(3, () => openQueue(server));
  const results = [];
  producer.on('global:completed', (_, result) => results.push(Number(result)));
  await eventually(async () => expect(await server.call('PUBSUB', 'CHANNELS')).toContain('bull:video:completed'));
  for (const worker of workers) worker.process(3, async ({ data }) => data.n * 2);
  await together(40, (n) => producer.add({ n }));
  await eventually(() => expect(results).toHaveLength(40));
  expect(results.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 40 }, (_, n) => n * 2));
});

test('Bull runs jobs by priority', async () => {
  const queue = await openQueue(await testServer());
  for (const priority of [30, 4, 100, 1]) await queue.add({}, { priority });
  const order = [];
  queue.process(async ({ opts }) => order.push(opts.priority));
  await completion(queue, 4);
  expect(order).toEqual([1, 4, 30, 100]);
});

test('Bull delays a job, and retries it after a failure', async () => {
  const queue = await openQueue(await testServer(), { guardInterval: 50 });
  const starts = [];
  queue.process(async () => {
    if (starts.push(Date.now()) < 3) throw new Error('busy');
    return 'encoded';
  });
  const { id, timestamp } = await queue.add({}, { delay: 60, attempts: 3, backoff: 10 });
  await completion(queue, 1);
  expect(starts[0]).toBeGreaterThanOrEqual(timestamp + 60);
  expect(await queue.getJob(id)).toMatchObject({ attemptsMade: 2, returnvalue: 'encoded' });
});
