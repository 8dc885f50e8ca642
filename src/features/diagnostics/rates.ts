import type { Engine } from '../../engine/engine.ts';
import { stopwatch } from '../../util/clock.ts';

const RATE_SAMPLES = 16;

interface Sample {
  readonly at: number;
  readonly commands: number;
  readonly inputBytes: number;
  readonly outputBytes: number;
  readonly replicationInputBytes: number;
  readonly replicationOutputBytes: number;
}

export type Counter = Exclude<keyof Sample, 'at'>;

/** The counters at the latest ticks, from which INFO's `instantaneous` rates are worked out. */
export class Rates {
  private samples: Sample[] = [];

  constructor(private readonly engine: Engine) {}

  sample(): void {
    const { commands, inputBytes, outputBytes, replicationInputBytes, replicationOutputBytes } = this.engine.stats;
    const sample = {
      at: stopwatch(),
      commands,
      inputBytes,
      outputBytes,
      replicationInputBytes,
      replicationOutputBytes,
    };
    this.samples = [...this.samples.slice(1 - RATE_SAMPLES), sample];
  }

  clear(): void {
    this.samples = [];
  }

  perSecond(counter: Counter): number {
    const [first, last] = [this.samples.at(0), this.samples.at(-1)];
    return first && last && first !== last ? ((last[counter] - first[counter]) * 1000) / (last.at - first.at) : 0;
  }
}
