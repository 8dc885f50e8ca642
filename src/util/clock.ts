import { wallClock } from '../platform/real-time.ts';

export { clearTimeout, setImmediate, setTimeout, stopwatch, type Timer } from '../platform/real-time.ts';

/** The server's one source of time, in milliseconds since 1970. It runs with the wall clock until told otherwise. */
export class Clock {
  private base = wallClock;
  private offset = 0;
  private frozenAt: number | undefined = undefined;

  get isFrozen(): boolean {
    return this.frozenAt !== undefined;
  }

  /** Whether a jump has put it out of step with its base. */
  get isShifted(): boolean {
    return this.offset !== 0;
  }

  now(): number {
    return this.frozenAt ?? this.base() + this.offset;
  }

  set(time: number): void {
    if (this.isFrozen) this.frozenAt = time;
    else this.offset = time - this.base();
  }

  /** Running, and in step with the wall clock or with another base. */
  reset(base = wallClock): void {
    this.base = base;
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
