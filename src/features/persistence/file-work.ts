/**
 * The file operations that other threads are doing for a server. It has stopped only once they are over, since Windows
 * cannot remove a folder while a file in it is open.
 */
import * as fs from '../../platform/fs.ts';
import { attempt, ignore } from '../../util/errors.ts';

export class FileWork {
  private readonly pending = new Set<Promise<unknown>>();

  track(work: Promise<unknown>): void {
    const tracked: Promise<unknown> = work.catch(ignore).then(() => this.pending.delete(tracked));
    this.pending.add(tracked);
  }

  /** Closes the file once the work on it is over, or at once if there is none. */
  close(fd: number, work: Promise<unknown> | undefined): void {
    if (work === undefined) attempt(() => fs.closeSync(fd));
    else this.track(work.then(() => new Promise((resolve) => fs.close(fd, resolve))));
  }

  async finished(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }
}
