/** Stand-ins for the clock and the timers, for when a test runner has faked Node's own before the package loads. */
import type timers from 'node:timers';
import { scheduler } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';

export type Timers = Pick<typeof timers, 'setTimeout' | 'clearTimeout' | 'setImmediate'>;

/** A new context has a `Date` of its own. */
export function spareWallClock(): () => number {
  return runInNewContext('Date.now');
}

/** As much of Node's `Timeout` as the server uses, on top of the scheduler. */
class ScheduledTimeout {
  private waiting = new AbortController();
  private ref = true;

  constructor(
    private readonly callback: () => void,
    private readonly milliseconds: number,
  ) {}

  refresh(): this {
    this.close();
    this.waiting = new AbortController();
    const { ref, waiting } = this;
    // node:test puts its fake on the scheduler itself, and leaves the prototype alone.
    Object.getPrototypeOf(scheduler)
      .wait.call(scheduler, this.milliseconds, { ref, signal: waiting.signal })
      .then(this.callback, () => undefined);
    return this;
  }

  unref(): this {
    this.ref = false;
    return this.refresh();
  }

  close(): void {
    this.waiting.abort();
  }
}

export const SPARE_TIMERS = {
  setTimeout: (callback: () => void, milliseconds: number) => new ScheduledTimeout(callback, milliseconds).refresh(),
  clearTimeout: (timeout?: ScheduledTimeout) => timeout?.close(),
  setImmediate: (callback: () => void) => void scheduler.yield().then(callback),
} as unknown as Timers;
