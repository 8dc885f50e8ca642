/**
 * The queue for the store's one snapshot. BGSAVE, a rewrite of the AOF and a replica's full sync each take a turn.
 *
 * A turn starts between two commands. The keys are then encoded in short slices, with a turn of the event loop for the
 * clients after each, and the walk rests while the job's output is backed up.
 *
 * Keys are also encoded inside commands, just before they change. An encoder that throws there must neither fail that
 * command nor leave a file with a key missing, so its error is kept, and ends the job at the next slice.
 */
import type { Encoder } from '../rdb/encoder.ts';
import { type Remainder, Snapshot } from '../store/snapshot.ts';
import { clearTimeout, setImmediate, setTimeout, stopwatch, type Timer } from '../util/clock.ts';
import type { Engine } from './engine.ts';

const SLICE_MS = 1;
const SLOTS_PER_STEP = 16;
const REST_MS = 1;

export interface SnapshotJob {
  /**
   * Called at the snapshot's instant. It must not throw; undefined gives up the turn. The encoder may still emit the
   * rest of a large value after the job is cancelled or has failed.
   */
  begin(): Encoder | undefined;
  /** Whether too much output is waiting to be written. */
  readonly isBackedUp: boolean;
  /** The encoder has had every key and has been ended. A job that was cancelled is not told. */
  end(): void;
  /** In place of `end`: a key could not be encoded, so the output is not whole. */
  fail(error: unknown): void;
}

interface Turn {
  /** Undefined once it is cancelled or has failed. The walk goes on, since the next snapshot needs it finished. */
  job: SnapshotJob | undefined;
  readonly encoder: Encoder;
  readonly snapshot: Snapshot;
  timer?: Timer;
  failure?: { readonly error: unknown };
}

export class Snapshots {
  /** The progress of the turn that is running. */
  keysDone = 0;
  keysTotal = 0;
  private readonly waiting = new Set<SnapshotJob>();
  private turn: Turn | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  get isBusy(): boolean {
    return this.turn?.job !== undefined || this.waiting.size > 0;
  }

  /** If no other is ahead, the job begins now, or as soon as the running command ends. */
  enqueue(job: SnapshotJob): void {
    this.waiting.add(job);
    this.beginNext();
  }

  cancel(job: SnapshotJob): void {
    const { turn } = this;
    this.waiting.delete(job);
    if (turn?.job !== job) return;
    turn.job = undefined;
    clearTimeout(turn.timer);
    setImmediate(() => this.work(turn));
  }

  private readonly beginNext = (): void => {
    const { dispatcher, store, unitEnded } = this.engine;
    unitEnded[dispatcher.isMidCommand ? 'on' : 'off'](this.beginNext);
    for (const job of this.waiting) {
      if (this.turn !== undefined || dispatcher.isMidCommand) return;
      this.waiting.delete(job);
      const encoder = job.begin();
      if (encoder === undefined) continue;
      this.keysDone = 0;
      this.keysTotal = store.databases.reduce((sum, db) => sum + db.size, 0);
      const snapshot = new Snapshot(store, (db, stored) => {
        this.keysDone++;
        const remainder = encode(turn, () => encoder.add(db, stored, true));
        return remainder && guarded(turn, remainder);
      });
      const turn: Turn = { job, encoder, snapshot };
      this.turn = turn;
      setImmediate(() => this.work(turn));
    }
  };

  private work(turn: Turn): void {
    if (this.turn !== turn || this.engine.isStopped) return;
    if (turn.failure !== undefined) conclude(turn);
    const delayMsPerKey = turn.job === undefined ? 0 : this.engine.settings['rdb-key-save-delay'] / 1000;
    const keysBefore = this.keysDone;
    const stopAt = stopwatch() + SLICE_MS;
    let restMs = 0;
    while (restMs < REST_MS && stopwatch() < stopAt) {
      if (turn.job?.isBackedUp) {
        restMs = REST_MS;
        break;
      }
      const isOver = turn.snapshot.advance(delayMsPerKey > 0 ? 1 : SLOTS_PER_STEP);
      restMs = (this.keysDone - keysBefore) * delayMsPerKey;
      if (isOver && restMs < REST_MS) {
        this.finish(turn);
        return;
      }
    }
    if (restMs < REST_MS) setImmediate(() => this.work(turn));
    else turn.timer = setTimeout(() => this.work(turn), restMs).unref();
  }

  private finish(turn: Turn): void {
    this.turn = undefined;
    encode(turn, () => turn.encoder.end());
    conclude(turn);
    this.beginNext();
  }
}

function encode<R>(turn: Turn, step: () => R): R | undefined {
  return turn.job === undefined || turn.failure !== undefined ? undefined : attempt(turn, step);
}

/** A remainder runs to its end even if its job is over, since that is what thaws its value. */
function guarded(turn: Turn, remainder: Remainder): Remainder {
  return {
    step: () => attempt(turn, () => remainder.step()) ?? true,
    beforeEdit: (from, to) => attempt(turn, () => remainder.beforeEdit(from, to)),
  };
}

function attempt<R>(turn: Turn, step: () => R): R | undefined {
  try {
    return step();
  } catch (error) {
    turn.failure ??= { error };
    return undefined;
  }
}

function conclude(turn: Turn): void {
  const { job, failure } = turn;
  turn.job = undefined;
  if (failure === undefined) job?.end();
  else job?.fail(failure.error);
}
