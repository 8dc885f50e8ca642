/** `node --test` runs each file in a process of its own, and hands `--import` on to it. */
import type * as NodeTest from 'node:test';
import { setCurrentFile } from './current.ts';
import { optionsFor } from './options.ts';
import { TestFile } from './test-file.ts';

/** Marks the descendants of a test's process. Those that inherit its `--import` must keep its server too. */
const MARK = 'RESPLICA_TEST_FILE';

type Context = NodeTest.TestContext & { readonly passed?: boolean };

/** @internal */
export async function joinNodeTest({ beforeEach, afterEach }: typeof NodeTest): Promise<void> {
  if (process.env[MARK] !== undefined) return;
  const testPath = process.argv[1] ?? '';
  process.env[MARK] = testPath;
  const file = await TestFile.start(await optionsFor(testPath));
  setCurrentFile(globalThis, file);
  // An `after` hook would come before the file's own, and never in a file that has no tests.
  file.redis.unref();
  process.once('beforeExit', () => file.close());

  const running = new Set<object>();
  const end = async (test: Context): Promise<void> => {
    if (!running.delete(test)) return;
    const text = await file.endTest(test.passed === false);
    for (const line of text?.split('\n') ?? []) test.diagnostic(line);
  };
  beforeEach(async (test) => {
    running.add(test);
    // This is for a test that times out, or whose other hooks throw.
    test.signal.addEventListener('abort', () => end(test as Context));
    file.keepChanges();
    await file.beginTest();
  });
  // Hooks run in the order in which they were added, so this one is the test's last.
  afterEach((test) => (test as Context).after(() => end(test as Context)));
}
