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
import type { Keyspace } from '../store/keyspace.ts';
import { NONE } from '../structures/arena.ts';
import type { Slice } from '../util/slice.ts';

const DEPTH = 32;
/** A longer word is not worth hashing on a guess. */
const LONGEST_GUESS = 128;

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
    prefetch(client.db.keyspace, requests);
    this.requests = requests.reverse();
  }

  private parse({ isAuthenticated }: Client): Slice[] | undefined {
    return this.parser.next(this.settings['proto-max-bulk-len'], isAuthenticated);
  }
}

/** A wrong guess about which word is a key, or a member, costs a little time and nothing else. */
function prefetch(keyspace: Keyspace, requests: readonly Slice[][]): void {
  if (keyspace.dict.isLarge) keyspace.prefetch(wordsAt(requests, ([name]) => (runsScript(name) ? 3 : 1)));
  // A pipeline that starts on a large collection is probably filling or querying it.
  const key = requests[0]?.[1];
  if (key === undefined || key.length > LONGEST_GUESS || !requests[1]?.[1]?.equals(key)) return;
  const entry = keyspace.dict.find(key);
  const members = entry !== NONE && keyspace.isObject(entry) ? keyspace.object(entry).index : undefined;
  if (members?.isLarge) members.prefetch(wordsAt(requests, (argv) => (argv[0].is('ZADD') ? 3 : 2)));
}

function wordsAt(requests: readonly Slice[][], position: (argv: readonly Slice[]) => number): Slice[] {
  const words: Slice[] = [];
  for (const argv of requests) {
    const at = position(argv);
    if (at < argv.length && argv[at].length <= LONGEST_GUESS) words.push(argv[at]);
  }
  return words;
}

function runsScript(name: Slice): boolean {
  return name.is('EVALSHA') || name.is('EVAL') || name.is('FCALL');
}
