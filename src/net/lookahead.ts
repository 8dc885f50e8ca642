/**
 * Reads a pipeline a few requests ahead, so that the keys they name can be fetched from memory together.
 *
 * In a large database, most of a lookup's time is spent waiting for memory: first for the table's slot, then for the
 * record. A processor can wait for a dozen such loads at once, but only if they are asked for side by side. Nothing
 * here changes what a command does: they run one by one as ever, and find their keys in the processor's cache.
 */
import type { Settings } from '../config/config.ts';
import type { Client } from '../engine/client.ts';
import { RequestParser } from '../protocol/request-parser.ts';
import type { Slice } from '../util/slice.ts';

const DEPTH = 16;

export class Lookahead {
  private readonly parser = new RequestParser();
  /** Parsed and not yet handed out, the next one last. */
  private requests: Slice[][] = [];
  /** What was wrong with the request after those. It is thrown in its turn. */
  private failure: unknown = undefined;

  constructor(private readonly settings: Settings) {}

  /** Bytes received and not yet handed out as a request. */
  get pendingBytes(): number {
    let bytes = this.parser.pendingBytes + (this.failure === undefined ? 0 : 1);
    for (const argv of this.requests) for (const word of argv) bytes += word.length + 1;
    return bytes;
  }

  feed(chunk: Buffer): void {
    this.parser.feed(chunk);
  }

  /** The next whole request, if there is one. A malformed one throws. */
  next(client: Client): Slice[] | undefined {
    if (this.requests.length > 0) return this.requests.pop();
    if (this.failure !== undefined) throw this.failure;
    const argv = this.parse(client);
    // Before AUTH the limits are tighter, and the very next command may lift them.
    if (argv !== undefined && this.parser.pendingBytes > 0 && client.isAuthenticated) this.readAhead(client);
    return argv;
  }

  private readAhead(client: Client): void {
    const requests: Slice[][] = [];
    try {
      for (let argv = this.parse(client); argv !== undefined; argv = this.parse(client)) {
        if (requests.push(argv) === DEPTH) break;
      }
    } catch (error) {
      this.failure = error;
    }
    client.db.keyspace.prefetch(requests);
    this.requests = requests.reverse();
  }

  private parse({ isAuthenticated }: Client): Slice[] | undefined {
    return this.parser.next(this.settings['proto-max-bulk-len'], isAuthenticated);
  }
}
