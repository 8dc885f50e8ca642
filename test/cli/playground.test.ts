import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/files.ts';
import { useProgram } from '../support/program.ts';

const PAGE = readFileSync('src/inspector/playground/playground.html', 'utf8');

const start = useProgram(undefined, { 'playground.html': PAGE });
const read = (...path) => readFileSync(join(...path), 'utf8');

test.each([
  [[], 'playground.html'],
  [['try me.html'], 'try me.html'],
  [['site'], 'site/playground.html'],
])('playground %j writes %s, and prints its address', async (words, file) => {
  const folder = folderWith();
  mkdirSync(join(folder, 'site'));
  const { code, stdout } = await start(['playground', ...words], folder).ended;
  expect([code, read(folder, file)]).toEqual([0, PAGE]);
  expect(stdout).toContain(encodeURI(`/${file}`));
});

test('it replaces an older playground, and no other file', async () => {
  const folder = folderWith({ 'playground.html': `${PAGE}older`, 'index.html': 'mine' });
  expect((await start(['playground'], folder).ended).code).toBe(0);
  const refused = await start(['playground', 'index.html'], folder).ended;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('is not a playground') });
  expect([read(folder, 'playground.html'), read(folder, 'index.html')]).toEqual([PAGE, 'mine']);
});
