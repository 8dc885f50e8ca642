/** A server's settings come as lines of words, whether from redis.conf, the command line or the library. */

import { readdirSync, readFileSync } from '../platform/fs.ts';
import { basename, dirname, join } from '../platform/path.ts';
import { Slice, toByteString } from '../util/bytes/slice.ts';
import { splitWords } from '../util/bytes/split-words.ts';
import { codeOf } from '../util/errors.ts';
import { globMatches } from '../util/glob.ts';
import { findOption, OPTIONS } from './options.ts';

export interface Line {
  /** Byte strings, the directive's name first. */
  readonly words: readonly string[];
  /** For messages, as in `redis.conf:12`. */
  readonly where: string;
}

/** Directives as the library takes them: what would follow each name in redis.conf. An array is several lines. */
export type Directives = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** A mistake in the settings. Its message is all that the user needs, so it is shown without a stack. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(where: string, cause: string) {
    super(`${where}: ${cause}`);
  }
}

/** A text file's content as UTF-8 with no byte-order mark, whatever system's editor saved it. */
export function byteStringOfFile(bytes: Buffer): string {
  // PowerShell's `>` and Notepad's "Unicode" write UTF-16.
  const isWide = bytes[0] === 0xff && bytes[1] === 0xfe;
  const text = isWide ? toByteString(bytes.toString('utf16le')) : bytes.toString('latin1');
  return text.replace(/^\xef\xbb\xbf/, '');
}

export function splitLines(bytes: Buffer): string[] {
  return byteStringOfFile(bytes).split(/\r\n|\r|\n/);
}

/** No words for a comment or a blank line; undefined for unbalanced quotes. */
export function wordsOfLine(text: string): string[] | undefined {
  return /^[ \t]*#/.test(text) ? [] : splitWords(text);
}

/** Text that was copied from a web page may have these between its words. */
export const NON_BREAKING_SPACE = '\xc2\xa0';

/** What to add to the complaint about a line, if its fault may be one that cannot be seen. */
export function hiddenFaultIn(words: readonly string[]): string {
  return words.some((word) => word.includes(NON_BREAKING_SPACE)) ? ' (the line has a non-breaking space)' : '';
}

export function parseLine(text: string, where: string): Line {
  const words = wordsOfLine(text);
  if (words === undefined) throw new ConfigError(where, 'Unbalanced quotes in configuration line');
  return { words, where };
}

export function parseLines(bytes: Buffer, source: string): Line[] {
  return splitLines(bytes)
    .map((text, index) => parseLine(text, `${source}:${index + 1}`))
    .filter((line) => line.words.length > 0);
}

/** `where` is what asked for the file. */
export function readLines(path: string, where: string): Line[] {
  return parseLines(
    reading(path, where, () => readFileSync(path)),
    path,
  );
}

/** The files that an `include` names, in alphabetical order. Only the last part of the path may hold wildcards. */
export function includedFiles(path: string, where: string): string[] {
  if (!/[*?[]/.test(basename(path))) return [path];
  const pattern = Slice.from(toByteString(basename(path)));
  const names = reading(dirname(path), where, () => readdirSync(dirname(path)));
  return names
    .filter((name) => !name.startsWith('.') && globMatches(pattern, Slice.from(toByteString(name))))
    .sort()
    .map((name) => join(dirname(path), name));
}

export function linesOf(directives: Directives): Line[] {
  return Object.entries(directives).flatMap(([name, given]) => {
    if (given === undefined) return [];
    const option = findOption(name);
    const values = typeof given === 'object' ? given : [typeof given === 'boolean' ? (given ? 'yes' : 'no') : given];
    const texts = values.map((value) => toByteString(String(value)));
    if (option === undefined && name !== 'include')
      return texts.map((text) => parseLine(`${name} ${text || '""'}`, 'config'));
    if (option !== undefined && OPTIONS[option].kind.isList) {
      return [parseLine(`${name} ${texts.join(' ') || '""'}`, 'config')];
    }
    return texts.map((text) => ({ words: [name, text], where: 'config' }));
  });
}

function reading<T>(path: string, where: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new ConfigError(where, `cannot read ${path} (${codeOf(error)})`);
  }
}
