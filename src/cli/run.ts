/** `resplica run`: a server that lives as long as one command does, such as a test suite in any language. */

import { once } from 'node:events';
import { constants } from 'node:os';
import { Config } from '../config/config.ts';
import { urlOf } from '../embedded/url.ts';
import type { Engine } from '../engine/engine.ts';
import { Network } from '../features/net/index.ts';
import { loadBuiltin } from '../platform/builtins.ts';
import { Server } from '../server.ts';
import { codeOf } from '../util/errors.ts';
import { flagLines } from './arguments.ts';

const USAGE = 'resplica run [--directive value ...] -- <command> [argument ...]';
const FORWARDED: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'];
/** A terminal sends these to the command itself. A second Ctrl-C would make a test runner skip its clean-up. */
const FROM_KEYBOARD: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
/** The exit codes that a shell gives. */
const Exit = { notRunnable: 126, notFound: 127, signalled: 128 } as const;

export async function run(words: readonly string[]): Promise<number> {
  const divide = words.indexOf('--');
  if (divide === -1 || !words[divide + 1]) throw new Error(`no command to run. Usage: ${USAGE}`);
  const lines = flagLines(words.slice(0, divide));
  const server = new Server(new Config({ port: 0 }, { file: undefined, lines, isEmbedded: true }));
  const { engine } = server;
  for (const warning of engine.config.warnings) console.error(`resplica: ${warning}`);
  await server.start();
  try {
    const code = await runCommand(words.slice(divide + 1), variablesFor(engine));
    if (!engine.isStopped) engine.shuttingDown.emit({});
    return code;
  } finally {
    await server.stop();
  }
}

function variablesFor(engine: Engine): NodeJS.ProcessEnv {
  const { host, port } = engine.service(Network);
  return { REDIS_URL: urlOf(host, port, engine.settings), REDIS_HOST: host, REDIS_PORT: String(port) };
}

async function runCommand([file, ...args]: readonly string[], variables: NodeJS.ProcessEnv): Promise<number> {
  const isOnTerminal = loadBuiltin('node:tty').isatty(0);
  const forward = (signal: NodeJS.Signals): void => {
    if (!(isOnTerminal && FROM_KEYBOARD.includes(signal))) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  const { spawn } = loadBuiltin('node:child_process');
  const child = spawn(file, args, { stdio: 'inherit', env: { ...process.env, ...variables } });
  try {
    const [code, signal] = await once(child, 'exit');
    return code ?? Exit.signalled + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    const code = codeOf(error);
    console.error(`resplica: ${file}: ${code === 'ENOENT' ? 'command not found' : `cannot be run (${code})`}`);
    return code === 'ENOENT' ? Exit.notFound : Exit.notRunnable;
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}
