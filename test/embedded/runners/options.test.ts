import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { optionsFor } from '../../../src/embedded/runners/options.ts';
import { folderWith } from '../../support/files.ts';

const optionsAmong = (files, testPath) => optionsFor(join(folderWith(files), testPath));

describe("a runner's options", () => {
  const files = {
    'package.json': '{}',
    'resplica.config.mjs': 'export default { seed: 1 }',
    'near/resplica.config.mjs': 'export default { seed: 2 }',
    'other/package.json': '{}',
  };

  it("come from the nearest file within the test's package", async () => {
    expect(await optionsAmong(files, 'deep/er/a.test.js')).toEqual({ seed: 1 });
    expect(await optionsAmong(files, 'near/a.test.js')).toEqual({ seed: 2 });
    expect(await optionsAmong(files, 'other/a.test.js')).toEqual({});
  });

  it.each([
    ['export const seed = 1', 'must have an object of options as its default export'],
    ["export default { env: 'CACHE_URL' }", 'env must be a function'],
  ])('are refused with the name of their file: %s', async (text, message) => {
    const refusal = optionsAmong({ 'resplica.config.mjs': text }, 'a.test.js');
    await expect(refusal).rejects.toThrow(new RegExp(`resplica.config.mjs:? ${message}`));
  });
});
