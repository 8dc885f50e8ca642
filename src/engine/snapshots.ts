/**
 * The queue for the store's one snapshot. BGSAVE, a rewrite of the AOF and a replica's full resync run one at a time.
 *
 * A job starts between two commands. The keys are then encoded in short time slices, with a turn of the event loop for
 * the clients after each, and the scan pauses while the job's output signals backpressure.
 *
 * Keys are also encoded inside commands, just before they change (copy-on-write). An encoder that throws there must
 * neither fail that command nor leave a file with a key missing, so its error is kept, and ends the job at the next
 * slice.
 */
import type { Encoder } from '../rdb/encoder.ts';
import { type Remainder, Snapshot } from '../store/snapshot.ts';
import { clearTimeout, setImmediate, setTimeout, stopwatch, type Timer } from '../util/clock.ts';
import type { Engine } from './engine.ts';

const SLICE_MS = 1;
const SLOTS_PER_STEP = 16;
const SLEEP_MS = 1;

export interface SnapshotJob {
  /**
   * Called at the snapshot's instant. It must not throw; undefined abandons the job. The encoder may still emit the
   * rest of a large value after the job is cancelled or has failed.
   */
  begin(): Encoder | undefined;
  /** Whether too much output is waiting to be written. */
  readonly hasBackpressure: boolean;
  /** The encoder has had every key and has been ended. A job that was cancelled is not told. */
  end(): void;
  /** In place of `end`: a key could not be encoded, so the output is not whole. */
  fail(error: unknown): void;
}

interface ActiveJob {
  /** Undefined once it is cancelled or has failed. The scan goes on, since the next snapshot needs it finished. */
  job: SnapshotJob | undefined;
  readonly encoder: Encoder;
  readonly snapshot: Snapshot;
  timer?: Timer;
  failure?: { readonly error: unknown };
}

export class Snapshots {
  /** The progress of the job that is running. */
  keysDone = 0;
  keysTotal = 0;
  private readonly waiting = new Set<SnapshotJob>();
  private active: ActiveJob | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  get isBusy(): boolean {
    return this.active?.job !== undefined || this.waiting.size > 0;
  }

  /** If no other is ahead, the job begins now, or as soon as the running command ends. */
  enqueue(job: SnapshotJob): void {
    this.waiting.add(job);
    this.beginNext();
  }

  cancel(job: SnapshotJob): void {
    const { active } = this;
    this.waiting.delete(job);
    if (active?.job !== job) return;
    active.job = undefined;
    clearTimeout(active.timer);
    setImmediate(() => this.work(active));
  }

  private readonly beginNext = (): void => {
    const { dispatcher, store, unitEnded } = this.engine;
    unitEnded[dispatcher.isMidCommand ? 'on' : 'off'](this.beginNext);
    for (const job of this.waiting) {
      if (this.active !== undefined || dispatcher.isMidCommand) return;
      this.waiting.delete(job);
      const encoder = job.begin();
      if (encoder === undefined) continue;
      this.keysDone = 0;
      this.keysTotal = store.databases.reduce((sum, db) => sum + db.size, 0);
      const snapshot = new Snapshot(store, (db, stored) => {
        this.keysDone++;
        const remainder = encode(active, () => encoder.add(db, stored, true));
        return remainder && guarded(active, remainder);
      });
      const active: ActiveJob = { job, encoder, snapshot };
      this.active = active;
      setImmediate(() => this.work(active));
    }
  };

  private work(active: ActiveJob): void {
    if (this.active !== active || this.engine.isStopped) return;
    if (active.failure !== undefined) conclude(active);
    const delayMsPerKey = active.job === undefined ? 0 : this.engine.settings['rdb-key-save-delay'] / 1000;
    const keysBefore = this.keysDone;
    const stopAt = stopwatch() + SLICE_MS;
    let sleepMs = 0;
    while (sleepMs < SLEEP_MS && stopwatch() < stopAt) {
      if (active.job?.hasBackpressure) {
        sleepMs = SLEEP_MS;
        break;
      }
      const isOver = active.snapshot.advance(delayMsPerKey > 0 ? 1 : SLOTS_PER_STEP);
      sleepMs = (this.keysDone - keysBefore) * delayMsPerKey;
      if (isOver && sleepMs < SLEEP_MS) {
        this.finish(active);
        return;
      }
    }
    if (sleepMs < SLEEP_MS) setImmediate(() => this.work(active));
    else active.timer = setTimeout(() => this.work(active), sleepMs).unref();
  }

  private finish(active: ActiveJob): void {
    this.active = undefined;
    encode(active, () => active.encoder.end());
    conclude(active);
    this.beginNext();
  }
}

function encode<R>(active: ActiveJob, step: () => R): R | undefined {
  return active.job === undefined || active.failure !== undefined ? undefined : attempt(active, step);
}

/** A remainder runs to its end even if its job is over, since that is what thaws its value. */
function guarded(active: ActiveJob, remainder: Remainder): Remainder {
  return {
    step: () => attempt(active, () => remainder.step()) ?? true,
    beforeEdit: (from, to) => attempt(active, () => remainder.beforeEdit(from, to)),
  };
}

function attempt<R>(active: ActiveJob, step: () => R): R | undefined {
  try {
    return step();
  } catch (error) {
    active.failure ??= { error };
    return undefined;
  }
}

function conclude(active: ActiveJob): void {
  const { job, failure } = active;
  active.job = undefined;
  if (failure === undefined) job?.end();
  else job?.fail(failure.error);
}
