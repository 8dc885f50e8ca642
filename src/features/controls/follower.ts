/**
 * Keeps servers in step with a clock that is not theirs, such as a test runner's fake `Date`. Nothing announces that it
 * has moved, so it is read before each command, and every few milliseconds for the sake of blocked clients.
 */
import type { Engine } from '../../engine/engine.ts';
import { clearTimeout, setTimeout, type Timer } from '../../util/clock.ts';

export const FOLLOW_EVERY_MS = 5;

export interface Leader {
  now(): number;
  /** Comes before each command, for a leader whose `now` may be out of date. */
  refresh?(): void;
}

export class Follower {
  private lastSeen = Number.NaN;
  private timer: Timer | undefined = undefined;

  constructor(
    readonly leader: Leader,
    private readonly engines: ReadonlySet<Engine>,
    private readonly catchUp: () => void,
  ) {}

  /** Again for each engine that joins. */
  start(): void {
    for (const engine of this.engines) {
      engine.store.graceMs = 0;
      engine.guards.set('clock', this.beforeCommand);
    }
    this.poll();
  }

  stop(): void {
    clearTimeout(this.timer);
    for (const engine of this.engines) engine.guards.set('clock', undefined);
  }

  private poll(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if ([...this.engines].every(({ isStopped }) => isStopped)) return;
      this.poll();
      this.check();
    }, FOLLOW_EVERY_MS).unref();
  }

  private readonly beforeCommand = (): undefined => {
    this.leader.refresh?.();
    this.check();
  };

  private check(): void {
    const time = this.leader.now();
    if (time === this.lastSeen) return;
    this.lastSeen = time;
    this.catchUp();
  }
}
