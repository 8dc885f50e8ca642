/** The latency monitor: the recent latency spikes of each kind of event. */
import type { Engine } from '../engine.ts';

const SAMPLES_KEPT = 160;

export interface Spike {
  /** In seconds since 1970. Of the spikes within one second, the worst is kept. */
  readonly time: number;
  milliseconds: number;
}

export interface SpikeHistory {
  readonly spikes: Spike[];
  worst: number;
}

export class LatencyEvents {
  readonly histories = new Map<string, SpikeHistory>();

  constructor(private readonly engine: Engine) {}

  /** Keeps the duration if it reaches `latency-monitor-threshold`. */
  report(event: string, duration: number): void {
    const threshold = this.engine.settings['latency-monitor-threshold'];
    if (threshold === 0 || duration < threshold) return;
    const milliseconds = Math.floor(duration);
    const time = Math.floor(this.engine.clock.now() / 1000);
    const history = this.histories.get(event) ?? { spikes: [], worst: 0 };
    this.histories.set(event, history);
    history.worst = Math.max(history.worst, milliseconds);
    const latest = history.spikes.at(-1);
    if (latest?.time === time) latest.milliseconds = Math.max(latest.milliseconds, milliseconds);
    else if (history.spikes.push({ time, milliseconds }) > SAMPLES_KEPT) history.spikes.shift();
  }
}
