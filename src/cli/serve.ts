/** The server as a process of its own: the server log on standard output, its pid file, its signals. */
import { appendFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { Config } from '../config/config.ts';
import { EmbeddedServer } from '../embedded/server.ts';
import { restVariablesOf } from '../embedded/variables.ts';
import type { Engine } from '../engine/engine.ts';
import { ServerClock } from '../features/controls/server-clock.ts';
import { Network } from '../features/net/index.ts';
import { nameOf } from '../features/net/listeners.ts';
import { readCommandLine, takeUi } from './arguments.ts';
import { detach, IS_DAEMON, inheritedCommandLine, startDaemon } from './daemon.ts';
import { VERSION } from './help.ts';
import { showLoadProgress } from './progress.ts';
import { stopOnSignals } from './signals.ts';
import { paceCollections, tuneV8 } from './tuning.ts';
import { recallEndpoint, rememberEndpoint } from './upstash.ts';

const STANDARD_OUTPUT = 1;

export async function serve(words: readonly string[]): Promise<number> {
  const given = IS_DAEMON ? inheritedCommandLine() : readCommandLine(words);
  const { uiPort, rest: lines } = takeUi(given.lines);
  const commandLine = { ...given, lines };
  if (!IS_DAEMON && new Config({}, commandLine).values.daemonize) return startDaemon(given);
  let current: Engine | undefined;
  let releaseSignals: (() => void) | undefined;
  // RESPLICA RESTART comes here again, with a new engine.
  const prepare = (engine: Engine): void => {
    openLog(engine);
    paceCollections(engine.config);
    if (current === undefined) recallEndpoint(engine);
    current = engine;
    releaseSignals?.();
    releaseSignals = stopOnSignals(engine);
  };
  const server = new EmbeddedServer({ ui: uiPort ?? false }, new ServerClock(), { commandLine, prepare });
  tuneV8();
  await server.start().catch((error) => Promise.reject(explained(error, current)));
  if (!server.engine.isStopped) {
    const removePidFile = writePidFile(server.engine);
    rememberEndpoint(server.engine);
    // Not in the server log, which may be a file that others can read.
    for (const variable of Object.entries(restVariablesOf(server)))
      writeSync(STANDARD_OUTPUT, `${variable.join('=')}\n`);
    if (server.uiUrl !== undefined) writeSync(STANDARD_OUTPUT, `Inspector: ${server.uiUrl}\n`);
    announce(server.engine);
    if (IS_DAEMON) detach();
    await server.stopped.finally(removePidFile);
  }
  await server.stopped;
  server.engine.log.notice('Stopped');
  return 0;
}

function openLog(engine: Engine): void {
  const { log, config } = engine;
  const clearProgress = showLoadProgress(engine);
  // A log file that cannot be written fails the start, while someone is still there to be told.
  if (log.file !== undefined) appendFileSync(log.file, '');
  log.sink = (level, message) => {
    clearProgress();
    writeSync(STANDARD_OUTPUT, log.format(level, message));
  };
  log.notice(config.file === undefined ? VERSION : `${VERSION}, configured by ${config.file}`);
  for (const warning of config.warnings) log.warning(warning);
}

/** Tools that wrap redis-server read a failure from the server log, where they watch for "Can't" and the system's words. */
function explained(failure: NodeJS.ErrnoException, engine: Engine | undefined): Error {
  const isClash = failure.code === 'EADDRINUSE';
  const flag = failure.message.includes('http-port') ? '--http-port' : '--port';
  if (isClash) failure.message += `. Stop what is listening there, or choose another ${flag}.`;
  // A person at a terminal is told on standard error, and needs no second copy.
  if (engine?.log.file !== undefined || !(IS_DAEMON || process.stdout.isTTY))
    engine?.log.warning(`${isClash ? 'Address already in use' : "Can't start"}: ${failure.message}`);
  return failure;
}

/** Tools that wait for redis-server watch for the words "Ready to accept connections". */
function announce(engine: Engine): void {
  const { addresses } = engine.service(Network);
  for (const kind of new Set(addresses.map((address) => address.kind))) {
    const names = addresses.filter((address) => address.kind === kind).map(nameOf);
    engine.log.notice(`Ready to accept connections ${kind} on ${names.join(' and ')}`);
  }
}

/** Returns what removes it. As in Redis, the server runs even if the file cannot be written. */
function writePidFile({ config, log }: Engine): () => void {
  if (config.values.pidfile === '') return () => undefined;
  const path = config.path(config.values.pidfile);
  try {
    writeFileSync(path, `${process.pid}\n`);
    return () => rmSync(path, { force: true });
  } catch (error) {
    log.warning(`Failed to write the pid file: ${(error as Error).message}`);
    return () => undefined;
  }
}
