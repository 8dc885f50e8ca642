/**
 * The latest commands that ran for longer than `slowlog-log-slower-than`, cut down so that the slow log stays small.
 */
import Denque from 'denque';
import type { Call } from '../../engine/call.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { redacted } from './redaction.ts';

type Entry = readonly [id: number, time: number, microseconds: number, words: string[], address: string, name: string];

export class SlowLog {
  /** The newest first. */
  readonly entries = new Denque<Entry>();
  private nextId = 0;

  constructor(private readonly engine: Engine) {}

  add(call: Call, microseconds: number): void {
    const { settings, clock, stats } = this.engine;
    const limit = settings['slowlog-max-len'];
    if (limit > 0) {
      const { transport, name } = call.caller;
      const time = Math.floor(clock.now() / 1000);
      const words = this.abridged(redacted(call));
      this.entries.unshift([this.nextId++, time, Math.floor(microseconds), words, transport.address, name]);
      stats.of(call.command.id).countSlow(microseconds);
    }
    while (this.entries.length > limit) this.entries.pop();
  }

  private abridged(argv: readonly Slice[]): string[] {
    const { 'slowlog-entry-max-argc': maxWords, 'slowlog-entry-max-string-len': maxBytes } = this.engine.settings;
    const kept = argv.length > maxWords ? argv.slice(0, maxWords - 1) : argv;
    const words = kept.map((word) =>
      word.length > maxBytes ? `${word.sub(0, maxBytes)}... (${word.length - maxBytes} more bytes)` : word.toString(),
    );
    if (kept !== argv) words.push(`... (${argv.length - kept.length} more arguments)`);
    return words;
  }

  totals(): InfoFields {
    let [count, sum, longest] = [0, 0, 0];
    for (const stats of this.engine.stats.byCommand) {
      if (stats === undefined) continue;
      count += stats.slowCalls;
      sum += stats.slowMicroseconds;
      longest = Math.max(longest, stats.slowestMicroseconds);
    }
    return {
      slowlog_commands_count: count,
      slowlog_commands_time_ms_max: (longest / 1000).toFixed(2),
      slowlog_commands_time_ms_sum: (sum / 1000).toFixed(2),
    };
  }
}
