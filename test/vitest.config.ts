import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [
    {
      name: 'assertions-on',
      load: (id) => (id.endsWith('/src/util/build-flags.ts') ? 'export const ASSERTIONS = true;' : undefined),
    },
  ],
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/seed.ts'],
    // Servers share nothing, so test files can share a process and load the source once.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
