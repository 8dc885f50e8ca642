// What the checks share. They run on runtimes that Vitest does not, so they have this small runner of their own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from 'resplica';

export const IS_WINDOWS = process.platform === 'win32';
/** The words that start a script on this runtime, and those that start the command. */
export const RUNTIME = [process.execPath, ...(process.versions.deno ? ['run', '--allow-all'] : [])];
export const RESPLICA = [...RUNTIME, resolve('node_modules/resplica/dist/cli.cjs')];

const PATIENCE_MS = 180_000;
const checks = [];
const cleanUps = [];

export function check(name, body) {
  checks.push({ name, body });
}

export function atEnd(cleanUp) {
  cleanUps.push(cleanUp);
}

/** Gives how many checks passed and how many failed. */
export async function runChecks(only) {
  const counts = { passed: 0, failed: 0 };
  for (const { name, body } of checks.filter((each) => only.test(each.name))) {
    const errors = [];
    const startedAt = Date.now();
    await inTime(body).catch((error) => errors.push(error));
    for (const cleanUp of cleanUps.splice(0).reverse()) await inTime(cleanUp).catch((error) => errors.push(error));
    console.log(errors.length > 0 ? 'FAILED' : 'ok', name, `(${Date.now() - startedAt} ms)`, ...errors);
    counts[errors.length > 0 ? 'failed' : 'passed']++;
  }
  return counts;
}

function inTime(work) {
  let timer;
  return new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error('It never ended')), PATIENCE_MS);
    Promise.resolve().then(work).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

export async function until(isSo) {
  for (const deadline = Date.now() + PATIENCE_MS / 2; !(await isSo()); await sleep(10))
    assert.ok(Date.now() < deadline, `Never true: ${isSo}`);
}

/** It is removed without retries, so a file that is left open fails the check on Windows. */
export function folder() {
  const path = mkdtempSync(join(tmpdir(), 'résplica '));
  atEnd(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export async function server(config = {}, options = {}) {
  const redis = await startServer({ config, ...options });
  atEnd(() => redis.close());
  return redis;
}

export function saved(redis) {
  const IDLE = /rdb_bgsave_in_progress:0.*aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0/s;
  return until(async () => IDLE.test(await redis.call('INFO', 'persistence')));
}

export function start([program, ...args], { input = '', ...options } = {}) {
  const child = spawn(program, args.map(String), options);
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  child.stdin.end(input);
  const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));
  const kill = () => {
    child.kill('SIGKILL');
    return ended;
  };
  atEnd(kill);
  return { child, ended, kill, prints: (text) => until(() => printed.stdout.includes(text)) };
}

export async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await new Promise((resolve) => listener.close(resolve));
  return port;
}

/** Sends inline commands over a connection of their own, and gives the replies. The address is a port or a path. */
export async function ask(address, ...lines) {
  const socket = typeof address === 'string' ? connect(address) : connect(address, '127.0.0.1');
  let replies = '';
  socket.setEncoding('latin1').on('data', (text) => {
    replies += text;
  });
  socket.write(`${lines.join('\r\n')}\r\nQUIT\r\n`);
  await once(socket, 'close');
  return replies.replace(/\+OK\r\n$/, '');
}
