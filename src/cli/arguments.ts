import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandLine } from '../config/config.ts';
import { ConfigError, type Line, parseLine, parseLines, readLines } from '../config/lines.ts';
import { findOption, OPTIONS } from '../config/options.ts';
import { toByteString, toText } from '../util/bytes/slice.ts';

export const WHERE = 'command line';
export const UI = 'ui';
const STANDARD_INPUT = 0;
const MAX_PORT = 65535;

/** Reads what redis-server's arguments name: the file first, then standard input, then the flags. */
export function readCommandLine(words: readonly string[]): CommandLine {
  const readsInput = words[0] === '-' || (words.at(-1) === '-' && !words.at(-2)?.startsWith('--'));
  const rest = words.slice(words[0] === '-' ? 1 : 0, readsInput && words[0] !== '-' ? -1 : undefined);
  const file = rest.length > 0 && !rest[0].startsWith('-') ? resolve(rest[0]) : undefined;
  const flags = flagLines(rest.slice(file === undefined ? 0 : 1), [UI]);
  return {
    file: file ?? (readsInput ? '-' : undefined),
    lines: [
      ...(file === undefined ? [] : readLines(file, WHERE)),
      ...(readsInput ? parseLines(readFileSync(STANDARD_INPUT), 'standard input') : []),
      ...flags,
    ],
  };
}

/**
 * Each `--name` starts a line. The word after it is a value even if it starts with dashes, as a password may; only
 * `--save` and the `switches` may stand alone.
 */
export function flagLines(words: readonly string[], switches: readonly string[] = []): Line[] {
  const lines: string[][] = [];
  for (const word of words.map(toByteString)) {
    const line = lines.at(-1);
    const needsValue = line?.length === 1 && !isLoneSave(line) && !switches.includes(line[0]);
    if (/^--\w/.test(word) && !needsValue) lines.push(openingWords(word.slice(2)));
    else if (line !== undefined) line.push(word);
    else throw new ConfigError(WHERE, `unexpected '${word}': a directive starts with two dashes (see --help)`);
  }
  return lines.map((line) => ({ words: isLoneSave(line) ? ['save', ''] : unquoted(line), where: WHERE }));
}

/** Splits a program's own flags, which are those that have a default, from the directives for its servers. */
export function takeFlags<Own extends Record<string, number | string>>(
  lines: readonly Line[],
  defaults: Own,
): { own: Own; rest: Line[] } {
  const own: Record<string, number | string> = { ...defaults };
  const isOwn = ({ words }: Line): boolean => Object.hasOwn(defaults, words[0]);
  for (const line of lines.filter(isOwn)) {
    const [name, ...values] = line.words.map(toText);
    if (values.length !== 1 || values[0] === '') throw new ConfigError(WHERE, `--${name} takes one value`);
    else if (typeof defaults[name] === 'string') own[name] = values[0];
    else if (/^\d+$/.test(values[0])) own[name] = Number(values[0]);
    else throw new ConfigError(WHERE, `--${name} takes a whole number, not '${values[0]}'`);
  }
  return { own: own as Own, rest: lines.filter((line) => !isOwn(line)) };
}

/** Splits `--ui [port]` from the directives. The port is 0, a free one, unless it is given. */
export function takeUi(lines: readonly Line[]): { uiPort: number | undefined; rest: Line[] } {
  const isUi = ({ words, where }: Line): boolean => words[0] === UI && where === WHERE;
  const flag = lines.findLast(isUi);
  const port = flag?.words.slice(1).join(' ') ?? '';
  if (!/^\d*$/.test(port) || Number(port) > MAX_PORT)
    throw new ConfigError(WHERE, `--ui takes a port, or nothing, not '${toText(port)}'`);
  return { uiPort: flag && Number(port), rest: lines.filter((line) => !isUi(line)) };
}

/** A flag may bring its value along: `--port=7000`, or `'--port 7000'` as one word. */
function openingWords(flag: string): string[] {
  const joined = /^([\w-]+)=(.*)$/s.exec(flag);
  return joined === null ? [...parseLine(flag, WHERE).words] : joined.slice(1);
}

/**
 * cmd.exe passes single quotes on, as in `--save ''` and `--bind '*'`. They are dropped where they cannot be meant: around
 * a list, and around nothing. A password is always taken as it is.
 */
function unquoted(line: string[]): string[] {
  const inner = /^(['"])([^'"]*)\1$/.exec(line.slice(1).join(' '))?.[2];
  const name = inner === undefined ? undefined : findOption(line[0]);
  if (inner === undefined || name === undefined || OPTIONS[name].traits.includes('secret')) return line;
  return inner === '' || OPTIONS[name].kind.isList ? [line[0], inner] : line;
}

function isLoneSave(line: readonly string[]): boolean {
  return line.length === 1 && line[0].toLowerCase() === 'save';
}
