/** What becomes of commands' durations: INFO's percentiles, and for a slow one the slow log and the latency monitor. */
import type { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import { LatencyEvents } from '../../engine/common.lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import { SlowLog } from './info.lazy.ts';

export function watchDurations(engine: Engine): void {
  const { settings, dispatcher } = engine;
  engine.config.follow(['latency-tracking', 'slowlog-log-slower-than', 'latency-monitor-threshold'], () => {
    const slow = settings['slowlog-log-slower-than'];
    const monitored = settings['latency-monitor-threshold'] * 1000 || Infinity;
    dispatcher.tracksDurations = settings['latency-tracking'];
    dispatcher.slowMicroseconds = Math.min(slow < 0 ? Infinity : slow, monitored);
  });
  dispatcher.wasSlow.on((call, microseconds) => noteSlow(engine, call, microseconds));
}

function noteSlow(engine: Engine, call: Call, microseconds: number): void {
  const { flags } = call.command;
  if (call.caller.origin === 'aof') return;
  engine.service(LatencyEvents).report(flags & Flag.fast ? 'fast-command' : 'command', microseconds / 1000);
  const threshold = engine.settings['slowlog-log-slower-than'];
  if (threshold < 0 || microseconds < threshold || flags & Flag.skip_slowlog) return;
  engine.service(SlowLog).add(call, microseconds);
}
