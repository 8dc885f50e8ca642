/** Applies the lines of redis.conf, or of the command line, to a server's settings as it starts. */
import type { AnyOptionName, Config } from './config.ts';
import { BadValue, refuse, wordsOf } from './kinds.ts';
import { ConfigError, hiddenFaultIn, includedFiles, type Line, NON_BREAKING_SPACE, readLines } from './lines.ts';
import { findOption } from './options.ts';
import { makeDirectory, quoteIfNeeded } from './special-kinds.ts';

const BAD_DIRECTIVE = 'Bad directive or wrong number of arguments';
const MAX_INCLUDE_DEPTH = 16;
/** Redis no longer has these, and skips them. */
export const RETIRED = [
  'list-max-ziplist-entries',
  'list-max-ziplist-value',
  'lua-replicate-commands',
  'io-threads-do-reads',
];

export function loadLines(config: Config, lines: readonly Line[], depth = 0): void {
  for (const line of lines) {
    const name = findOption(line.words[0]);
    atLine(config, line, () =>
      name === undefined ? loadDirective(config, line, depth) : loadOption(config, name, line),
    );
  }
}

/** For a line that had to wait until the modules were known. */
export function loadModuleOption(config: Config, line: Line): void {
  atLine(config, line, () => loadOption(config, config.find(line.words[0]) ?? refuse(BAD_DIRECTIVE), line));
}

/** Blames the line for a bad value. */
function atLine(config: Config, line: Line, load: () => void): void {
  try {
    load();
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    throw new ConfigError(line.where, `${shown(config, line)}: ${error.reason}${hiddenFaultIn(line.words)}`);
  }
}

function loadOption(config: Config, name: AnyOptionName, line: Line): void {
  const { kind, traits, about } = config.option(name);
  const words = line.words.slice(1);
  if (words.length === 0 || (words.length > 1 && !kind.isList)) {
    const hint = words.some((word) => word.startsWith('#')) ? ' (a comment needs a line of its own)' : '';
    refuse(`wrong number of arguments${hint}`);
  }
  if (name === 'dir') makeDirectory(config.path(words[0]));
  const earlier = name === 'save' && config.wasGiven(name) && words[0] !== '' ? wordsOf(config.text(name)) : [];
  config.give(name, kind.parse([...earlier, ...words].join(' '), config.value(name)));
  if (traits.includes('unsupported') && config.value(name) !== kind.initial) {
    config.warnings.push(`${line.where}: ${shown(config, line)} is not supported. ${about}`);
  }
}

/** The directives that are not options: they can be repeated, and CONFIG GET does not know them. */
function loadDirective(config: Config, line: Line, depth: number): void {
  const { words, where } = line;
  const name = words[0].toLowerCase();
  if (name === 'include' && words.length === 2) {
    if (depth === MAX_INCLUDE_DEPTH) refuse('includes are nested too deeply; does a file include itself?');
    for (const file of includedFiles(config.path(words[1]), where))
      loadLines(config, readLines(file, where), depth + 1);
  } else if (name === 'user' && words.length >= 2) {
    config.users.push(line);
  } else if (name === 'rename-command' && words.length === 3) {
    config.renames.push(line);
  } else if (name === 'loadmodule' && words.length >= 2) {
    config.moduleLines.push(line);
  } else if (name === 'sentinel') {
    refuse(
      'a sentinel cannot run by itself. `resplica sentinel` starts sentinels together with the servers they watch',
    );
  } else if (!RETIRED.includes(name) || words.length !== 2) {
    config.unknownLines.push(line);
  }
}

/** The line for a message. What follows an unknown name may be a password, so it is left out too. */
function shown(config: Config, { words }: Line): string {
  const name = config.find(words[0]);
  const isPublic = name !== undefined && !config.option(name).traits.includes('secret');
  return `'${(isPublic ? words : words[0].split(NON_BREAKING_SPACE, 1)).map(quoteIfNeeded).join(' ')}'`;
}
