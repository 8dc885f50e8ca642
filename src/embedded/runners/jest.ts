/**
 * Jest's `testRunner`, wrapped around its usual one, jest-circus. Like a test environment, it is loaded once for each
 * worker and outside the sandbox, so the engine stays warm from file to file. Unlike one, it leaves `testEnvironment`
 * free for jsdom or any other.
 */
import { createRequire } from 'node:module';
import { setCurrentFile } from './current.ts';
import { optionsFor } from './options.ts';
import { type Sandbox, seenFrom } from './sandbox.ts';
import { TestFile } from './test-file.ts';

interface FakeTimersConfig {
  readonly doNotFake?: readonly string[];
}

interface ProjectConfig {
  /** The path of jest-runner, from which the rest of the user's Jest can be found. */
  readonly runner: string;
  readonly fakeTimers: FakeTimersConfig;
}

interface Block {
  readonly parent?: Block;
  readonly children?: readonly Block[];
  readonly concurrent?: boolean;
}

type CircusEvent =
  | { readonly name: 'run_describe_start' | 'run_describe_finish'; readonly describeBlock: Block }
  | { readonly name: 'test_started' | 'test_done'; readonly test: { readonly errors: unknown[] } };

interface Environment {
  readonly global: Sandbox & { readonly process: NodeJS.Process };
  readonly fakeTimersModern: { useFakeTimers(config?: FakeTimersConfig): void } | null;
  handleTestEvent?(event: CircusEvent, state: unknown): unknown;
}

/** Redis clients connect and write in these, and would hang if they were fake. */
const KEPT_REAL = ['nextTick', 'setImmediate'];

export async function runJestFile(
  globalConfig: unknown,
  config: ProjectConfig,
  environment: Environment,
  runtime: unknown,
  testPath: string,
  ...rest: unknown[]
): Promise<unknown> {
  const requireOfJest = createRequire(config.runner);
  const circus = requireOfJest('jest-circus/runner');
  const runCircus = circus.default ?? circus;
  const major = Number.parseInt(requireOfJest('jest-circus/package.json').version, 10);
  const { global: sandbox, fakeTimersModern: timers } = environment;
  // The sandbox has a copy of the variables, and a child process inherits the real ones.
  const environments = [sandbox.process.env, process.env];
  const file = await TestFile.start(await optionsFor(testPath), environments, (server) => seenFrom(sandbox, server));
  setCurrentFile(sandbox, file);

  if (timers !== null) {
    const useFakeTimers = timers.useFakeTimers.bind(timers);
    const { doNotFake = KEPT_REAL } = config.fakeTimers;
    timers.useFakeTimers = (given) => useFakeTimers({ doNotFake, ...given });
  }

  const handleTestEvent = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const handled = handleTestEvent?.(event, state);
    // Jest does not await every event, so the environment's own handler is called at once.
    return Promise.resolve(handled).then(() => relay(event, file, major));
  };

  try {
    return await runCircus(globalConfig, config, environment, runtime, testPath, ...rest);
  } finally {
    await file.close();
  }
}

async function relay(event: CircusEvent, file: TestFile, major: number): Promise<void> {
  switch (event.name) {
    case 'run_describe_start':
      if (event.describeBlock.parent) return file.beginSuite();
      // Before Jest 30, concurrent tests run unannounced beside all the others, so such a file counts as one test.
      return major < 30 && hasConcurrent(event.describeBlock) ? file.beginTest() : undefined;
    case 'run_describe_finish':
      return event.describeBlock.parent && file.endSuite();
    case 'test_started':
      return file.beginTest();
    case 'test_done': {
      const { errors } = event.test;
      const text = await file.endTest(errors.length > 0);
      // As one more error, it is printed right under the failure, by any reporter.
      if (text !== undefined) errors.push({ message: text, stack: text });
    }
  }
}

function hasConcurrent({ concurrent, children = [] }: Block): boolean {
  return concurrent === true || children.some(hasConcurrent);
}
