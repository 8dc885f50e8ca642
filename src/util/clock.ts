import { wallClock } from '../platform/real-time.ts';

export { clearTimeout, setImmediate, setTimeout, stopwatch, type Timer } from '../platform/real-time.ts';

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
