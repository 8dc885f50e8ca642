import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lowerCase, replaceEach, upperCase } from '../../../src/util/bytes/text.ts';

test.each([10, 300_000])('replaceEach agrees with String.replace on %d repeats', (repeats) => {
  const text = `start ${'a%1b%%'.repeat(repeats)} end`;
  const replace = (match, digit) => `<${digit ?? match}>`;
  expect(replaceEach(text, /%(?:%|(\d))/g, replace) === text.replace(/%(?:%|(\d))/g, replace)).toBe(true);
});

test('only ASCII letters change their case', () => {
  expect([lowerCase('aB\xc9'), upperCase('aB\xe9')]).toEqual(['ab\xc9', 'AB\xe9']);
});

test('millions of matches fit a small heap', () => {
  const program = `const { upperCase } = require('./src/util/bytes/text.ts'); console.log(upperCase('ab '.repeat(3e6)).length)`;
  const output = execFileSync(process.execPath, ['--max-old-space-size=64', '--import', 'tsx', '-e', program]);
  expect(Number(output)).toBe(9e6);
});
