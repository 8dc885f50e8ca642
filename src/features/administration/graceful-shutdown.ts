/**
 * A shutdown that first lets the replicas catch up, so that stopping a primary loses none of its last writes.
 *
 * While a replica lags, writes are paused for at most `shutdown-timeout` seconds of real time. Then, or at once if none
 * lags, `engine.shutdown` saves and stops.
 */

import type { Engine, InfoFields, ShutdownOptions } from '../../engine/engine.ts';
import { Pause } from '../../engine/pause.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { stopwatch } from '../../util/clock.ts';

export const ABORTED = new Error('the shutdown was aborted');

export interface ShutdownRequest extends ShutdownOptions {
  /** Does not wait for replicas. */
  readonly now?: boolean;
}

interface Pending {
  options: ShutdownOptions;
  readonly deadline: number;
  readonly countLagging: () => number;
  readonly onFailure: ((error: unknown) => void)[];
}

export class Shutdown {
  private pending: Pending | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  get info(): InfoFields {
    if (this.pending === undefined) return {};
    return { shutdown_in_milliseconds: Math.max(0, Math.floor(this.pending.deadline - stopwatch())) };
  }

  get isPending(): boolean {
    return this.pending !== undefined;
  }

  /** `onFailure` is called, now or later, if the server goes on serving: it could not save, or was told to abort. */
  request({ now = false, ...options }: ShutdownRequest, onFailure: (error: unknown) => void): void {
    const { engine } = this;
    const timeoutMs = engine.settings['shutdown-timeout'] * 1000;
    this.pending ??= {
      options,
      deadline: stopwatch() + timeoutMs,
      countLagging: engine.service(Durability).replicas?.laggingCounter() ?? (() => 0),
      onFailure: [],
    };
    this.pending.options = options;
    this.pending.onFailure.push(onFailure);
    if (now || timeoutMs === 0 || this.pending.countLagging() === 0) {
      this.finish(this.pending);
      return;
    }
    engine.log.notice('Waiting for replicas before shutting down.');
    engine.service(Pause).begin('shutdown', 'write');
    engine.service(Durability).replicas?.requestAcks();
    engine.tick.on(this.review);
  }

  /** False if there is none to abort. */
  abort(): boolean {
    if (this.pending === undefined) return false;
    this.fail(this.pending, ABORTED);
    return true;
  }

  private readonly review = (): void => {
    const pending = this.pending as Pending;
    if (pending.countLagging() === 0 || stopwatch() >= pending.deadline) this.finish(pending);
  };

  private finish(pending: Pending): void {
    const { engine } = this;
    const lagging = pending.countLagging();
    if (lagging > 0) engine.log.warning(`Shutting down although ${lagging} of the replicas may lack the last writes`);
    engine.tick.off(this.review);
    try {
      engine.shutdown(pending.options);
    } catch (error) {
      this.fail(pending, error);
    }
  }

  private fail({ onFailure }: Pending, error: unknown): void {
    this.pending = undefined;
    this.engine.tick.off(this.review);
    this.engine.service(Pause).end('shutdown');
    for (const listener of onFailure) listener(error);
  }
}
