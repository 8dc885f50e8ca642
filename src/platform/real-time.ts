/**
 * Time and timers that a test runner cannot fake, so that a server keeps serving while the test's own timers stand
 * still. Each is taken once, as the package loads, which is enough against faking that comes later. If a fake is
 * already in place, as after a set-up file, a slower source that no runner replaces stands in for it.
 */
import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import { promisify } from 'node:util';
import { loadBuiltin } from './builtins.ts';

/** As much of Node's `Timeout` as the server uses. */
export interface Timer {
  refresh(): this;
  unref(): this;
  close(): void;
}

interface Timers {
  setTimeout(callback: (nothing?: undefined) => void, milliseconds: number): Timer;
  clearTimeout(timer: Timer | undefined): void;
  setImmediate(callback: (nothing?: undefined) => void): void;
}

/** A new context has a `Date` of its own. */
export const wallClock: () => number = String(Date.now).includes('[native code]')
  ? Date.now
  : loadBuiltin('node:vm').runInNewContext('Date.now');

/** Deno's `nodeTiming` has no duration. */
const timing: { readonly duration: number } =
  typeof performance.nodeTiming.duration === 'number'
    ? performance.nodeTiming
    : Object.create(null, { duration: { get: performance.now.bind(performance) } });

/**
 * Milliseconds of real time, for measuring work. Unlike a `Clock`, it never jumps or stands still. It is the same time
 * as `performance.now()`, which runners do replace, and which checks its receiver on every call.
 */
export function stopwatch(): number {
  return timing.duration;
}

/** Stops the whole thread. */
export function sleepBlocking(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** A timer on top of the scheduler. */
class ScheduledTimeout implements Timer {
  private waiting = new AbortController();
  private ref = true;

  constructor(
    private readonly scheduler: object,
    private readonly callback: () => void,
    private readonly milliseconds: number,
  ) {}

  refresh(): this {
    this.close();
    this.waiting = new AbortController();
    const { ref, waiting, scheduler } = this;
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

function scheduledTimers(): Timers {
  const { scheduler } = loadBuiltin('node:timers/promises');
  return {
    setTimeout: (callback: () => void, ms: number) => new ScheduledTimeout(scheduler, callback, ms).refresh(),
    clearTimeout: (timeout?: ScheduledTimeout) => timeout?.close(),
    setImmediate: (callback: () => void) => void scheduler.yield().then(callback),
  };
}

/** Node's own have a getter for their promise form, which no fake copies. */
function isNodesOwn(timer: unknown): boolean {
  return Object.getOwnPropertyDescriptor(timer, promisify.custom)?.get !== undefined;
}

export const { setTimeout, clearTimeout, setImmediate }: Timers = [timers.setTimeout, timers.setImmediate].every(
  isNodesOwn,
)
  ? (timers as Timers)
  : scheduledTimers();
