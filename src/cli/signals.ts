import { closeSync } from 'node:fs';
import type { Engine } from '../engine/engine.ts';
import { ABORTED, Shutdown, type ShutdownRequest } from '../features/administration/graceful-shutdown.ts';
import { IS_WINDOWS } from '../platform/host.ts';
import { setTimeout } from '../util/clock.ts';
import { messageOf } from '../util/errors.ts';

/** Windows has no SIGTERM to catch. There SIGBREAK is Ctrl-Break, and SIGHUP a console that was closed. */
const SIGNALS = IS_WINDOWS ? ['SIGINT', 'SIGBREAK', 'SIGHUP'] : ['SIGINT', 'SIGTERM', 'SIGHUP'];
const RETRY_MS = 10;
const STANDARD_STREAMS = [0, 1, 2];

/** Ctrl-C, `kill` and a closed terminal all mean SHUTDOWN. Returns what stops listening for them. */
export function stopOnSignals(engine: Engine): () => void {
  let state: 'running' | 'waiting' | 'stopping' = 'running';
  engine.shutDown.on(() => {
    state = 'stopping';
  });

  const shutDown = (options: ShutdownRequest): void => {
    engine.service(Shutdown).request(options, (error) => {
      state = 'running';
      const advice =
        error === ABORTED
          ? ''
          : `, since the data could not be saved (${messageOf(error)}). SHUTDOWN NOSAVE gives it up`;
      engine.log.warning(`Still running${advice}.`);
    });
  };

  // Half of a script's writes must not be saved.
  const shutDownBetweenCommands = (options: ShutdownRequest): void => {
    if (state !== 'waiting') return;
    if (engine.dispatcher.isMidCommand) setTimeout(() => shutDownBetweenCommands(options), RETRY_MS);
    else shutDown(options);
  };

  const onSignal = (signal: NodeJS.Signals): void => {
    if (state === 'waiting') {
      engine.log.warning(`Received ${signal} again, shutting down without a snapshot`);
      shutDown({ save: false, force: true, now: true });
    } else if (state === 'running') {
      const later = engine.dispatcher.isMidCommand ? ' once the running script ends; send it again to stop now' : '';
      engine.log.notice(`Received ${signal}, shutting down${later}`);
      state = 'waiting';
      shutDownBetweenCommands(optionsFor(engine, signal));
    }
  };
  const onHangUp = (): unknown => process.on('exit', closeStandardStreams);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.once('SIGHUP', onHangUp);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    process.off('SIGHUP', onHangUp);
  };
}

/** On its way out Node restores the terminal's modes, and aborts if the terminal is gone. */
function closeStandardStreams(): void {
  for (const descriptor of STANDARD_STREAMS) closeSync(descriptor);
}

function optionsFor({ settings }: Engine, signal: NodeJS.Signals): ShutdownRequest {
  const flags = settings[signal === 'SIGINT' ? 'shutdown-on-sigint' : 'shutdown-on-sigterm'];
  const isChosen = flags.includes('save') || flags.includes('nosave');
  return {
    save: isChosen ? flags.includes('save') : undefined,
    force: flags.includes('force'),
    now: flags.includes('now'),
  };
}
