import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test("a checkout's attributes give text LF on every system", () => {
  expect(readFileSync('.gitattributes', 'utf8')).toMatch(/^\* text=auto eol=lf$/m);
});

test('the scripts of package.json mean the same to sh and to cmd.exe', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const commands = Object.values(scripts).flatMap((script) => script.split(' && '));
  expect(commands.filter((command) => !/^(node|npm|tsx|tsc|biome|vitest)( [\w./:=-]+)*$/.test(command))).toEqual([]);
});
