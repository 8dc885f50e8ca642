/** The CPU time of one workload on one server, warm. */
import { median } from './report.ts';
import { BATCH, commandsBefore, timedCommands, times, wordsOf } from './workload.ts';

const PIPELINE = 32;
/**
 * A batch grows until it takes this long, in microseconds, so a slow command has a short one. Its untimed commands get
 * longer, or a quick command after slow ones would have pipelines so short that only the wake-ups were timed.
 */
const BATCH_TIME = 1500;
/** Each sample takes this much CPU time, with its untimed commands and their making. */
const SAMPLE_TIME = 6000;
/** V8 optimises a short function only after thousands of calls, and until then the samples look steady. */
const WARM_UP_COMMANDS = 10_000;
const WARM_UP_TIME = 60_000;
const STEADY_SAMPLES = 4;
/** Redis compiles nothing, so this many are enough for it. */
export const FEW_SAMPLES = 3;
const MOST_SAMPLES = 30;
/** Sampling ends after this much CPU time, steady or not. */
const MOST_TIME = 600_000;

/** The last few samples are hardly faster than any before, and V8 is not compiling in most of them. */
function isSteady(samples) {
  const [earlier, last] = [samples.slice(0, -STEADY_SAMPLES), samples.slice(-STEADY_SAMPLES)];
  return Math.min(...last) > 0.95 * Math.min(...earlier) && median(last) < 1.25 * Math.min(...samples);
}

let lastSetUp;

/** Neighbouring trials often start from the same data, which takes longer to make than to send. */
function setUpFor({ given }) {
  if (lastSetUp === undefined || lastSetUp.given !== given) {
    const commands = Array.from(given?.() ?? [], (command) => wordsOf(command));
    lastSetUp = { given, commands: [['FLUSHALL'], ['CONFIG', 'RESETSTAT'], ...commands] };
  }
  return lastSetUp.commands;
}

export class Trial {
  #reply;
  #before;
  #prepared;
  #spent = 0;

  constructor(driver, workload) {
    this.driver = driver;
    this.workload = workload;
  }

  /** Gives `use` a trial on fresh data, and fails if the server gave any error reply meanwhile. */
  static async run(driver, workload, use) {
    const trial = new Trial(driver, workload);
    trial.#reply = (await driver.send(setUpFor(workload))).at(-1);
    const result = await use(trial);
    const errors = String(await driver.send([['INFO', 'errorstats']])).match(/errorstat_.*/g);
    if (errors) throw new Error(errors.join(' '));
    return result;
  }

  /** Sends the workload's first commands untimed, so that an error shows its text. */
  async tryOnce() {
    return this.driver.send(this.#commands(await this.#runBefore(1)));
  }

  /** A batch must be slow twice, since once may be a pause that has nothing to do with it. */
  async fitBatch() {
    const isQuick = async (size) => {
      const { timed, total } = await this.#batch(size, 1);
      return timed < BATCH_TIME && total < SAMPLE_TIME;
    };
    let size = 2;
    while (size < BATCH && ((await isQuick(size)) || (await isQuick(size)))) size *= 4;
    return size;
  }

  /** Microseconds for each command: the median of the last samples, or the best if they never grew steady. */
  async time(size, most = MOST_SAMPLES) {
    if (most > FEW_SAMPLES) await this.#warmUp(size);
    const samples = [];
    const limit = this.#spent + MOST_TIME;
    while (samples.length < FEW_SAMPLES || (samples.length < most && this.#spent < limit && !isSteady(samples)))
      samples.push(await this.#sample(size, Math.min(SAMPLE_TIME, ...samples)));
    const isCompiling = samples.length > FEW_SAMPLES && !isSteady(samples);
    return isCompiling ? Math.min(...samples) : median(samples.slice(-STEADY_SAMPLES));
  }

  /** A quick command among slow untimed ones needs longer to reach its count. */
  async #warmUp(size) {
    const { before, warmUpTime } = this.workload;
    const limit = this.#spent + (warmUpTime ?? WARM_UP_TIME * (before && this.workload.size === 'small' ? 5 : 1));
    for (let count = 0, repeats = 1; count < WARM_UP_COMMANDS && this.#spent < limit; ) {
      const { total } = await this.#batch(size, repeats);
      count += size * repeats;
      if (!before && total < SAMPLE_TIME) repeats *= 2;
    }
  }

  async #sample(size, expected) {
    const repeats = this.workload.before ? 1 : Math.ceil(SAMPLE_TIME / (expected * size));
    const enough = this.#spent + SAMPLE_TIME * 0.75;
    let [timed, count] = [0, 0];
    for (; this.#spent < enough; count += size * repeats) timed += (await this.#batch(size, repeats)).timed;
    return timed / count;
  }

  async #batch(size, repeats) {
    const { driver, workload } = this;
    const own = process.cpuUsage();
    const begun = workload.before ? await driver.cpu() : undefined;
    const replies = await this.#runBefore(size);
    const usesReply = workload.before && typeof workload.timed === 'function' && workload.timed.length > 1;
    if (usesReply || this.#prepared?.size !== size) {
      const depth = Math.min(PIPELINE, Math.ceil(size / 4)) * (1 + (workload.followedBy?.length ?? 0));
      this.#prepared = { size, send: driver.prepare(this.#commands(replies), depth) };
    }
    const making = workload.before ? process.cpuUsage(own).user : 0;
    const started = await driver.cpu();
    await this.#prepared.send(repeats);
    const ended = await driver.cpu();
    const total = ended - (begun ?? started);
    this.#spent += total + making;
    return { timed: ended - started, total };
  }

  /** Runs what goes before a batch, and gives the last reply for each i. */
  async #runBefore(size) {
    if (this.#before?.each.length !== size) {
      const each = times(size, (i) => commandsBefore(this.workload, i));
      this.#before = { each, all: each.flat() };
    }
    const replies = await this.driver.send(this.#before.all);
    let last = -1;
    return this.#before.each.map(({ length }) => {
      last += length;
      return length > 0 ? replies[last] : this.#reply;
    });
  }

  #commands(replies) {
    return replies.flatMap((reply, i) => timedCommands(this.workload, i, reply));
  }
}
