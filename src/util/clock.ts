import { performance } from 'node:perf_hooks';
import timers from 'node:timers';

// Taken once, so that a test runner's fake timers do not stop the server.
const wallClock: () => number = Date.now;
export const { setTimeout, clearTimeout, setImmediate, clearImmediate } = timers;

/** Milliseconds of real time, for measuring work. Unlike a `Clock`, it never jumps or stands still. */
export const stopwatch: () => number = performance.now.bind(performance);

/** The server's one source of time, in milliseconds since 1970. It runs with the wall clock until told otherwise. */
export class Clock {
  private offset = 0;
  private frozenAt: number | undefined = undefined;

  get isFrozen(): boolean {
    return this.frozenAt !== undefined;
  }

  now(): number {
    return this.frozenAt ?? wallClock() + this.offset;
  }

  set(time: number): void {
    if (this.isFrozen) this.frozenAt = time;
    else this.offset = time - wallClock();
  }

  /** Back in step with the wall clock, and running. */
  reset(): void {
    this.offset = 0;
    this.frozenAt = undefined;
  }

  freeze(): void {
    this.frozenAt = this.now();
  }

  resume(): void {
    const time = this.now();
    this.frozenAt = undefined;
    this.set(time);
  }
}
