/** `resplica playground [file]` writes out the page that the build has put beside the command. */
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printHelp } from './help.ts';

const NAME = 'playground.html';
/** In the playground of every version. */
const MARK = '<meta name="generator" content="resplica playground">';

export async function playground(words: readonly string[]): Promise<number> {
  const [target = NAME, ...rest] = words;
  if (target === '--help' || target === '-h') return printHelp();
  if (rest.length > 0 || target.startsWith('-')) throw new Error('Usage: resplica playground [file or folder]');
  const path = statSync(target, { throwIfNoEntry: false })?.isDirectory() ? resolve(target, NAME) : resolve(target);
  if (existsSync(path) && !readFileSync(path).includes(MARK)) {
    throw new Error(`${path} exists and is not a playground. Name another file.`);
  }
  writeFileSync(path, readFileSync(join(__dirname, NAME)));
  console.log(`Open ${pathToFileURL(path)} in a browser, or put the file on any static host.`);
  return 0;
}
