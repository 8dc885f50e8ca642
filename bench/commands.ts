/** Every data command, by the CPU time that the server takes for it. The workloads are in `workloads/`. */
import { createRequire } from 'node:module';
import { inTurns } from './contenders.ts';
import { overSocket, throughCall } from './drivers.ts';
import { geometricMean, median, ratios, table } from './report.ts';
import { Trial } from './timing.ts';
import { BATCH, loadWorkloads, small, titleOf } from './workload.ts';

const UNIT = small(`SET key:# ${'x'.repeat(32)}`);
const FLOOR = 0.5;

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
  await Trial.run(ours, UNIT, (trial) => trial.warmUp(BATCH));
  const pattern = new RegExp(bench.match, 'i');
  const results = [];
  for (const { family, workloads } of await loadWorkloads()) {
    const [startedAt, done] = [performance.now(), results.length];
    for (const workload of workloads) {
      const title = `${family} ${titleOf(workload)}`;
      if (!pattern.test(title)) continue;
      try {
        results.push({ ...workload, title, ...(await measure(redis, ours, workload, bench.rounds)) });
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

/**
 * The servers take turns at short samples, so that what else the machine does falls on both alike. For a command that
 * Redis lacks, it runs the unit of the budget.
 */
function measure(redis, ours, workload, rounds) {
  const { budget } = workload;
  return Trial.run(redis, budget ? UNIT : workload, (theirTrial) =>
    Trial.run(ours, workload, async (ourTrial) => {
      const model = budget ? ourTrial : theirTrial;
      await model.tryOnce();
      let size = await model.fitBatch();
      await ourTrial.warmUp(size);
      // A batch that was fitted to cold code is too short.
      const refitted = budget ? await ourTrial.fitBatch() : size;
      if (refitted > size) {
        size = refitted;
        await ourTrial.warmUp(size);
      }
      const samplers = [() => theirTrial.sample(budget ? BATCH : size), () => ourTrial.sample(size)];
      await samplers[0]();
      const [theirs, times] = await inTurns(samplers, rounds, (sample) => sample());
      return { theirs: median(theirs), time: median(times), ratio: (budget ?? 1) * median(ratios(theirs, times)) };
    }),
  );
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
  worstFirst(budgeted, ['resplica, µs', "in Redis's SETs", 'budget'], ({ time, ratio, budget }) => [
    time,
    budget / ratio,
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
