import { FOR_ADMINS } from '../../commands/shared/traits.ts';
import { type Command, subcommand } from '../../engine/command.ts';
import { LatencyEvents } from '../../engine/ports/latency-events.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { DurationHistogram } from '../../structures/duration-histogram.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';
import { diagnosis, graphOf } from './latency-reports.ts';

const REPORT = {
  since: '2.8.13',
  flags: FOR_ADMINS,
  tips: ['nondeterministic_output', 'request_policy:all_nodes', 'response_policy:special'],
} as const;
const FIRST_BOUND_NS = 1024;
/** Redis names a bound by the top of its own bucket there, as in 33 or 66 microseconds, and dashboards match on that. */
const BOUND_NAME_RATIO = 129 / 128;

export const latest = subcommand({
  syntax: 'LATENCY LATEST',
  summary: 'Gives the latest and the worst spike of each event.',
  arity: 2,
  ...REPORT,
  run({ engine, reply }) {
    reply.tree(
      [...engine.service(LatencyEvents).histories].map(([event, { spikes, worst }]) => {
        const { time, milliseconds } = spikes[spikes.length - 1];
        return [event, time, milliseconds, worst];
      }),
    );
  },
});

export const history = subcommand({
  syntax: 'LATENCY HISTORY event',
  summary: "Gives the time and the length of an event's recent spikes.",
  arity: 3,
  ...REPORT,
  run({ engine, reply }, args) {
    const spikes = engine.service(LatencyEvents).histories.get(args.next().toString())?.spikes ?? [];
    reply.tree(spikes.map(({ time, milliseconds }) => [time, milliseconds]));
  },
});

export const graph = subcommand({
  syntax: 'LATENCY GRAPH event',
  summary: "Draws an event's recent spikes in text.",
  arity: 3,
  ...REPORT,
  run({ engine, reply }, args) {
    const event = cString(args.next());
    const found = engine.service(LatencyEvents).histories.get(event);
    if (found === undefined) throw new ReplyError(`ERR No samples available for event '${event}'`);
    reply.verbatim(graphOf(event, found, engine.store.now));
  },
});

export const doctor = subcommand({
  syntax: 'LATENCY DOCTOR',
  summary: 'Sums up the spikes in words, with advice.',
  arity: 2,
  ...REPORT,
  run({ engine, reply }) {
    reply.verbatim(diagnosis(engine.service(LatencyEvents).histories, engine.settings['latency-monitor-threshold']));
  },
});

export const reset = subcommand({
  syntax: 'LATENCY RESET [event [event ...]]',
  summary: 'Forgets the spikes of some events, or of all.',
  arity: -2,
  ...REPORT,
  tips: ['request_policy:all_nodes', 'response_policy:agg_sum'],
  run({ engine, reply }, args) {
    const { histories } = engine.service(LatencyEvents);
    const events = args.isDone ? [...histories.keys()] : args.rest().map(String);
    reply.integer(events.filter((event) => histories.delete(event)).length);
  },
});

export const histogram = subcommand({
  syntax: 'LATENCY HISTOGRAM [command [command ...]]',
  summary: 'Counts the calls of each command by their duration.',
  arity: -2,
  ...REPORT,
  since: '7.0.0',
  run({ engine, reply }, args) {
    const { commands } = engine;
    const histograms = engine.stats.byCommand.map((counters) => counters?.durations);
    const withSubcommands = (command?: Command): Command[] =>
      command ? [command, ...(command.subcommands?.values() ?? [])] : [];
    const asked = args.isDone
      ? commands.all
      : args.rest().flatMap((name) => withSubcommands(commands.named(name.toString().toLowerCase())));
    const called = asked.filter(({ id }) => histograms[id] !== undefined);
    reply.map(called.length);
    for (const { id, name } of called) {
      const durations = histograms[id] as DurationHistogram;
      reply.bulk(name);
      reply.tree({ calls: durations.countBelow(Infinity), histogram_usec: () => writeBounds(reply, durations) });
    }
  },
});

/** The running total at each power of two where it grows. */
function writeBounds(reply: Reply, durations: DurationHistogram): void {
  const total = durations.countBelow(Infinity);
  reply.counted('map', () => {
    let pairs = 0;
    for (let bound = FIRST_BOUND_NS, shown = 0; shown < total; bound *= 2) {
      const count = durations.countBelow(bound);
      if (count === shown) continue;
      reply.integer(Math.floor((bound * BOUND_NAME_RATIO) / 1000));
      reply.integer(count);
      shown = count;
      pairs++;
    }
    return pairs;
  });
}
