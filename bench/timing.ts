/** The CPU time of one workload on one server, warm. */
import { median } from './report.ts';
import { BATCH, commandsBefore, timedCommands, times, wordsOf } from './workload.ts';

const PIPELINE = 32;
/** A batch is doubled until it takes this long, in microseconds, so a slow command has a short one. */
const BATCH_TIME = 2000;
/** Each sample is of this much CPU time. */
const SAMPLE_TIME = 8000;
const STEADY_SAMPLES = 4;
const MOST_SAMPLES = 40;

/** The last few samples are hardly faster than any before, and V8 is not compiling in most of them. */
function isSteady(samples) {
  const [earlier, last] = [samples.slice(0, -STEADY_SAMPLES), samples.slice(-STEADY_SAMPLES)];
  return Math.min(...last) > 0.95 * Math.min(...earlier) && median(last) < 1.25 * Math.min(...samples);
}

export class Trial {
  #reply;
  #prepared;

  constructor(driver, workload) {
    this.driver = driver;
    this.workload = workload;
  }

  /** Gives `use` a trial on fresh data, and fails if the server gave any error reply meanwhile. */
  static async run(driver, workload, use) {
    const trial = new Trial(driver, workload);
    const given = Array.from(workload.given?.() ?? [], (command) => wordsOf(command));
    trial.#reply = (await driver.send([['FLUSHALL'], ['CONFIG', 'RESETSTAT'], ...given])).at(-1);
    const result = await use(trial);
    const errors = String(await driver.send([['INFO', 'errorstats']])).match(/errorstat_.*/g);
    if (errors) throw new Error(errors.join(' '));
    return result;
  }

  /** Sends the workload's first commands untimed, so that an error shows its text. */
  async tryOnce() {
    return this.driver.send(await this.#commands(1));
  }

  async fitBatch() {
    let size = 1;
    while (size < BATCH && (await this.#batch(size, 1)).total < BATCH_TIME) size *= 2;
    return size;
  }

  /** Microseconds for each command: the median of the last samples. */
  async time(size) {
    const samples = [];
    while (samples.length < MOST_SAMPLES && !isSteady(samples))
      samples.push(await this.#sample(size, Math.min(SAMPLE_TIME, ...samples)));
    return median(samples.slice(-STEADY_SAMPLES));
  }

  async #sample(size, expected) {
    const repeats = this.workload.before ? 1 : Math.ceil(SAMPLE_TIME / (expected * size));
    let [timed, total, count] = [0, 0, 0];
    while (total < SAMPLE_TIME * 0.75) {
      const spent = await this.#batch(size, repeats);
      timed += spent.timed;
      total += spent.total;
      count += size * repeats;
    }
    return timed / count;
  }

  async #batch(size, repeats) {
    const { driver, workload } = this;
    const begun = await driver.cpu();
    if (workload.before || this.#prepared?.size !== size) {
      const depth = Math.min(PIPELINE, Math.ceil(size / 4)) * (1 + (workload.followedBy?.length ?? 0));
      this.#prepared = { size, send: driver.prepare(await this.#commands(size), depth) };
    }
    const started = await driver.cpu();
    await this.#prepared.send(repeats);
    const ended = await driver.cpu();
    return { timed: ended - started, total: ended - (workload.before ? begun : started) };
  }

  /** Runs what goes before a batch, and gives the batch. */
  async #commands(size) {
    const before = times(size, (i) => commandsBefore(this.workload, i));
    const replies = await this.driver.send(before.flat());
    let last = -1;
    return before.flatMap(({ length }, i) => {
      last += length;
      return timedCommands(this.workload, i, length > 0 ? replies[last] : this.#reply);
    });
  }
}
