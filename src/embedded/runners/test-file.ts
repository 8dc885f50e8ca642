/**
 * One test file's server, under any runner. The runner says when each suite and each test begins and ends.
 *
 * What a test changes is undone when it ends, and what a suite's `beforeAll` changes is undone when the suite ends. No
 * runner says when a `beforeAll` is over, so the checkpoint is taken when the first thing inside the suite begins.
 * Concurrent tests share the server, so nothing is undone until the last of them has ended.
 */
import type { ServerControls } from '../api.ts';
import { startServer } from '../start.ts';
import { variablesOf } from '../variables.ts';
import type { CurrentFile } from './current.ts';
import { OpenSockets } from './open-sockets.ts';
import type { RunnerOptions } from './options.ts';
import { FailureReport } from './report.ts';
import { settle } from './settle.ts';

export class TestFile implements CurrentFile {
  private readonly report: FailureReport | undefined;
  private readonly clients = new Set<{ disconnect(): void }>();
  private readonly sockets = new OpenSockets();
  private readonly undoVariables: (() => void)[] = [];
  private running = 0;
  private needsCheckpoint = true;
  private followsDate = false;
  /** Concurrent tests begin and end at any time, so each step waits for the one before. */
  private lastStep: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly server: ServerControls,
    /** The server as the test holds it. */
    readonly redis: ServerControls,
    private readonly options: RunnerOptions,
  ) {
    this.report = options.report === false ? undefined : new FailureReport(server);
  }

  /** `adapt` gives the server as the test is to hold it. The variables are set in each of `environments`. */
  static async start(
    options: RunnerOptions,
    environments: readonly NodeJS.ProcessEnv[] = [process.env],
    adapt = (server: ServerControls): ServerControls => server,
  ): Promise<TestFile> {
    const { env, reset: _reset, report: _report, ...serverOptions } = options;
    const server = await startServer(serverOptions);
    try {
      const file = new TestFile(server, adapt(server), options);
      const variables = { ...variablesOf(server), ...env?.(server) };
      for (const environment of environments) file.setVariables(environment, variables);
      return file;
    } catch (error) {
      await server.close();
      throw error;
    }
  }

  followDate(): void {
    if (this.followsDate || this.options.now !== undefined) return;
    this.followsDate = true;
    this.redis.clock.follow();
  }

  adopt(client: { disconnect(): void }): void {
    this.clients.add(client);
  }

  /** Comes before the suite's `beforeAll`. */
  beginSuite(): Promise<void> {
    return this.step(async () => {
      if (!this.isBetweenTests) return;
      await this.checkpoint();
      this.server.pushCheckpoint();
      this.needsCheckpoint = true;
    });
  }

  /** Comes after the suite's `afterAll`. */
  endSuite(): Promise<void> {
    return this.step(async () => {
      if (!this.isBetweenTests) return;
      this.server.popCheckpoint();
      this.needsCheckpoint = false;
      await this.reset();
    });
  }

  /** For a runner that does not announce suites: whatever happened since the last test is kept. */
  keepChanges(): void {
    this.needsCheckpoint = true;
  }

  /** Comes before the test's `beforeEach`. */
  beginTest(): Promise<void> {
    return this.step(async () => {
      if (this.isBetweenTests) await this.checkpoint();
      if (this.running++ === 0) this.report?.clear();
    });
  }

  /** Comes after the test's `afterEach`. If the test has failed, this gives what to print. */
  endTest(hasFailed: boolean): Promise<string | undefined> {
    return this.step(async () => {
      const text = hasFailed ? await this.report?.text() : undefined;
      this.running--;
      if (this.isBetweenTests) await this.reset();
      return text;
    });
  }

  /** Comes after the file's `afterAll`. */
  close(): Promise<void> {
    return this.step(async () => {
      for (const client of this.clients) client.disconnect();
      this.clients.clear();
      for (const undo of this.undoVariables.splice(0)) undo();
      await settle(this.server);
      this.sockets.abandon(this.server.port);
      await this.server.close();
    });
  }

  private get isBetweenTests(): boolean {
    return this.running === 0 && this.options.reset !== false;
  }

  private async checkpoint(): Promise<void> {
    if (!this.needsCheckpoint) return;
    this.needsCheckpoint = false;
    await settle(this.server);
    this.server.checkpoint();
  }

  private async reset(): Promise<void> {
    await settle(this.server);
    // The test may have left the server offline, or shut it down.
    await this.server.goOnline().catch(() => this.server.restart());
    this.server.reset();
  }

  private setVariables(environment: NodeJS.ProcessEnv, variables: Record<string, string | number>): void {
    for (const [name, value] of Object.entries(variables)) {
      const old = environment[name];
      environment[name] = String(value);
      this.undoVariables.push(() => {
        if (old === undefined) delete environment[name];
        else environment[name] = old;
      });
    }
  }

  private step<T>(work: () => Promise<T>): Promise<T> {
    const done = this.lastStep.then(work);
    this.lastStep = done.catch(() => undefined);
    return done;
  }
}
