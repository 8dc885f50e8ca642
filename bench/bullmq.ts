import { Queue, Worker } from 'bullmq';
import { inTurns, withServer } from './contenders.ts';
import { ratios, spread, table } from './report.ts';

const JOBS = 2000;
const BATCHES = 4;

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

/** The first batch meets a server that has just started, and runs while V8 is still compiling. */
async function runBatches(server) {
  const times = [];
  for (let batch = 0; batch < BATCHES; batch++) times.push(await runJobs(server));
  return times;
}

export async function bullmq({ pair, rounds }) {
  // Once untimed, so that neither server pays for warming up the client.
  await withServer(pair[0], {}, runBatches);
  const results = await inTurns(pair, rounds, (contender) => withServer(contender, {}, runBatches));
  const row = table('2,000 BullMQ jobs, ms', 'Redis', 'resplica', 'resplica ÷ Redis');
  for (let batch = 0; batch < BATCHES; batch++) {
    const [redis, resplica] = results.map((runs) => runs.map((times) => times[batch]));
    row(`batch ${batch + 1}`, spread(redis, 0), spread(resplica, 0), spread(ratios(resplica, redis)));
  }
}
