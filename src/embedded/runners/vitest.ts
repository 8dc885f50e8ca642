/** Vitest evaluates a set-up file again for each test file, and the hooks that it adds go around the file's own. */
import type * as Vitest from 'vitest';
import { findCurrentFile, setCurrentFile } from './current.ts';
import { optionsFor } from './options.ts';
import { TestFile } from './test-file.ts';

/** The test file that each server was started for. */
const paths = new WeakMap<object, string>();

/** @internal */
export async function joinVitest(vitest: typeof Vitest): Promise<void> {
  const { testPath = '' } = vitest.expect.getState();
  const last = findCurrentFile() as TestFile | undefined;
  // After vi.resetModules(), the entry point is evaluated again within one file.
  if (last !== undefined && paths.get(last) === testPath) return;
  // No hook runs in a file whose tests are all skipped, so its server is still open.
  if (last !== undefined && paths.delete(last)) await last.close();

  const file = await TestFile.start(await optionsFor(testPath));
  setCurrentFile(globalThis, file);
  paths.set(file, testPath);
  const close = (): Promise<void> => {
    paths.delete(file);
    return file.close();
  };

  // Before Vitest 4.1, no hook goes around a suite.
  const knowsSuites = 'aroundAll' in (vitest as object);
  if (knowsSuites) {
    const root = vitest.TestRunner.getCurrentSuite().file;
    // Vitest parses a hook's source, and misreads an arrow function that has been minified.
    vitest.aroundAll(function aroundFile(run) {
      surroundSuites(root, file, vitest);
      return run().finally(close);
    });
  } else {
    vitest.beforeAll(() => close);
  }

  vitest.beforeEach(async ({ task, onTestFinished }) => {
    if (!knowsSuites) file.keepChanges();
    await file.beginTest();
    onTestFinished(async () => {
      const text = await file.endTest(task.result?.state === 'fail' && !task.fails);
      if (text !== undefined) console.error(text);
    });
  });
}

function surroundSuites({ tasks }: Vitest.RunnerTestSuite, file: TestFile, vitest: typeof Vitest): void {
  for (const suite of tasks) {
    if (suite.type !== 'suite') continue;
    surroundSuites(suite, file, vitest);
    // A concurrent suite's hooks run beside other tests, so it counts as one test.
    vitest.TestRunner.getSuiteHooks(suite).aroundAll.unshift(async function aroundSuite(run) {
      await (suite.concurrent ? file.beginTest() : file.beginSuite());
      await run().finally(() => (suite.concurrent ? file.endTest(false) : file.endSuite()));
    });
  }
}
