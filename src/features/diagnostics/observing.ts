/** MONITOR and SLOWLOG. */

import { ON_EVERY_NODE } from '../../commands/shared/traits.ts';
import { command, type FlagName, subcommand } from '../../engine/command.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { badSubcommand, ReplyError } from '../../util/reply-error.ts';
import { Monitors } from './monitors.ts';
import { SlowLog } from './slow-log.ts';

const FLAGS: readonly FlagName[] = ['admin', 'loading', 'stale'];
const DEFAULT_COUNT = 10;
const BAD_COUNT = new ReplyError('ERR count should be greater than or equal to -1');

export const monitor = command({
  syntax: 'MONITOR',
  summary: 'Turns the connection into a feed of the commands that the server runs.',
  since: '1.0.0',
  arity: 1,
  flags: [...FLAGS, 'noscript'],
  run({ engine, client, reply, mayBlock }) {
    if (!mayBlock) throw new ReplyError("ERR MONITOR isn't allowed for DENY BLOCKING client");
    if (client.kind !== 'replica' && engine.service(Monitors).add(client)) reply.ok();
  },
});

export const slowlogGet = subcommand({
  syntax: 'SLOWLOG GET [count]',
  summary: 'Returns the latest slow commands, the newest first: ten unless told otherwise, and all for -1.',
  since: '2.2.12',
  arity: -2,
  flags: FLAGS,
  tips: ['request_policy:all_nodes', 'nondeterministic_output'],
  run({ engine, reply, argv }, args) {
    if (args.remaining > 1) throw badSubcommand(argv);
    const count = args.isDone ? DEFAULT_COUNT : args.integerIn(-1, INT64_MAX, BAD_COUNT);
    const { entries } = engine.service(SlowLog);
    const length = count < 0 ? entries.length : Math.min(count, entries.length);
    reply.tree(Array.from({ length }, (_, index) => entries.peekAt(index)));
  },
});

export const slowlogLen = subcommand({
  syntax: 'SLOWLOG LEN',
  summary: 'Counts the entries of the slow log.',
  since: '2.2.12',
  arity: 2,
  flags: FLAGS,
  tips: ['request_policy:all_nodes', 'response_policy:agg_sum', 'nondeterministic_output'],
  run({ engine, reply }) {
    reply.integer(engine.service(SlowLog).entries.length);
  },
});

export const slowlogReset = subcommand({
  syntax: 'SLOWLOG RESET',
  summary: 'Empties the slow log.',
  since: '2.2.12',
  arity: 2,
  flags: FLAGS,
  tips: ON_EVERY_NODE,
  run({ engine, reply }) {
    engine.service(SlowLog).entries.clear();
    reply.ok();
  },
});
