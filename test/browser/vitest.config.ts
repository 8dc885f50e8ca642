import { defineConfig } from 'vitest/config';
import base from '../vitest.config.ts';

// These files are not named *.test.ts, so that `npm test` needs no browser.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/browser/**/*.browser.ts'],
    fileParallelism: false,
    expect: { poll: { timeout: 20_000 } },
  },
});
