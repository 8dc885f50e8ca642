/**
 * Under `emulate upstash`, the plain command prints variables for a .env file. So that those stay true, it remembers
 * the token and the port that it chose, in a folder that only its user can read and that git ignores.
 */
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Config } from '../config/config.ts';
import { readLines } from '../config/lines.ts';
import type { Engine } from '../engine/engine.ts';
import { Http } from '../features/http/index.ts';
import { messageOf } from '../util/errors.ts';

const FOLDER = '.resplica';
const FILE = 'upstash.conf';

/** Before the start. */
export function recallEndpoint(engine: Engine): void {
  const http = engine.service(Http);
  const path = engine.config.path(FOLDER, FILE);
  if (!http.isWanted || !existsSync(path)) return;
  const lines = readLines(path, path).filter(({ words }) => words[0].startsWith('http-'));
  const { values } = new Config({}, { file: undefined, lines });
  http.port = values['http-port'];
  http.token = values['http-token'];
}

/** After the start. What the settings give is theirs to keep. */
export function rememberEndpoint(engine: Engine): void {
  const { config, settings, log } = engine;
  const { isWanted, port, token } = engine.service(Http);
  const chosen = Object.entries({ 'http-port': port, 'http-token': token }).filter(
    ([name]) => !settings[name as 'http-port' | 'http-token'],
  );
  if (!isWanted || chosen.length === 0) return;
  try {
    writePrivately(config.path(FOLDER), chosen.map(([name, value]) => `${name} ${value}\n`).join(''));
  } catch (error) {
    log.warning(`The next start may have another URL and token, since they cannot be saved: ${messageOf(error)}`);
  }
}

/** By way of a new file, since one that exists would keep its mode. */
function writePrivately(folder: string, text: string): void {
  const temporary = join(folder, `${FILE}.${process.pid}.tmp`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, '.gitignore'), '*\n');
  rmSync(temporary, { force: true });
  writeFileSync(temporary, text, { mode: 0o600, flag: 'wx' });
  renameSync(temporary, join(folder, FILE));
}
