/**
 * The LRU or LFU data of a key, which eviction compares. There is room for one 28-bit *stamp*, and the
 * eviction policy decides what it holds:
 *
 * - LRU: the time of the latest use (or of the latest change, under an `lrm` policy), in steps of 64 ms;
 * - LFU: a minute in the upper bits and a count in the low 8. The count is logarithmic (Morris): the higher it is, the
 *   less likely a use is to raise it, so 255 stands for about a million. It also decays as minutes pass unused.
 */
import type { Settings } from '../config/config.ts';
import type { Random } from '../util/random.ts';

export const STAMP_BITS = 28;

const STAMP_MASK = 2 ** STAMP_BITS - 1;
const STEP_MS = 64;
const MINUTE_MASK = 0xffff;
const MAX_COUNT = 255;
/** A new key starts above zero, or it would be evicted before it had a chance to be used. */
const INITIAL_COUNT = 5;

export class Usage {
  countsFrequency = false;
  ignoresReads = false;
  private step = 0;
  private minute = 0;
  private now = 0;
  /** How far the clock has gone back in all. A stamp from the future would wrap around, and pass for a very old one. */
  private rewoundMs = 0;

  constructor(
    private readonly settings: Settings,
    private readonly random: Random,
  ) {}

  followPolicy(): void {
    this.countsFrequency = this.settings['maxmemory-policy'].endsWith('lfu');
    this.ignoresReads = this.settings['maxmemory-policy'].endsWith('lrm');
  }

  /** Stamps are coarse, so the clock is read once for a batch of commands. */
  setTime(now: number): void {
    if (now < this.now) this.rewoundMs += this.now - now;
    this.now = now;
    this.step = ((now + this.rewoundMs) / STEP_MS) & STAMP_MASK;
    this.minute = ((now + this.rewoundMs) / 60_000) & MINUTE_MASK;
  }

  forNewKey(): number {
    return this.countsFrequency ? this.withFrequency(INITIAL_COUNT) : this.step;
  }

  afterLookup(stamp: number): number {
    if (!this.countsFrequency) return this.ignoresReads ? stamp : this.step;
    const count = this.frequency(stamp);
    const odds = Math.max(0, count - INITIAL_COUNT) * this.settings['lfu-log-factor'] + 1;
    return this.withFrequency(count < MAX_COUNT && this.random.fraction() * odds < 1 ? count + 1 : count);
  }

  idleMs(stamp: number): number {
    return ((this.step - stamp) & STAMP_MASK) * STEP_MS;
  }

  frequency(stamp: number): number {
    const decayMinutes = this.settings['lfu-decay-time'];
    const idleMinutes = (this.minute - (stamp >> 8)) & MINUTE_MASK;
    return Math.max(0, (stamp & MAX_COUNT) - (decayMinutes === 0 ? 0 : Math.floor(idleMinutes / decayMinutes)));
  }

  withIdleMs(idleMs: number): number {
    return (this.step - Math.min(Math.ceil(idleMs / STEP_MS), STAMP_MASK / 2)) & STAMP_MASK;
  }

  withFrequency(count: number): number {
    return (this.minute << 8) | count;
  }
}
