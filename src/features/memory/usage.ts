import type { Engine } from '../../engine/engine.ts';

/** Roughly what an empty server takes on the JavaScript heap. */
export const STARTUP_BYTES = 64 * 1024;

export function usedMemory({ store }: Engine): number {
  return STARTUP_BYTES + (store.wasUsed ? store.arena.usedBytes : 0);
}

/** The most that `usedMemory` has been at a tick or a report. */
export class Peak {
  private bytes = 0;

  constructor(private readonly engine: Engine) {}

  update(): number {
    this.bytes = Math.max(this.bytes, usedMemory(this.engine));
    return this.bytes;
  }
}
