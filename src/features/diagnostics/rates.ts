import type { Engine } from '../../engine/engine.ts';
import { stopwatch } from '../../util/clock.ts';

const RATE_SAMPLES = 16;

interface Sample {
  readonly at: number;
  readonly commands: number;
  readonly inputBytes: number;
  readonly outputBytes: number;
}

/** The counters at the latest ticks, from which INFO's `instantaneous` rates are worked out. */
export class Rates {
  private samples: Sample[] = [];

  constructor(private readonly engine: Engine) {}

  sample(): void {
    const { commands, inputBytes, outputBytes } = this.engine.stats;
    this.samples = [...this.samples.slice(1 - RATE_SAMPLES), { at: stopwatch(), commands, inputBytes, outputBytes }];
  }

  clear(): void {
    this.samples = [];
  }

  perSecond(counter: Exclude<keyof Sample, 'at'>): number {
    const [first, last] = [this.samples.at(0), this.samples.at(-1)];
    return first && last && first !== last ? ((last[counter] - first[counter]) * 1000) / (last.at - first.at) : 0;
  }
}
