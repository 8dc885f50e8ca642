import { command } from '../../../engine/command.ts';
import { writeHelp } from '../../../engine/help.ts';
import { badSubcommand } from '../../../util/reply-error.ts';
import type { Action } from './action.ts';
import * as controls from './controls.ts';
import * as data from './data.ts';
import * as replies from './replies.ts';

/** Test suites call these to tune parts of Redis that have no counterpart here. */
function inert(syntax: string, count: number): Action {
  return { syntax, summary: 'Is accepted, and has no effect.', takes: [count, count], run: () => undefined };
}

const INERT: readonly Action[] = [
  inert('QUICKLIST-PACKED-THRESHOLD size', 1),
  inert('DICT-RESIZING <0 | 1>', 1),
  inert('REPLY-COPY-AVOIDANCE <0 | 1>', 1),
  inert('REPLYBUFFER setting value', 2),
];

const help: Action = {
  syntax: 'HELP',
  summary: 'Lists the subcommands.',
  takes: [0, 0],
  run: ({ reply }) => writeHelp(reply, 'DEBUG', ACTIONS),
};

const ACTIONS: readonly Action[] = [...[data, controls, replies].flatMap(Object.values), ...INERT, help];

export const debug = command({
  syntax: 'DEBUG subcommand [argument ...]',
  summary: 'Inspects and steers the server, for tests. DEBUG HELP lists the ways.',
  since: '1.0.0',
  arity: -2,
  flags: ['admin', 'noscript', 'loading', 'stale', 'protected'],
  run(call, args) {
    const { reply } = call;
    const name = args.next();
    const action = ACTIONS.find(({ syntax }) => name.is(syntax.split(' ', 1)[0]));
    if (action === undefined || args.remaining < action.takes[0] || args.remaining > action.takes[1]) {
      throw badSubcommand(call.argv);
    }
    const replyStart = reply.length;
    action.run(call, args);
    if (reply.length === replyStart) reply.ok();
  },
});
