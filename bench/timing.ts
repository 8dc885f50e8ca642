/** The CPU time of one workload on one server, warm. */
import { BATCH, commandsBefore, timedCommands, times, wordsOf } from './workload.ts';

const PIPELINE = 32;
/**
 * A batch grows until it takes this long, in microseconds, so a slow command has a short one. Its untimed commands get
 * longer, or a quick command after slow ones would have pipelines so short that only the wake-ups were timed.
 */
const BATCH_TIME = 1500;
/** Each sample takes this much CPU time, with its untimed commands and their making. */
const SAMPLE_TIME = 6000;
/** V8 optimises a short function only after thousands of calls, so it must have compiled nothing for one of these. */
const QUIET_COMMANDS = 50_000;
const QUIET_TIME = 200_000;
/** The share of a sample's time that other threads may take, for the garbage collector, and still count as quiet. */
const QUIET_SHARE = 0.15;
const MOST_WARM_UP_TIME = 2_000_000;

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
  #count = 0;
  #expected = SAMPLE_TIME;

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

  /** Runs the workload until V8's compiler, which has threads of its own, has no more to do for it. */
  async warmUp(size) {
    const limit = this.#spent + MOST_WARM_UP_TIME;
    let quietSince = { spent: this.#spent, count: this.#count };
    while (
      this.#spent < Math.min(limit, quietSince.spent + QUIET_TIME) &&
      this.#count < quietSince.count + QUIET_COMMANDS
    ) {
      const [spent, aside] = [this.#spent, this.driver.cpuAside()];
      await this.sample(size);
      if (this.driver.cpuAside() - aside > (this.#spent - spent) * QUIET_SHARE)
        quietSince = { spent: this.#spent, count: this.#count };
    }
  }

  /** Microseconds for each command. */
  async sample(size) {
    const repeats = this.workload.before ? 1 : Math.ceil(SAMPLE_TIME / (this.#expected * size));
    const enough = this.#spent + SAMPLE_TIME * 0.75;
    let [timed, count] = [0, 0];
    for (; this.#spent < enough; count += size * repeats) timed += (await this.#batch(size, repeats)).timed;
    this.#count += count;
    this.#expected = timed / count;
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
