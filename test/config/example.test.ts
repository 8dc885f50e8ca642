import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { DEFAULTS } from '../../src/config/defaults.ts';
import { parseLines } from '../../src/config/lines.ts';
import { ALIASES, OPTION_NAMES, SECTIONS } from '../../src/config/options.ts';
import { linesFor } from '../../src/config/rewrite.ts';
import { Server } from '../../src/server.ts';

const OPENING = `# Every directive that resplica knows, with its default. Copy this file, take the # from the
# lines that you change, and start the server with: resplica redis.conf
#
# Sizes take units: 1k is 1000 bytes and 1kb is 1024, and so on for m, mb, g and gb.
# docs/configuration.md tells more. This file is generated from the table in src/config.

######## Directives that can be repeated

## Reads other files at this point.
# include conf.d/*.conf

## Defines a user, with the rules of ACL SETUSER.
# user alice on >password ~cache:* +@read

## Gives a command another name, or with "" removes it.
# rename-command FLUSHALL ""`;

function entry(name, { kind, about, traits }) {
  const aliases = Object.keys(ALIASES).filter((alias) => ALIASES[alias] === name);
  const notes = [...(traits.includes('immutable') ? ['only at start-up'] : []), ...aliases.map((each) => `or ${each}`)];
  const comment = about === '' ? [] : ['', `## ${about}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`];
  const lines = kind.initial === undefined ? [`${name} <host> <port>`] : linesFor(name, kind.initial, kind);
  return [...comment, ...lines.map((line) => `# ${line}`)];
}

test('redis.conf.example follows the table (`npm test -- test/config -u` brings it up to date)', async () => {
  const moduleSections = new Server(new Config()).engine.modules
    .filter(({ options }) => options !== undefined)
    .map(({ listing, options }) => [`Module ${listing?.name}`, options()]);
  const sections = Object.entries({ ...SECTIONS, ...Object.fromEntries(moduleSections) }).flatMap(
    ([title, options]) => [
      '',
      `######## ${title}`,
      ...Object.entries(options).flatMap(([name, option]) => entry(name, option)),
    ],
  );
  await expect(`${[OPENING, ...sections].join('\n')}\n`).toMatchFileSnapshot('../../redis.conf.example');
});

test('the example with its comment marks removed gives the defaults', () => {
  const lines = readFileSync('redis.conf.example', 'latin1')
    .split(/\r?\n/)
    .map((line) => line.slice(2))
    .filter((line) => OPTION_NAMES.includes(line.split(' ')[0]) && !line.includes('<host>'));
  const load = (text) => new Config({}, { file: '-', lines: parseLines(Buffer.from(text), 'example') });
  expect(lines.length).toBeGreaterThan(200);
  expect({ ...DEFAULTS, ...load(lines.join('\n')).values }).toEqual({ ...DEFAULTS, ...load('').values });
});
