/**
 * Reads a pipeline a few requests ahead, so that the keys they name can be prefetched together.
 *
 * In a large database, most of a lookup's time goes to two cache misses: the hash table's slot, then the record. A CPU
 * can overlap a dozen misses (memory-level parallelism), but only if the loads are issued together. Nothing here
 * changes what a command does: they still run one by one, and find their keys in the CPU's cache.
 */
import type { Settings } from '../../config/config.ts';
import type { Client } from '../../engine/client.ts';
import type { CommandSpec } from '../../engine/command.ts';
import type { CommandTable } from '../../engine/command-table.ts';
import { RequestParser } from '../../protocol/request-parser.ts';
import { NONE } from '../../store/common.lazy.ts';
import type { Keyspace } from '../../store/keyspace.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';

const DEPTH = 32;
/** A longer word is not worth hashing on a guess. */
const LONGEST_GUESS = 128;
const NO_REQUESTS: readonly Slice[][] = [];

export class Lookahead {
  private readonly parser = new RequestParser();
  /** Parsed ahead. Those from `handedOut` on have yet to run. */
  private requests = NO_REQUESTS;
  private handedOut = 0;
  /** The protocol error that follows those requests. It is thrown once they have run. */
  private failure: unknown = undefined;
  /** Scratch space for a prefetch. */
  private scratch: Int32Array | undefined = undefined;

  constructor(
    private readonly settings: Settings,
    private readonly commands: CommandTable,
  ) {}

  /** Bytes received and not yet handed out as a request. */
  get pendingBytes(): number {
    let bytes = this.parser.pendingBytes + (this.failure === undefined ? 0 : 1);
    for (let i = this.handedOut; i < this.requests.length; i++) {
      for (const word of this.requests[i]) bytes += word.length + 1;
    }
    return bytes;
  }

  get bufferBytes(): number {
    return this.parser.bufferBytes;
  }

  feed(chunk: Slice): void {
    this.parser.feed(chunk);
  }

  rewind(): void {
    this.parser.rewind();
  }

  release(): void {
    this.parser.release();
  }

  /** The next whole request, if there is one. A malformed one throws. */
  next(client: Client): Slice[] | undefined {
    return this.handedOut < this.requests.length ? this.requests[this.handedOut++] : this.read(client);
  }

  private read(client: Client): Slice[] | undefined {
    this.requests = NO_REQUESTS;
    if (this.failure !== undefined) throw this.failure;
    const argv = this.parse(client);
    // Before AUTH the limits are tighter, and the very next command may lift them.
    if (argv !== undefined && this.parser.pendingBytes > 0 && client.isAuthenticated) this.readAhead(client, argv);
    return argv;
  }

  private readAhead(client: Client, first: Slice[]): void {
    const requests = [first];
    try {
      for (let argv = this.parse(client); argv !== undefined; argv = this.parse(client)) {
        if (requests.push(argv) === DEPTH) break;
      }
    } catch (error) {
      this.failure = error;
    }
    this.requests = requests;
    this.handedOut = 1;
    if (requests.length > 1) this.prefetch(client.db.keyspace, requests);
  }

  private parse({ isAuthenticated }: Client): Slice[] | undefined {
    return this.parser.next(this.settings['proto-max-bulk-len'], isAuthenticated);
  }

  /** It guesses from the first request which word is a key, or a member. A wrong guess costs only a little time. */
  private prefetch(keyspace: Keyspace, requests: readonly Slice[][]): void {
    const [first] = requests;
    const key = first[1];
    this.scratch ??= new Int32Array(DEPTH);
    if (keyspace.dict.isLarge) keyspace.prefetch(wordsAt(requests, this.hintFor(first)?.key ?? 1), this.scratch);
    // A pipeline that starts on a large collection is probably filling or querying it.
    if (key === undefined || key.length > LONGEST_GUESS || !requests[1][1]?.equals(key)) return;
    const entry = keyspace.dict.find(key);
    const index = entry !== NONE && keyspace.isObject(entry) ? keyspace.object(entry).index : undefined;
    if (index?.isLarge) index.prefetch(wordsAt(requests, this.hintFor(first)?.member ?? 2), this.scratch);
  }

  private hintFor(argv: readonly Slice[]): CommandSpec['prefetch'] {
    return this.commands.find(argv)?.spec.prefetch;
  }
}

function wordsAt(requests: readonly Slice[][], position: number): Slice[] {
  const words: Slice[] = new Array(requests.length);
  for (let i = 0; i < requests.length; i++) {
    const argv = requests[i];
    words[i] = position < argv.length && argv[position].length <= LONGEST_GUESS ? argv[position] : EMPTY;
  }
  return words;
}
