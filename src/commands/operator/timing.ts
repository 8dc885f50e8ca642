/**
 * What becomes of each command's duration. This runs after every command, so the usual case is one increment in a
 * histogram and one comparison; only a slow command goes on to the slow log and the latency monitor.
 */
import type { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';
import { LatencyEvents } from '../../engine/latency-events.ts';
import { DurationHistogram } from '../../structures/duration-histogram.ts';
import { SlowLog } from './slow-log.ts';

export class Timing {
  /** By command id. */
  readonly histograms: (DurationHistogram | undefined)[];
  private isTracking = false;
  /** Below this many microseconds, neither the slow log nor the latency monitor cares. */
  private notable = Infinity;

  constructor(private readonly engine: Engine) {
    const { settings } = engine;
    this.histograms = new Array(engine.commands.size).fill(undefined);
    engine.config.follow(['latency-tracking', 'slowlog-log-slower-than', 'latency-monitor-threshold'], () => {
      const slow = settings['slowlog-log-slower-than'];
      this.isTracking = settings['latency-tracking'];
      this.notable = Math.min(slow < 0 ? Infinity : slow, settings['latency-monitor-threshold'] * 1000 || Infinity);
    });
    engine.commandEnded.on((call, microseconds) => {
      if (this.isTracking) (this.histograms[call.command.id] ?? this.startHistogram(call)).record(microseconds * 1000);
      if (microseconds >= this.notable) this.noteSlow(call, microseconds);
    });
    engine.statsReset.on(() => this.histograms.fill(undefined));
    engine.describing.on((section, add) => {
      if (section === 'latencystats' && this.isTracking) add(this.percentiles());
    });
  }

  private startHistogram({ command }: Call): DurationHistogram {
    const histogram = new DurationHistogram();
    this.histograms[command.id] = histogram;
    return histogram;
  }

  private noteSlow(call: Call, microseconds: number): void {
    const { engine } = this;
    const { flags } = call.command;
    if (call.caller.origin === 'log') return;
    engine.service(LatencyEvents).report(flags & Flag.fast ? 'fast-command' : 'command', microseconds / 1000);
    const threshold = engine.settings['slowlog-log-slower-than'];
    if (threshold < 0 || microseconds < threshold || flags & Flag.skip_slowlog) return;
    engine.service(SlowLog).add(call, microseconds);
  }

  private percentiles(): InfoFields {
    const { commands, settings } = this.engine;
    const wanted = settings['latency-tracking-info-percentiles'];
    const fields: Record<string, string> = {};
    for (const [id, histogram] of this.histograms.entries()) {
      if (histogram === undefined) continue;
      fields[`latency_percentiles_usec_${commands.at(id).name}`] = wanted
        .map((percent) => `p${Number(percent.toFixed(6))}=${(histogram.percentile(percent) / 1000).toFixed(3)}`)
        .join(',');
    }
    return fields;
  }
}
