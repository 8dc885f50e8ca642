import { Queue, Worker } from 'bullmq';
import { inTurns, withServer } from './contenders.ts';
import { ratios, spread, table } from './report.ts';

const JOBS = 2000;
const WARM_UP_BATCHES = 3;

/** From the first `add` to the last completion. */
async function runJobs({ port }) {
  const connection = { host: '127.0.0.1', port };
  const queue = new Queue('bench', { connection });
  const worker = new Worker('bench', async ({ data }) => data.n * 2, { connection, concurrency: 10 });
  await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
  let completed = 0;
  const done = new Promise((resolve) => worker.on('completed', () => ++completed === JOBS && resolve()));
  const startedAt = performance.now();
  for (let n = 0; n < JOBS; n++) await queue.add('double', { n });
  await done;
  const elapsed = performance.now() - startedAt;
  await Promise.all([worker.close(), queue.close()]);
  return elapsed;
}

/** A cold server is the subject of test-file.ts. */
async function runWarm(server) {
  for (let batch = 0; batch < WARM_UP_BATCHES; batch++) await runJobs(server);
  return runJobs(server);
}

export async function bullmq({ pair, rounds }) {
  const [redis, resplica] = await inTurns(pair, rounds, (contender) => withServer(contender, {}, runWarm));
  const row = table('ms', 'Redis', 'resplica', 'resplica ÷ Redis');
  row('2,000 BullMQ jobs, warm', spread(redis, 0), spread(resplica, 0), spread(ratios(resplica, redis)));
}
