/**
 * A runner's options are a module, `resplica.config.js`. A runner's own configuration would not do: it reaches the
 * workers serialized, which loses functions and can lose Sets and Dates, and `node:test` has none.
 */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ServerControls } from '../api.ts';
import type { ServerOptions } from '../options.ts';

export interface RunnerOptions extends ServerOptions {
  /** Gives more environment variables, such as `(redis) => ({ CACHE_URL: redis.url })`. */
  readonly env?: (redis: ServerControls) => Record<string, string | number>;
  /** With `false`, each test finds what the one before it left. */
  readonly reset?: boolean;
  /** With `false`, a failed test's commands and keys are not printed. */
  readonly report?: boolean;
}

const NAMES = ['js', 'mjs', 'cjs'].map((extension) => `resplica.config.${extension}`);
const TYPES = { env: 'function', reset: 'boolean', report: 'boolean' } as const;

/** Reads the file that is nearest to the test, within the test's package. */
export async function optionsFor(testPath: string): Promise<RunnerOptions> {
  const candidates = foldersAbove(testPath).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const path = candidates.find((each) => existsSync(each));
  if (path === undefined) return {};
  const { default: options } = await import(pathToFileURL(path).href);
  if (typeof options !== 'object' || options === null) {
    throw new TypeError(`${path} must have an object of options as its default export`);
  }
  for (const [name, type] of Object.entries(TYPES)) {
    if (![type, 'undefined'].includes(typeof options[name])) throw new TypeError(`${path}: ${name} must be a ${type}`);
  }
  return options;
}

/** Up to the first that has a package.json. Outside a package it is only the file's own, as the others may be anyone's. */
function foldersAbove(path: string): string[] {
  const folders = [dirname(path)];
  for (let folder = folders[0]; !existsSync(join(folder, 'package.json')); folder = dirname(folder)) {
    if (dirname(folder) === folder) return folders.slice(0, 1);
    folders.push(dirname(folder));
  }
  return folders;
}
