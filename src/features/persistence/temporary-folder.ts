/**
 * Where a server that was given no files puts them, once a command asks for one or for `dir`. The folder is made then,
 * stands in for `dir`, and goes when the server stops or the process exits. So SAVE works, and leaves nothing in the
 * project of whoever ran the test. What a killed process leaves behind is removed by the next that makes a folder.
 */

import type { Engine } from '../../engine/engine.ts';
import { lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync } from '../../platform/fs.ts';
import { atExit, hostname, PID, probeProcess, tmpdir } from '../../platform/host.ts';
import { join } from '../../platform/path.ts';
import { wallClock } from '../../platform/real-time.ts';
import { attempt, codeOf } from '../../util/errors.ts';

/** On Windows, a file that a virus scanner is reading cannot be removed at the first try. */
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };
/** Containers may share a host name and a temporary directory, and not see each other's processes. */
const ABANDONED_AFTER_MS = 3_600_000;

export class TemporaryFolder {
  private path: string | undefined = undefined;
  private cancelRemoval: (() => void) | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  /** Makes it the server's `dir`, unless the user has chosen one. */
  use(): void {
    const { config } = this.engine;
    if (!config.hasDefaultDir) return;
    this.path ??= makeFolder();
    this.cancelRemoval ??= atExit(() => attempt(() => this.remove()));
    config.borrowDir(this.path);
  }

  /** For a restart: the folder outlives this server. Returns what gives it to the next, before that one starts. */
  handOver(): (successor: Engine) => void {
    const path = this.release();
    return (successor) => {
      const folder = successor.service(TemporaryFolder);
      folder.path = path;
      if (path !== undefined) folder.use();
    };
  }

  /** On Windows, a file that is still being written goes only when it is closed, and leaves its folder behind. */
  empty(): void {
    const { path } = this;
    if (path !== undefined) for (const name of readdirSync(path)) attempt(() => rmSync(join(path, name), REMOVAL));
  }

  remove(): void {
    const path = this.release();
    if (path !== undefined) rmSync(path, REMOVAL);
  }

  private release(): string | undefined {
    const { path } = this;
    this.cancelRemoval?.();
    this.path = this.cancelRemoval = undefined;
    return path;
  }
}

/** Its name says whose it is: `resplica-HOST-PID-RANDOM`. */
function makeFolder(): string {
  const prefix = `resplica-${hostname().replace(/\W/g, '_')}-`;
  attempt(() => removeAbandoned(prefix));
  return realpathSync(mkdtempSync(join(tmpdir(), `${prefix}${PID}-`)));
}

function removeAbandoned(prefix: string): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = name.startsWith(prefix) && /^(\d+)-\w{6}$/.exec(name.slice(prefix.length))?.[1];
    if (!pid || isAlive(Number(pid))) continue;
    const path = join(tmpdir(), name);
    attempt(() => wallClock() - lstatSync(path).mtimeMs > ABANDONED_AFTER_MS && rmSync(path, REMOVAL));
  }
}

function isAlive(pid: number): boolean {
  try {
    probeProcess(pid);
    return true;
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}
