/** Every data command, by the CPU time that the server takes for it. The workloads are in `workloads/`. */
import { createRequire } from 'node:module';
import { overSocket, throughCall } from './drivers.ts';
import { geometricMean, table } from './report.ts';
import { FEW_SAMPLES, Trial } from './timing.ts';
import { BATCH, loadWorkloads, small, titleOf } from './workload.ts';

const UNIT = small(`SET key:# ${'x'.repeat(32)}`);
const FLOOR = 0.5;
/** Microseconds. A long path, such as a query's, is compiled only after thousands of runs. */
const LONG_WARM_UP = 800_000;

export const commands = (bench) => compare(bench, () => connectTo(bench.pair[1]));
export const embedded = (bench) => compare(bench, () => connectTo(bench.embeddedServer));
export const call = (bench) =>
  compare(bench, async () => throughCall(await createRequire(import.meta.url)('../dist/index.cjs').startServer()));

const targetOf = ({ budget, vectorTarget }) => (budget ? 1 : (vectorTarget ?? FLOOR));

async function connectTo(contender) {
  const server = await contender.start({});
  const driver = await overSocket(server);
  return { ...driver, close: () => Promise.all([driver.close(), server.close()]) };
}

/** One pair of servers runs all the workloads, so V8 compiles the shared path for a mix of commands, as in real use. */
async function compare(bench, start) {
  const [redis, ours] = [await connectTo(bench.pair[0]), await start()];
  // V8 compiles the shared path now, and not at the first workloads' expense.
  for (let round = 0; round < 3; round++) await Trial.run(ours, UNIT, (trial) => trial.time(BATCH));
  const pattern = new RegExp(bench.match, 'i');
  const results = [];
  for (const { family, workloads } of await loadWorkloads()) {
    const [startedAt, done] = [performance.now(), results.length];
    let unit;
    for (const workload of workloads) {
      const title = `${family} ${titleOf(workload)}`;
      if (!pattern.test(title)) continue;
      try {
        if (workload.budget) unit ??= await Trial.run(redis, UNIT, (trial) => trial.time(BATCH));
        const measure = (each) => (each.budget ? againstBudget(ours, each, unit) : besideRedis(redis, ours, each));
        let figures = await measure(workload);
        // Loading and compiling a family's code can outlast a whole trial. The second figure stands, even if it is worse.
        if (figures.ratio < targetOf(workload)) figures = await measure({ ...workload, warmUpTime: LONG_WARM_UP });
        results.push({ ...workload, title, ...figures });
      } catch (error) {
        console.error(`${title} failed: ${error.message}`);
        process.exitCode = 1;
      }
    }
    const seconds = ((performance.now() - startedAt) / 1000).toFixed(0);
    if (results.length > done) console.error(`${family}: ${results.length - done} workloads in ${seconds} s`);
  }
  await Promise.all([redis.close(), ours.close()]);
  report(results);
}

async function besideRedis(redis, ours, workload) {
  const [size, theirs] = await Trial.run(redis, workload, async (trial) => {
    await trial.tryOnce();
    const fitted = await trial.fitBatch();
    return [fitted, await trial.time(fitted, FEW_SAMPLES)];
  });
  const time = await Trial.run(ours, workload, (trial) => trial.time(size));
  return { theirs, time, ratio: theirs / time };
}

/** A batch that was fitted to cold code is too short, so it is fitted again. */
function againstBudget(ours, workload, unit) {
  return Trial.run(ours, workload, async (trial) => {
    await trial.tryOnce();
    await trial.time(await trial.fitBatch(), FEW_SAMPLES);
    const time = await trial.time(await trial.fitBatch());
    return { time, unit, ratio: (workload.budget * unit) / time };
  });
}

function report(results) {
  const plain = results.filter(({ budget, vectorTarget }) => !budget && !vectorTarget);
  const vector = results.filter(({ vectorTarget }) => vectorTarget);
  const budgeted = results.filter(({ budget }) => budget);
  const paired = ['Redis, µs', 'resplica, µs', 'Redis ÷ resplica'];
  worstFirst(plain, paired, ({ theirs, time, ratio }) => [theirs, time, ratio]);
  worstFirst(vector, [...paired, 'target'], ({ theirs, time, ratio, vectorTarget }) => [
    theirs,
    time,
    ratio,
    vectorTarget,
  ]);
  worstFirst(budgeted, ['resplica, µs', "in Redis's SETs", 'budget'], ({ time, unit, budget }) => [
    time,
    time / unit,
    budget,
  ]);
  const missed = (among) => `${among.filter((each) => each.ratio < targetOf(each)).length} of ${among.length}`;
  if (plain.length > 0) {
    const mean = geometricMean(plain.map(({ ratio }) => ratio)).toFixed(2);
    console.log(`Redis ÷ resplica: geometric mean ${mean}; under ${FLOOR}: ${missed(plain)}`);
  }
  if (vector.length > 0) console.log(`With vector instructions, under target: ${missed(vector)}`);
  if (budgeted.length > 0) console.log(`Over budget: ${missed(budgeted)}`);
}

function worstFirst(results, headings, figuresOf) {
  if (results.length === 0) return;
  const row = table('workload', ...headings);
  for (const result of results.toSorted((a, b) => a.ratio - b.ratio))
    row(result.title, ...figuresOf(result).map((figure) => figure.toFixed(figure < 100 ? 2 : 0)));
  console.log();
}
