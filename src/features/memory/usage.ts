import type { Engine } from '../../engine/engine.ts';
import { stopwatch } from '../../util/clock.ts';

/** Roughly what an empty server takes on the JavaScript heap. */
export const STARTUP_BYTES = 64 * 1024;

export function usedMemory({ store }: Engine): number {
  return STARTUP_BYTES + (store.wasUsed ? store.arena.usedBytes : 0);
}

/** The most that `usedMemory` has been at a tick or a report. */
export class Peak {
  reachedAt = 0;
  private bytes = 0;

  constructor(private readonly engine: Engine) {}

  update(): number {
    const used = usedMemory(this.engine);
    if (used > this.bytes) [this.bytes, this.reachedAt] = [used, this.engine.clock.now()];
    return this.bytes;
  }
}

/** The present spell over `maxmemory`, which eviction could not end at once. */
export class Excess {
  private since: number | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  get milliseconds(): number {
    return this.since === undefined ? 0 : stopwatch() - this.since;
  }

  note(isOver: boolean): void {
    if (isOver === (this.since !== undefined)) return;
    this.engine.stats.overMaxmemoryMs += this.milliseconds;
    this.since = isOver ? stopwatch() : undefined;
  }
}
