import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { folderWith } from './files.ts';

export const PATIENCE = { timeout: 30_000, interval: 10 };
/** Windows has no SIGTERM to deliver, so there the process is killed. */
export const CODE_AFTER_SIGTERM = process.platform === 'win32' ? null : 0;

/**
 * Bundles a program for the tests of one file, and gives what runs it, with its folder for a home. An `input` of null
 * leaves its standard input open, and `maxFiles` is its `ulimit -n`.
 */
export function useProgram(entry = 'src/cli/main.ts', filesBeside = {}) {
  let program = '';
  beforeAll(() => {
    const folder = mkdtempSync(join(tmpdir(), 'resplica-'));
    program = join(folder, 'program.cjs');
    buildSync({ entryPoints: [entry], bundle: true, platform: 'node', outfile: program });
    for (const [name, text] of Object.entries(filesBeside)) writeFileSync(join(folder, name), text);
    return () => rmSync(folder, { recursive: true });
  });

  return (words, cwd = folderWith(), input: string | Buffer | null = '', nodeFlags = [], maxFiles?: number) => {
    const env = { ...process.env, HOME: cwd, USERPROFILE: cwd, REDISCLI_AUTH: '', REDIS_URL: '' };
    const limited = maxFiles === undefined ? [] : ['sh', '-c', `ulimit -n ${maxFiles} && exec "$@"`, 'sh'];
    const [file, ...args] = [...limited, process.execPath, ...nodeFlags, program, ...words.map(String)];
    const child = spawn(file, args, { cwd, env });
    const exited = once(child, 'exit');
    // Windows cannot remove the folder of a process that is still there.
    onTestFinished(() => {
      child.kill('SIGKILL');
      return exited;
    });
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        printed[name] += text;
      });
    }
    if (input !== null) child.stdin.end(input);
    const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));
    return { child, ended, prints: (text) => expect.poll(() => printed.stdout, PATIENCE).toContain(text) };
  };
}
