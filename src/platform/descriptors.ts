/**
 * Keeps clients from taking the process's last file descriptors, which saving, INFO and the host of an embedded server
 * need too.
 *
 * Redis reads `ulimit -n` and lowers `maxclients` to fit. Node cannot read it, and a count of one server's clients says
 * nothing of what else shares the process. But the system always hands out the lowest free descriptor. So opening a
 * file shows how high the numbers in use have come, and opening more until that fails shows where they end.
 */
import { closeSync, openSync } from './fs.ts';
import { IS_WINDOWS } from './host.ts';

/** No client stays on one of this many highest descriptors. */
export const RESERVED_DESCRIPTORS = 32;
/** So many are taken for granted, which spares a server with few clients the search for the limit. */
const ASSUMED_LIMIT = 80;

export class Descriptors {
  /** The process's limit is at least this. */
  private knownLimit = ASSUMED_LIMIT;

  /** Whether `count` descriptors lie above that of the socket which was accepted just now. */
  canSpare(count: number): boolean {
    // On Windows, sockets are not descriptors and have no such limit.
    if (IS_WINDOWS) return true;
    const opened: number[] = [];
    try {
      opened.push(openSync('/dev/null', 'r'));
      if (opened[0] + count <= this.knownLimit) return true;
      while (opened.length < 2 * count) opened.push(openSync('/dev/null', 'r'));
      this.knownLimit = Math.max(...opened) + 1;
      return true;
    } catch (error) {
      // Any other failure, such as a sandbox's refusal, says nothing about descriptors.
      const { code } = error as NodeJS.ErrnoException;
      return opened.length >= count || (code !== 'EMFILE' && code !== 'ENFILE');
    } finally {
      for (const descriptor of opened) closeSync(descriptor);
    }
  }
}
