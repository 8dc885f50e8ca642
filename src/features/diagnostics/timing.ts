/** What becomes of commands' durations: INFO's percentiles, and for a slow one the slow log and the latency monitor. */
import type { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';
import { LatencyEvents } from '../../engine/ports/latency-events.ts';
import { SlowLog } from './slow-log.ts';

export class Timing {
  constructor(private readonly engine: Engine) {
    const { settings, dispatcher } = engine;
    engine.config.follow(['latency-tracking', 'slowlog-log-slower-than', 'latency-monitor-threshold'], () => {
      const slow = settings['slowlog-log-slower-than'];
      const monitored = settings['latency-monitor-threshold'] * 1000 || Infinity;
      dispatcher.tracksDurations = settings['latency-tracking'];
      dispatcher.slowMicroseconds = Math.min(slow < 0 ? Infinity : slow, monitored);
    });
    dispatcher.wasSlow.on((call, microseconds) => this.noteSlow(call, microseconds));
    engine.describing.on((section, add) => {
      if (section === 'latencystats' && dispatcher.tracksDurations) add(this.percentiles());
    });
  }

  private noteSlow(call: Call, microseconds: number): void {
    const { engine } = this;
    const { flags } = call.command;
    if (call.caller.origin === 'aof') return;
    engine.service(LatencyEvents).report(flags & Flag.fast ? 'fast-command' : 'command', microseconds / 1000);
    const threshold = engine.settings['slowlog-log-slower-than'];
    if (threshold < 0 || microseconds < threshold || flags & Flag.skip_slowlog) return;
    engine.service(SlowLog).add(call, microseconds);
  }

  private percentiles(): InfoFields {
    const { commands, settings, stats } = this.engine;
    const wanted = settings['latency-tracking-info-percentiles'];
    const fields: Record<string, string> = {};
    for (const [id, counters] of stats.byCommand.entries()) {
      const histogram = counters?.durations;
      if (histogram === undefined) continue;
      fields[`latency_percentiles_usec_${commands.at(id).name}`] = wanted
        .map((percent) => `p${Number(percent.toFixed(6))}=${(histogram.percentile(percent) / 1000).toFixed(3)}`)
        .join(',');
    }
    return fields;
  }
}
