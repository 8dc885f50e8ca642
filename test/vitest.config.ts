import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Turns on the assertions of src/util/assert.ts.
  define: { 'globalThis.RESPLICA_DEBUG': 'true' },
  test: {
    include: ['test/**/*.test.ts'],
    // A project that test:package runs against the packed package.
    exclude: ['test/package/runners/**'],
    setupFiles: ['test/support/seed.ts'],
    // Servers share nothing, so test files can share a process and load the source once.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
