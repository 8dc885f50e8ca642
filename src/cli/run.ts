/** `resplica run`: a server that lives as long as one command does, such as a test suite in any language. */

import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { ConfigError, type Line } from '../config/lines.ts';
import type { ServerOptions } from '../embedded/options.ts';
import { EmbeddedServer } from '../embedded/server.ts';
import { variablesOf } from '../embedded/variables.ts';
import { ServerClock } from '../features/controls/server-clock.ts';
import { loadBuiltin } from '../platform/builtins.ts';
import { IS_WINDOWS } from '../platform/host.ts';
import { codeOf, messageOf } from '../util/errors.ts';
import { flagLines, takeFlags, takeUi, UI, WHERE } from './arguments.ts';
import { printHelp } from './help.ts';
import { loadSpawn } from './spawn.cjs';
import { addressesOf, clusterFrom, sentinelFrom } from './topologies.ts';

const USAGE = 'resplica run [--flag value ...] -- <command> [argument ...]';
const SHAPES: readonly string[] = ['cluster', 'sentinel'];
const ISO_DATE = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;
const FORWARDED: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'];
/** A terminal sends these to the command itself. A second Ctrl-C would make a test runner skip its clean-up. */
const FROM_KEYBOARD: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
/** Windows sends these to every process of the console, and sending one on would kill the command outright. */
const FROM_CONSOLE: readonly NodeJS.Signals[] = ['SIGINT', 'SIGBREAK', 'SIGHUP'];
/** The exit codes that a shell gives. */
const Exit = { notRunnable: 126, notFound: 127, signalled: 128 } as const;
const NOT_FOUND_BY_CMD = 9009;

interface Started {
  /** A server, or a topology. */
  readonly whole: { load(path: string): Promise<void>; checkpoint(): unknown; close(): Promise<void> };
  /** The server that REDIS_URL names. */
  readonly entrance: EmbeddedServer;
  readonly variables?: NodeJS.ProcessEnv;
}

export async function run(words: readonly string[]): Promise<number> {
  if (['--help', '-h'].includes(words[0])) return printHelp();
  const divide = words.indexOf('--');
  if (divide === -1 || !words[divide + 1]) throw new Error(`no command to run. Usage: ${USAGE}`);
  const { uiPort, rest: flags } = takeUi(flagLines(words.slice(0, divide), [...SHAPES, UI]));
  const { own, rest } = takeFlags(flags, { seed: '', now: '', load: '' });
  const options = { ...(own.seed && { seed: seedOf(own.seed) }), ...(own.now && { now: timeOf(own.now) }) };
  const { whole, entrance, variables } = await start(rest, options);
  try {
    for (const warning of entrance.engine.config.warnings) console.error(`resplica: ${warning}`);
    if (own.load !== '') {
      await whole.load(own.load);
      await whole.checkpoint();
    }
    if (uiPort !== undefined) {
      await entrance.serveUi(uiPort);
      console.error(`Inspector: ${entrance.uiUrl}`);
    }
    return await runCommand(words.slice(divide + 1), { ...variablesOf(entrance), ...variables });
  } finally {
    await whole.close();
  }
}

async function start(flags: readonly Line[], options: Pick<ServerOptions, 'seed' | 'now'>): Promise<Started> {
  const lines = flags.filter(({ words }) => !SHAPES.includes(words[0]));
  const [shape, ...more] = flags.filter((line) => !lines.includes(line)).flatMap(({ words }) => words);
  if (more.length > 0) throw new ConfigError(WHERE, 'give one of --cluster and --sentinel, with no value');
  if (shape === 'cluster') {
    const whole = await clusterFrom(lines, { ...options, port: 0 });
    return { whole, entrance: whole.nodes[0], variables: { REDIS_CLUSTER_NODES: addressesOf(whole.nodes, ',') } };
  }
  if (shape === 'sentinel') {
    const whole = await sentinelFrom(lines, { ...options, port: 0 });
    const variables = { REDIS_SENTINELS: addressesOf(whole.sentinels, ','), REDIS_SENTINEL_NAME: whole.name };
    return { whole, entrance: whole.primary, variables };
  }
  const commandLine = { file: undefined, lines, isEmbedded: true };
  const whole = await new EmbeddedServer(options, new ServerClock(options.now), { commandLine }).start();
  return { whole, entrance: whole };
}

function seedOf(text: string): number {
  if (/^-?\d{1,15}$/.test(text)) return Number(text);
  throw new ConfigError(WHERE, `--seed takes a whole number of up to 15 digits, not '${text}'`);
}

/** `Date.parse` alone would take nearly anything, and read 30 February as a day in March. */
function timeOf(text: string): number {
  const day = ISO_DATE.exec(text)?.[1];
  const time = Date.parse(text);
  if (day !== undefined && time >= 0 && new Date(day).toISOString().startsWith(day)) return time;
  throw new ConfigError(WHERE, `--now takes an ISO date from 1970 on, such as 2030-01-31T12:00:00Z, not '${text}'`);
}

async function runCommand([file, ...args]: readonly string[], variables: NodeJS.ProcessEnv): Promise<number> {
  const isOnTerminal = loadBuiltin('node:tty').isatty(0);
  const signals = IS_WINDOWS ? FROM_CONSOLE : FORWARDED;
  let child: ChildProcess | undefined;
  const forward = (signal: NodeJS.Signals): void => {
    if (!IS_WINDOWS && !(isOnTerminal && FROM_KEYBOARD.includes(signal))) child?.kill(signal);
  };
  for (const signal of signals) process.on(signal, forward);
  try {
    child = loadSpawn()(file, args, { stdio: 'inherit', env: { ...process.env, ...variables } });
    const [code, signal] = await once(child, 'exit');
    if (IS_WINDOWS && code === NOT_FOUND_BY_CMD) return Exit.notFound;
    return code ?? Exit.signalled + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    const code = codeOf(error);
    console.error(
      `resplica: ${file}: ${code === 'ENOENT' ? 'command not found' : `cannot be run (${code ?? messageOf(error)})`}`,
    );
    return code === 'ENOENT' ? Exit.notFound : Exit.notRunnable;
  } finally {
    for (const signal of signals) process.off(signal, forward);
  }
}
