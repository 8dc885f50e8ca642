import { command } from '../../engine/command.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

export const time = command({
  syntax: 'TIME',
  summary: "Returns the server's clock, as seconds and microseconds since 1970.",
  since: '2.6.0',
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  tips: ['nondeterministic_output'],
  run({ engine, reply }) {
    const now = engine.clock.now();
    reply.bulks([Math.floor(now / 1000), (now % 1000) * 1000]);
  },
});

export const shutdown = command({
  syntax: 'SHUTDOWN [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
  summary: 'Saves the data, if the settings or the options say so, and stops the server.',
  since: '1.0.0',
  arity: -1,
  flags: ['admin', 'noscript', 'loading', 'stale', 'no_multi', 'allow_busy'],
  run({ engine }, args) {
    const options = new Set<string>();
    while (!args.isDone) {
      const option = args.oneOf(['NOSAVE', 'SAVE', 'NOW', 'FORCE', 'ABORT']);
      if (option === undefined) throw SYNTAX;
      options.add(option);
    }
    if ((options.has('ABORT') && options.size > 1) || (options.has('SAVE') && options.has('NOSAVE'))) throw SYNTAX;
    // A shutdown here is over within its command, so there is never one to abort.
    if (options.has('ABORT')) throw new ReplyError('ERR No shutdown in progress.');
    const save = options.has('SAVE') ? true : options.has('NOSAVE') ? false : undefined;
    try {
      engine.shutdown({ save, force: options.has('FORCE') });
    } catch (error) {
      engine.log.warning(`Not shutting down: ${error instanceof ReplyError ? error.text : (error as Error).message}`);
      throw new ReplyError('ERR Errors trying to SHUTDOWN. Check logs.');
    }
  },
});
