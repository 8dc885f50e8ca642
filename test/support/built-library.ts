import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { beforeAll, onTestFinished } from 'vitest';
import { buildLibrary } from '../../.tools/library.mjs';

/** Builds the library for the tests of one file. A worker thread cannot run the source, so `thread: true` needs this. */
export function useBuiltLibrary() {
  const library = {
    path: '',
    /** A server that is closed when the test ends. */
    async start(options?) {
      const server = await createRequire(import.meta.url)(library.path).startServer(options);
      onTestFinished(() => server.close());
      return server;
    },
  };
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'resplica-'));
    symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
    await buildLibrary(folder, { 'index.cjs': 'src/index.ts', 'thread.cjs': 'src/thread.ts' });
    library.path = join(folder, 'index.cjs');
    return () => rmSync(folder, { recursive: true });
  });
  return library;
}
