/**
 * `daemonize yes`. Node cannot fork, so the command starts itself again, detached, and hands that process the lines it
 * has read. It passes on what the daemon prints until the daemon is ready or has failed, and then exits accordingly.
 */
import { once } from 'node:events';
import { readFileSync, writeSync } from 'node:fs';
import type { CommandLine } from '../config/config.ts';
import { loadBuiltin } from '../platform/builtins.ts';
import { attempt, ignore } from '../util/errors.ts';

const MARKER = 'RESPLICA_IS_DAEMON';
/** The daemon's last output. The server log has no control characters. */
const READY = '\0';
const [STANDARD_INPUT, STANDARD_OUTPUT] = [0, 1];

export const IS_DAEMON: boolean = process.env[MARKER] !== undefined;

/** Gives the exit code. */
export async function startDaemon(commandLine: CommandLine): Promise<number> {
  const daemon = loadBuiltin('node:child_process').spawn(process.execPath, [...process.execArgv, process.argv[1]], {
    detached: true,
    windowsHide: true,
    env: { ...process.env, [MARKER]: 'yes' },
  });
  daemon.stdin.on('error', ignore).end(JSON.stringify(commandLine));
  daemon.stderr.on('data', (bytes) => process.stderr.write(bytes));
  const ready = new Promise<number>((resolve) => {
    daemon.stdout.setEncoding('utf8').on('data', (text: string) => {
      process.stdout.write(text.replace(READY, ''));
      if (text.endsWith(READY)) resolve(0);
    });
  });
  const failed = once(daemon, 'close').then(([code]) => code || 1);
  try {
    return await Promise.race([ready, failed]);
  } finally {
    daemon.stdout.destroy();
    daemon.stderr.destroy();
    daemon.unref();
  }
}

export function inheritedCommandLine(): CommandLine {
  return JSON.parse(readFileSync(STANDARD_INPUT, 'utf8'));
}

/** Lets the command that started this daemon exit. Nobody reads its output afterwards. */
export function detach(): void {
  process.stderr.on('error', ignore);
  attempt(() => writeSync(STANDARD_OUTPUT, READY));
}
