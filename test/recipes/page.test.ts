import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

test('all the code in docs/recipes.md is code that these tests run', () => {
  const tested = readdirSync(new URL('.', import.meta.url))
    .map(read)
    .join('');
  const blocks = [...read('../../docs/recipes.md').matchAll(/^```js\n(.*?)^```/gms)];
  expect(blocks.length).toBeGreaterThan(0);
  for (const [, code] of blocks) for (const piece of code.split('\n\n')) expect(tested).toContain(piece);
});
