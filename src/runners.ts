/** `resplica/jest-runner`, and the code behind `resplica/vitest` and `resplica/node-test`. It shares the library's core. */
export { runJestFile as default } from './embedded/runners/jest.ts';
/** @internal */
export { joinNodeTest } from './embedded/runners/node-test.ts';
/** @internal */
export { joinVitest } from './embedded/runners/vitest.ts';

/** Jest requires a test runner, and takes its `default` only from a module with this mark. */
export const __esModule = true;
