/**
 * Where a server that was given no files puts them, once a command asks for one. The folder is made then, stands in for
 * `dir`, and goes when the server stops. So SAVE works, and leaves nothing in the project of whoever ran the test.
 */

import type { Engine } from '../../engine/engine.ts';
import { mkdtempSync, readdirSync, realpathSync, rmSync } from '../../platform/fs.ts';
import { tmpdir } from '../../platform/host.ts';
import { join } from '../../platform/path.ts';

/** On Windows, a file that another thread is still closing cannot be removed at the first try. */
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

export class TemporaryFolder {
  private path: string | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  /** Makes it the server's `dir`, unless the user has chosen one. */
  use(): void {
    const { config } = this.engine;
    if (!config.hasDefaultDir) return;
    this.path ??= realpathSync(mkdtempSync(join(tmpdir(), 'resplica-')));
    config.borrowDir(this.path);
  }

  /** For a restart: the folder outlives this server. Returns what gives it to the next, before that one starts. */
  handOver(): (successor: Engine) => void {
    const { path } = this;
    this.path = undefined;
    return (successor) => {
      const folder = successor.service(TemporaryFolder);
      folder.path = path;
      if (path !== undefined) folder.use();
    };
  }

  empty(): void {
    if (this.path !== undefined) for (const name of readdirSync(this.path)) rmSync(join(this.path, name), REMOVAL);
  }

  remove(): void {
    if (this.path !== undefined) rmSync(this.path, REMOVAL);
    this.path = undefined;
  }
}
