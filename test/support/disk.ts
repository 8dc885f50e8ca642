import fs, { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { EmbeddedClient } from '../../src/embedded/client.ts';
import { Network } from '../../src/features/net/index.ts';
import { persistenceInfo } from '../../src/features/persistence/info.ts';
import { Server } from '../../src/server.ts';

/** An empty folder that is removed when the test ends. */
export function testFolder() {
  const path = mkdtempSync(join(tmpdir(), 'resplica-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** Every file under the folder, by its relative path. */
export function filesIn(dir) {
  const names = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
  return Object.fromEntries(
    names.sort().map((name) => [name.replaceAll('\\', '/'), readFileSync(join(dir, name), 'latin1')]),
  );
}

/** A server in this process that keeps its data in `dir`, and has not been started. `lines` is its log. */
export function serverIn(dir, directives = {}, commandLine = undefined) {
  const server = new Server(new Config({ port: 0, dir, ...directives }, commandLine));
  const { engine } = server;
  const client = new EmbeddedClient(engine);
  const lines = [];
  engine.log.sink = (_, message) => lines.push(message);
  onTestFinished(() => server.stop());
  const info = () => persistenceInfo(engine);
  return {
    engine,
    lines,
    info,
    get port() {
      return engine.service(Network).port;
    },
    start: () => server.start(),
    /** Without saving. */
    stop: () => server.stop(),
    /** Runs a command given as words between spaces. */
    run: (line) => client.call(line.split(' '), 'text'),
    /** Resolves once no save or rewrite is left. */
    idle: () =>
      expect
        .poll(info, { interval: 2, timeout: 30_000 })
        .toMatchObject({ rdb_bgsave_in_progress: 0, aof_rewrite_in_progress: 0, aof_rewrite_scheduled: 0 }),
  };
}

export async function startIn(...parameters) {
  const server = serverIn(...parameters);
  await server.start();
  return server;
}

/** Makes functions of `node:fs` fail as on a full disk, until the function returned is called or the test ends. */
export function breakDisk(...names) {
  const originals = Object.fromEntries(names.map((name) => [name, fs[name]]));
  const error = Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  for (const name of names) {
    fs[name] = (...parameters) => {
      // A full disk takes the part of a write that still fits.
      if (name === 'writeSync') originals.writeSync(...parameters.with(3, 3));
      if (name.endsWith('Sync')) throw error;
      process.nextTick(parameters.at(-1), error);
    };
  }
  syncBuiltinESMExports();
  const repair = () => {
    Object.assign(fs, originals);
    syncBuiltinESMExports();
  };
  onTestFinished(repair);
  return repair;
}
