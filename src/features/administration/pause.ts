import { FOR_ADMINS } from '../../commands/shared/traits.ts';
import { subcommand } from '../../engine/command.ts';
import { Pause } from '../../engine/pause.ts';
import { millisecondsTimeout } from '../../engine/timeouts.ts';
import { badSubcommand, ReplyError } from '../../util/reply-error.ts';

const BAD_MODE = new ReplyError('ERR CLIENT PAUSE mode must be WRITE or ALL');

export const pause = subcommand({
  syntax: 'CLIENT PAUSE timeout [WRITE | ALL]',
  summary: "Holds back every client's commands, or only its writes, for some milliseconds.",
  since: '3.0.0',
  arity: -3,
  flags: FOR_ADMINS,
  run({ engine, reply, argv }, args) {
    if (args.remaining > 2) throw badSubcommand(argv);
    const timeout = args.next();
    const mode = args.isDone ? 'ALL' : args.keyword(['WRITE', 'ALL'], BAD_MODE);
    const { now } = engine.store;
    engine.service(Pause).begin('client', mode === 'ALL' ? 'all' : 'write', now + millisecondsTimeout(timeout, now));
    reply.ok();
  },
});

export const unpause = subcommand({
  syntax: 'CLIENT UNPAUSE',
  summary: 'Ends a CLIENT PAUSE before its time.',
  since: '6.2.0',
  arity: 2,
  flags: FOR_ADMINS,
  run({ engine, reply }) {
    engine.service(Pause).end('client');
    reply.ok();
  },
});
