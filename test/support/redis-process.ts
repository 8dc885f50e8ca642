import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RawClient } from './raw-client.ts';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * Runs a server that takes redis-server's flags, on a free loopback port and in a folder of its own, and waits until
 * it answers. `command` is a path, or a list of words. The process ends with this one at the latest.
 */
export async function startProcess(command, directives = {}) {
  const port = directives.port ?? (await freePort());
  const dir = directives.dir ?? mkdtempSync(join(tmpdir(), 'resplica-'));
  const flags = Object.entries({ bind: '127.0.0.1', save: '', ...directives, port, dir });
  const server = await launch([command, ...flags.map(([name, value]) => [`--${name}`, String(value)])].flat(), port);
  const close = async () => {
    await server.kill();
    if (directives.dir === undefined) rmSync(dir, { recursive: true, force: true });
  };
  return { ...server, dir, close };
}

/** Runs any command that will listen on the port. */
export async function launch([file, ...words], port) {
  const child = spawn(file, words, { stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  child.stdout.on('data', (text) => {
    output = (output + text).slice(-4000);
  });
  const exited = once(child, 'exit');
  const signal = () => child.kill('SIGKILL');
  process.on('exit', signal);
  const kill = async () => {
    process.off('exit', signal);
    signal();
    await exited;
  };
  while (!(await answers(port))) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${file} did not start:\n${output}`);
    await sleep(10);
  }
  return { port, pid: child.pid, exited, kill, close: kill, output: () => output };
}

async function answers(port) {
  const client = await RawClient.connect(port).catch(() => undefined);
  const reply = await client?.call('PING').catch(() => undefined);
  client?.close();
  return reply !== undefined && !reply.startsWith('-LOADING');
}
