// The ways in which a server is started and stopped, and what people and tools do to its files.
import { randomUUID } from 'node:crypto';
import { chmodSync, cpSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startIn, testFolder } from '../../support/disk.ts';
import { freePort } from '../../support/redis-process.ts';

export const LAUNCHES = {
  bare: [{}],
  'redis.conf': [{}, '-'],
  '--save 60 1': [{ save: '60 1' }],
  '--appendonly yes': [{ appendonly: 'yes' }],
  '--appendonly no': [{ appendonly: 'no' }],
};

/** Starts a server as the command line would. `kill` leaves the files as they are, with nothing saved. */
export async function launch(dir, how = 'bare', extra = {}) {
  const [directives, file] = LAUNCHES[how];
  const address = { bind: '127.0.0.1', port: await freePort() };
  const server = await startIn(dir, { ...address, ...directives, ...extra }, { file, lines: [] });
  const shutDown = () => {
    server.engine.shutdown();
    return server.stop();
  };
  return { ...server, kill: server.stop, shutDown };
}

/** One run of a server, which gives the replies to its commands. */
export async function session(dir, how, commands, end = 'shutDown', extra = {}) {
  const server = await launch(dir, how, extra);
  const replies = [];
  for (const line of commands) replies.push(await server.run(line));
  await server[end]();
  return replies;
}

export function pathsIn(dir) {
  return readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path).isFile());
}

export function touch(path, seconds) {
  chmodSync(path, 0o644);
  utimesSync(path, seconds, seconds);
}

/** Under Node 20 for Windows, a removed file keeps its name while it is open. So it is moved out of the way first. */
function remove(path) {
  const away = join(tmpdir(), `resplica-${randomUUID()}`);
  renameSync(path, away);
  rmSync(away);
}

export function replaceByCopy(path) {
  cpSync(path, `${path}.copy`);
  remove(path);
  renameSync(`${path}.copy`, path);
}

export function empty(dir) {
  pathsIn(dir).forEach(remove);
  for (const name of readdirSync(dir)) rmSync(join(dir, name), { recursive: true });
}

/** The files as a kill at this instant would leave them. */
export function copyOf(dir) {
  const copy = testFolder();
  cpSync(dir, copy, { recursive: true });
  return copy;
}
