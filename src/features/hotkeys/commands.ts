import type { Args } from '../../engine/args.ts';
import { type CommandSpec, subcommand } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { OwnSlots, slotIn } from '../../engine/ports/own-slots.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { LatestSession } from './latest-session.ts';
import { type Plan, Session } from './session.ts';

const METRICS = ['CPU', 'NET'] as const;
const TRAITS: Omit<CommandSpec, 'syntax' | 'summary' | 'run'> = {
  since: '8.6.0',
  arity: 2,
  flags: ['admin', 'noscript'],
  tips: ['request_policy:special'],
};

const refusal = (text: string): ReplyError => new ReplyError(`ERR ${text}`);

export const start = subcommand({
  ...TRAITS,
  syntax:
    'HOTKEYS START METRICS count [CPU] [NET] [COUNT k] [DURATION seconds] [SAMPLE ratio] [SLOTS count slot [slot ...]]',
  summary: 'Starts to find the keys that take the most time or traffic.',
  arity: -2,
  run({ engine, reply }, args) {
    const latest = engine.service(LatestSession);
    if (latest.session?.isActive) throw refusal('hotkey tracking session already in progress');
    latest.replace(new Session(engine, planIn(args, engine)));
    reply.ok();
  },
});

export const stop = subcommand({
  ...TRAITS,
  syntax: 'HOTKEYS STOP',
  summary: 'Stops tracking, and keeps the results.',
  run({ engine, reply }) {
    const { session } = engine.service(LatestSession);
    if (!session?.isActive) return reply.null();
    session.stop();
    reply.ok();
  },
});

export const get = subcommand({
  ...TRAITS,
  syntax: 'HOTKEYS GET',
  summary: 'Returns the hottest keys and the totals, or null if nothing was tracked.',
  tips: ['nondeterministic_output', 'request_policy:special', 'response_policy:special'],
  run({ engine, reply }) {
    const { session } = engine.service(LatestSession);
    reply.tree(session && [session.report()]);
  },
});

export const reset = subcommand({
  ...TRAITS,
  syntax: 'HOTKEYS RESET',
  summary: 'Forgets the results of tracking that has stopped.',
  run({ engine, reply }) {
    const latest = engine.service(LatestSession);
    if (latest.session?.isActive) throw refusal('hotkey tracking session in progress, stop tracking first');
    latest.replace(undefined);
    reply.ok();
  },
});

function planIn(args: Args, engine: Engine): Plan {
  const plan: Plan = { metrics: metricsIn(args), count: 10, milliseconds: Infinity, sampleRatio: 1, slots: undefined };
  const upTo = (name: string, max: number): number =>
    args.integerIn(1, max, refusal(`${name} must be between 1 and ${max}`));
  while (!args.isDone) {
    if (args.accept('COUNT', 1)) {
      plan.count = upTo('COUNT', 64);
    } else if (args.accept('DURATION', 1)) {
      plan.milliseconds = upTo('DURATION', 1_000_000) * 1000;
    } else if (args.accept('SAMPLE', 1)) {
      plan.sampleRatio = args.integerIn(1, 2 ** 31 - 1, refusal('SAMPLE ratio must be positive'));
    } else if (args.accept('SLOTS', 1)) {
      if (engine.mode !== 'cluster') throw refusal('SLOTS parameter cannot be used in non-cluster mode');
      if (plan.slots !== undefined) throw refusal('SLOTS parameter already specified');
      plan.slots = slotsIn(args, upTo('SLOTS count', SLOT_COUNT), engine.service(OwnSlots));
    } else {
      throw SYNTAX;
    }
  }
  return plan;
}

/** As in Redis, an unknown metric is passed over if another is known. */
function metricsIn(args: Args): Plan['metrics'] {
  if (!args.accept('METRICS', 1)) throw refusal('METRICS parameter is required');
  const metrics = new Set<(typeof METRICS)[number]>();
  const count = args.integerIn(1, METRICS.length, refusal(`METRICS count must be > 0 and <= ${METRICS.length}`));
  if (count > args.remaining) throw refusal('METRICS count does not match number of metric types provided');
  for (const word of args.take(count)) {
    const metric = METRICS.find((name) => word.is(name));
    if (metric === undefined) continue;
    if (metrics.has(metric)) throw refusal(`METRICS ${metric} defined more than once!`);
    metrics.add(metric);
  }
  if (metrics.size === 0) throw refusal('METRICS no valid metrics passed. Supported: CPU|NET');
  return metrics;
}

function slotsIn(args: Args, count: number, own: OwnSlots): Set<number> {
  if (count > args.remaining) throw refusal('not enough slot numbers provided');
  const slots = new Set<number>();
  for (const word of args.take(count)) {
    const slot = slotIn(word);
    if (!own.has(slot)) throw refusal(`slot ${slot} not handled by this node`);
    if (slots.has(slot)) throw refusal('duplicate slot number');
    slots.add(slot);
  }
  return slots;
}
