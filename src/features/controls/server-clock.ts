import { Housekeeping } from '../../engine/common.lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import { inspect } from '../../platform/inspect.ts';
import { Clock } from '../../util/clock.ts';
import { Follower } from './controls.lazy.ts';
import type { Leader } from './follower.ts';

/** The latest time that a Date can hold. */
const LAST_DATE = 8.64e15;

/** What a reset returns the clock to. */
interface ClockState {
  /** Undefined keeps it in step with the wall clock, or with the leader. */
  readonly time?: number | undefined;
  readonly isFrozen?: boolean;
  readonly leader?: Leader | undefined;
}

/** The time of one server, or of all in a topology. It runs normally unless frozen, and can jump in either state. */
export class ServerClock {
  /** @internal */
  readonly source: Clock;
  /** @internal */
  base: ClockState;
  private readonly engines = new Set<Engine>();
  private follower: Follower | undefined = undefined;

  /** @internal */
  constructor(start?: Date | number, source = new Clock()) {
    this.source = source;
    this.base = { time: start === undefined ? undefined : timeOf(start) };
    this.enter(this.base);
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

  /** Until a reset, the time is `Date.now()` as the test sees it, faked or not, or else what `now` gives. */
  follow(now?: () => number): void {
    this.followLeader({ now: checkedSource(now) });
  }

  /** @internal */
  followLeader(leader: Leader): void {
    this.enter({ leader });
    this.catchUp();
  }

  /** @internal */
  checkpoint(): void {
    const { isFrozen, isShifted } = this.source;
    this.base = { time: isFrozen || isShifted ? this.now() : undefined, isFrozen, leader: this.follower?.leader };
  }

  /** @internal Waits must have been timed out: one that began on the old clock could last for years on the new one. */
  reset(): void {
    this.enter(this.base);
    this.catchUp();
  }

  /** @internal */
  drive(engine: Engine): void {
    for (const other of this.engines) if (other.isStopped) this.engines.delete(other);
    this.engines.add(engine);
    this.follower?.start();
  }

  private enter({ time, isFrozen, leader }: ClockState): void {
    this.follower?.stop();
    this.follower = leader && new Follower(leader, this.engines, () => this.expire());
    this.follower?.start();
    this.source.reset(leader?.now);
    if (isFrozen) this.source.freeze();
    if (time !== undefined) this.source.set(time);
  }

  private catchUp(): void {
    this.expire();
    for (const { isStopped, dispatcher, tick } of this.engines) if (!isStopped && !dispatcher.isMidCommand) tick.emit();
  }

  private expire(): void {
    for (const engine of this.engines) {
      if (engine.isStopped) continue;
      engine.store.usage.setTime(this.now());
      engine.service(Housekeeping).work(Infinity);
      engine.blocking.followClock();
      engine.output.schedule();
    }
  }
}

/** A fake clock may give fractions, or times before 1970, and a deadline can be neither. */
export function checkedSource(now: () => number = () => Date.now()): () => number {
  if (typeof now !== 'function') throw new TypeError(`clock.follow takes a function or nothing, not ${inspect(now)}`);
  timeOf(now());
  return () => Math.min(Math.max(Math.floor(now()) || 0, 0), LAST_DATE);
}

function timeOf(time: Date | number): number {
  const milliseconds = time?.valueOf();
  if (typeof milliseconds === 'number' && milliseconds >= 0 && milliseconds <= LAST_DATE)
    return Math.round(milliseconds);
  throw new TypeError(`A time is a Date or a number of milliseconds since 1970, not ${inspect(time)}`);
}
