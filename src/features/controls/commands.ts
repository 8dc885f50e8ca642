/**
 * RESPLICA: the controls as a command. A control works between commands, never inside one, so each subcommand checks
 * its arguments, lets the command end, and then does its work while the client waits.
 */
import { replyLater } from '../../commands/shared/late-reply.ts';
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { type CommandSpec, type Declaration, subcommand } from '../../engine/command.ts';
import { toByteString } from '../../util/bytes/slice.ts';
import { messageOf } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { hostOf } from './bare-host.ts';
import type { Host } from './host.ts';

const MAX_TEXT_BYTES = 1024;
const MAX_FAULTS = 1000;
const MAX_FAULT_WORDS = 1000;
const DEFAULT_ERROR = 'ERR fault injected by RESPLICA FAULT';

type Run = (call: Call, args: Args, host: Host) => void;

function control({ run, ...spec }: Pick<CommandSpec, 'syntax' | 'summary' | 'arity'> & { run: Run }): Declaration {
  return subcommand({
    ...spec,
    since: '0.2.0',
    flags: ['admin', 'noscript', 'no_multi', 'stale', 'protected'],
    categories: [],
    run(call, args) {
      if (!call.mayBlock) throw new ReplyError('ERR RESPLICA is only for a client of its own');
      run(call, args, hostOf(call.engine));
    },
  });
}

export const clock = control({
  syntax: 'RESPLICA CLOCK <ADVANCE milliseconds | SET unix-time-milliseconds | FREEZE | RESUME | NOW>',
  summary: "Moves, stops or reads the server's clock.",
  arity: -3,
  run(call, args, { controls: { clock } }) {
    const action = args.keyword(['ADVANCE', 'SET', 'FREEZE', 'RESUME', 'NOW']);
    const milliseconds = action === 'ADVANCE' || action === 'SET' ? args.integerIn(0) : 0;
    args.end();
    const method = action.toLowerCase() as Lowercase<typeof action>;
    if (method === 'now') call.reply.integer(clock.now());
    else answerAfter(call, () => clock[method](milliseconds));
  },
});

export const fault = control({
  syntax:
    'RESPLICA FAULT <FAIL | DELAY | DROPREPLY | DISCONNECT | CLEAR> [COMMAND command] [KEY pattern] [AFTER count] ' +
    '[TIMES count] [ERROR text] [MS milliseconds]',
  summary: 'Makes commands fail, wait or lose their connection, or ends all that.',
  arity: -3,
  run(call, args, { controls: { faults } }) {
    const kind = args.keyword(['FAIL', 'DELAY', 'DROPREPLY', 'DISCONNECT', 'CLEAR']);
    if (kind === 'CLEAR') {
      args.end();
      answerAfter(call, () => faults.clear());
      return;
    }
    const options = readFault(args);
    answerAfter(call, () => {
      if (faults.size >= MAX_FAULTS) throw new Error(`A server has at most ${MAX_FAULTS} faults at a time`);
      if (kind === 'FAIL') faults.fail({ error: DEFAULT_ERROR, ...options });
      else if (kind === 'DELAY') faults.delay(options as { ms: number });
      else faults[kind === 'DROPREPLY' ? 'dropReply' : 'disconnect'](options);
    });
  },
});

export const reset = control({
  syntax: 'RESPLICA RESET',
  summary: 'Returns the server to its start, or to its checkpoint.',
  arity: 2,
  run: (call, _args, host) => answerAfter(call, () => host.reset()),
});

export const checkpoint = control({
  syntax: 'RESPLICA CHECKPOINT',
  summary: 'Makes the present state what RESPLICA RESET returns to.',
  arity: 2,
  run: (call, _args, host) => answerAfter(call, () => host.checkpoint()),
});

export const snapshot = control({
  syntax: 'RESPLICA SNAPSHOT name',
  summary: 'Keeps a copy of the data under a name.',
  arity: 3,
  run(call, args, { controls }) {
    const name = readText(args);
    answerAfter(call, () => controls.snapshots.set(name, controls.snapshot()));
  },
});

export const restore = control({
  syntax: 'RESPLICA RESTORE name',
  summary: "Replaces the data with a snapshot's.",
  arity: 3,
  run(call, args, { controls }) {
    const name = readText(args);
    answerAfter(call, () => controls.restore(controls.snapshots.get(name)));
  },
});

export const offline = control({
  syntax: 'RESPLICA OFFLINE milliseconds',
  summary: 'Drops all connections, and refuses new ones for a time.',
  arity: 3,
  run(call, args, host) {
    const milliseconds = args.integerIn(0, 2 ** 31 - 1);
    const goOffline = offered(host, 'goOffline');
    answerBefore(call, () => goOffline(milliseconds));
  },
});

export const restart = control({
  syntax: 'RESPLICA RESTART',
  summary: 'Stops without a last save, and starts again with what was persisted.',
  arity: 2,
  run: (call, _args, host) => answerBefore(call, offered(host, 'restart')),
});

export const spawn = control({
  syntax: 'RESPLICA SPAWN',
  summary: 'Starts a server that shares nothing with this one, and returns its URL.',
  arity: 2,
  run: (call, _args, host) => answerAfter(call, offered(host, 'spawn')),
});

/** The options under their names in the library, which checks them. */
function readFault(args: Args): object {
  if (args.remaining > MAX_FAULT_WORDS) throw new ReplyError(`ERR A fault takes at most ${MAX_FAULT_WORDS} words`);
  const options: Record<string, unknown> = {};
  while (!args.isDone) {
    const name = args.keyword(['COMMAND', 'KEY', 'AFTER', 'TIMES', 'ERROR', 'MS']);
    if (name === 'COMMAND') options.command = [options.command ?? [], readText(args)].flat();
    else options[name.toLowerCase()] = name === 'KEY' || name === 'ERROR' ? readText(args) : args.integer();
  }
  return options;
}

function readText(args: Args): string {
  const word = args.next();
  if (word.length > MAX_TEXT_BYTES) throw new ReplyError(`ERR RESPLICA takes no word over ${MAX_TEXT_BYTES} bytes`);
  return word.view().toString();
}

function offered<Name extends 'goOffline' | 'restart' | 'spawn'>(host: Host, name: Name): NonNullable<Host[Name]> {
  const method = host[name];
  if (method === undefined) throw new ReplyError('ERR This control needs a server that listens on a port');
  return method.bind(host) as NonNullable<Host[Name]>;
}

function answerAfter(call: Call, work: () => unknown): void {
  const outcome = Promise.resolve()
    .then(work)
    .then(
      (result) => (typeof result === 'string' ? toByteString(result) : undefined),
      (error) => new ReplyError(`ERR ${toByteString(messageOf(error))}`),
    );
  replyLater(call, outcome);
}

/** For work that ends the connection. The client gets its OK first, and nothing that it sent afterwards is run. */
function answerBefore({ engine, client, reply }: Call, work: () => Promise<void>): void {
  reply.ok();
  if (client.origin === 'network') engine.closeAfterReply(client);
  Promise.resolve()
    .then(() => {
      engine.output.flush();
      return work();
    })
    .catch((error) => engine.log.warning(`RESPLICA failed: ${messageOf(error)}`));
}
