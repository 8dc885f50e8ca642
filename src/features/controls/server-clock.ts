import { Housekeeping } from '../../engine/common.lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import { inspect } from '../../platform/inspect.ts';
import { Clock } from '../../util/clock.ts';

/** The latest time that a Date can hold. */
const LAST_DATE = 8.64e15;

/** The time of one server, or of all in a topology. It runs normally unless frozen, and can jump in either state. */
export class ServerClock {
  /** @internal */
  readonly source = new Clock();
  private readonly engines = new Set<Engine>();
  private readonly startTime: number | undefined;

  /** @internal */
  constructor(start?: Date | number) {
    this.startTime = start === undefined ? undefined : timeOf(start);
    if (this.startTime !== undefined) this.source.set(this.startTime);
  }

  /** In milliseconds since 1970, as `Date.now` gives it. */
  now(): number {
    return this.source.now();
  }

  /** When this returns, all that fell due has happened: keys are gone and notified, blocked commands timed out. */
  advance(milliseconds: number): void {
    if (!Number.isFinite(milliseconds) || milliseconds < 0) {
      throw new TypeError(`clock.advance takes a number of milliseconds, at least 0, not ${inspect(milliseconds)}`);
    }
    this.set(this.now() + milliseconds);
  }

  /** As `advance`, and it may go backwards. */
  set(time: Date | number): void {
    this.source.set(timeOf(time));
    for (const { store } of this.engines) store.graceMs = 0;
    this.catchUp();
  }

  freeze(): void {
    this.source.freeze();
  }

  resume(): void {
    this.source.resume();
    this.catchUp();
  }

  /** @internal Waits must have been timed out: one that began on the old clock could last for years on the new one. */
  reset(): void {
    this.source.reset();
    if (this.startTime !== undefined) this.source.set(this.startTime);
    this.catchUp();
  }

  /** @internal */
  drive(engine: Engine): void {
    for (const other of this.engines) if (other.isStopped) this.engines.delete(other);
    this.engines.add(engine);
  }

  private catchUp(): void {
    for (const engine of this.engines) {
      if (engine.isStopped) continue;
      engine.store.usage.setTime(this.now());
      engine.service(Housekeeping).work(Infinity);
      engine.blocking.followClock();
      if (!engine.dispatcher.isMidCommand) engine.tick.emit();
      engine.output.schedule();
    }
  }
}

function timeOf(time: Date | number): number {
  const milliseconds = time?.valueOf();
  if (typeof milliseconds === 'number' && milliseconds >= 0 && milliseconds <= LAST_DATE)
    return Math.round(milliseconds);
  throw new TypeError(`A time is a Date or a number of milliseconds since 1970, not ${inspect(time)}`);
}
