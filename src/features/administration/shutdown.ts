import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import type { Reply } from '../../protocol/reply.ts';
import { messageOf } from '../../util/errors.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { Shutdown, type ShutdownRequest } from './graceful-shutdown.ts';

const NOT_SHUT_DOWN = new ReplyError('ERR Errors trying to SHUTDOWN. Check logs.');

export const shutdown = command({
  syntax: 'SHUTDOWN [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]',
  summary: 'Lets the replicas catch up, saves if the settings or the options say so, and stops the server.',
  since: '1.0.0',
  arity: -1,
  flags: ['admin', 'noscript', 'loading', 'stale', 'no_multi', 'allow_busy'],
  run(call, args) {
    const options = new Set<string>();
    while (!args.isDone) options.add(args.keyword(['NOSAVE', 'SAVE', 'NOW', 'FORCE', 'ABORT']));
    if ((options.has('ABORT') && options.size > 1) || (options.has('SAVE') && options.has('NOSAVE'))) throw SYNTAX;
    if (!options.has('ABORT')) {
      const save = options.has('SAVE') ? true : options.has('NOSAVE') ? false : undefined;
      shutDown(call, { save, force: options.has('FORCE'), now: options.has('NOW') });
    } else if (call.engine.service(Shutdown).abort()) {
      call.reply.ok();
    } else {
      throw new ReplyError('ERR No shutdown in progress.');
    }
  },
});

/** The only reply is the error. While the server waits for its replicas, the client is blocked. */
function shutDown(call: Call, request: ShutdownRequest): void {
  const { engine, client } = call;
  const service = engine.service(Shutdown);
  // Beside a busy script, the wait could not end before the script does.
  const now = request.now === true || engine.dispatcher.isBusy;
  service.request({ ...request, now }, (error) => {
    engine.log.warning(`Not shutting down: ${messageOf(error)}`);
    for (const [blocked, wait] of engine.blocking.entries()) {
      if (blocked === client && wait.onTimeout === onTimeout) engine.blocking.unblock(client, NOT_SHUT_DOWN);
    }
  });
  if (!service.isPending) throw NOT_SHUT_DOWN;
  if (client.state === 'open') call.block({ keys: [], timeoutMs: 0, onTimeout });
}

function onTimeout(reply: Reply): void {
  reply.error(NOT_SHUT_DOWN.text);
}
