// Files that a release wrote are never regenerated: every later release must open them. Each folder's digests.json has
// the first 12 hex digits of the SHA-1 of each description that `contentsOf` gave on the server that wrote it.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf } from '../../support/datasets.ts';
import { startIn, testFolder } from '../../support/disk.ts';

const digest = (text) => createHash('sha1').update(text).digest('hex').slice(0, 12);

test.each([
  ['resplica-0.1/version-11', {}],
  ['resplica-0.1/version-14', {}],
  ['resplica-0.1/aof', { appendonly: 'yes' }],
  ['redis-7.2', {}],
  ['redis-8.8', {}],
  ['valkey-9.1', {}],
])('the files of %s load with the contents that they were written from', async (name, directives) => {
  const dir = testFolder();
  cpSync(join('test/fixtures', name), dir, { recursive: true });
  const contents = await contentsOf(await startIn(dir, directives), { logged: true, common: true, lag: true });
  const digests = Object.fromEntries(Object.entries(contents).map(([key, text]) => [key, digest(text)]));
  expect(digests).toEqual(JSON.parse(readFileSync(join(dir, 'digests.json'), 'utf8')));
});
