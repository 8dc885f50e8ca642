import { expect, test } from 'vitest';
import { flagLines } from '../../src/cli/arguments.ts';

test.each([
  [
    ['--port', '1', '--bind', '::1', '-::2'],
    ['port|1', 'bind|::1|-::2'],
  ],
  [
    ['--requirepass', '--secret', '--hz', '5'],
    ['requirepass|--secret', 'hz|5'],
  ],
  [
    ['--save', '--port', '1', '--save'],
    ['save|', 'port|1', 'save|'],
  ],
  [
    ['--port 1', '--requirepass=a b=c', '--hz', '5'],
    ['port|1', 'requirepass|a b=c', 'hz|5'],
  ],
  [
    ['--save', "''", '--logfile', '""', '--save', "'60", "1'", '--bind', "'*'"],
    ['save|', 'logfile|', 'save|60 1', 'bind|*'],
  ],
  [
    ['--requirepass', "''", '--dir', "'a'"],
    ["requirepass|''", "dir|'a'"],
  ],
  [['--requirepass', 'é'], ['requirepass|\xc3\xa9']],
])('the flags %j are the lines %j', (words, lines) => {
  expect(flagLines(words).map((line) => line.words.join('|'))).toEqual(lines);
});

test('a word that belongs to no flag is refused', () => {
  expect(() => flagLines(['-p', '7000'])).toThrow("unexpected '-p'");
});
