/**
 * Turns the bytes of a connection into commands, however they were cut into chunks.
 *
 * Clients send an array of length-prefixed strings (`*2\r\n$3\r\nGET\r\n$1\r\nk\r\n`); people type *inline*
 * commands (`GET k`). Arguments are slices of the bytes that arrived. Only an unfinished tail is ever copied, and
 * memory follows what was received, never what a length announces.
 */
import { parseInt64At } from '../util/int64.ts';
import { ReplyError } from '../util/reply-error.ts';
import { NO_BYTES, Slice, widen } from '../util/slice.ts';
import { splitWords } from '../util/split-words.ts';

const CR = 0x0d;
const LF = 0x0a;
const ZERO = 0x30;
const ARRAY = 0x2a;
const BULK = 0x24;

const MAX_LINE_BYTES = 64 * 1024;
const MAX_ARGUMENTS = 2 ** 31 - 1;
/** Room for this many is made on the strength of the announced count alone. */
const MAX_RESERVED_ARGUMENTS = 64;
const MAX_ARGUMENTS_BEFORE_AUTH = 10;
const MAX_BULK_BYTES_BEFORE_AUTH = 16 * 1024;
/** What a parsed argument takes on the heap. It counts toward the query buffer, so empty ones are not free. */
const ARGUMENT_OVERHEAD = 56;
const UNKNOWN = -1;

export class RequestParser {
  private buffer: Buffer = NO_BYTES;
  private position = 0;
  private end = 0;
  /** The arguments so far of the request being read, and how many it still lacks. */
  private argv: Slice[] | undefined = undefined;
  private expected = 0;
  private missing = 0;
  private argvBytes = 0;
  private bulkLength = UNKNOWN;

  /** Bytes received and not yet handed out as a request. */
  get pendingBytes(): number {
    return this.end - this.position + this.argvBytes;
  }

  feed(chunk: Buffer): void {
    if (this.position === this.end) {
      this.adopt(widen(chunk), chunk.length);
      return;
    }
    if (this.end + chunk.length > this.buffer.length) {
      // A new buffer, since earlier arguments may point into the old one. Doubling keeps the copying linear.
      const tail = this.end - this.position;
      const grown = Buffer.allocUnsafe(tail * 2 + chunk.length);
      this.buffer.copy(grown, 0, this.position, this.end);
      this.adopt(widen(grown), tail);
    }
    this.end += chunk.copy(this.buffer, this.end);
  }

  /** The next whole request, if there is one. A malformed one throws, and the stream cannot be read further. */
  next(maxBulkBytes: number, authenticated: boolean): Slice[] | undefined {
    while (this.missing === 0) {
      if (this.position === this.end) {
        this.adopt(NO_BYTES, 0);
        return undefined;
      }
      if (this.buffer[this.position] !== ARRAY) {
        const words = this.readInline();
        if (words === undefined || words.length > 0) return words;
      } else if (!this.readArrayHeader(authenticated)) {
        return undefined;
      }
    }
    const { buffer } = this;
    const argv = this.argv as Slice[];
    for (; this.missing > 0; this.missing--) {
      if (this.bulkLength === UNKNOWN && !this.readBulkHeader(maxBulkBytes, authenticated)) return undefined;
      const end = this.position + this.bulkLength;
      if (end + 2 > this.end) return undefined;
      argv[this.expected - this.missing] = new Slice(buffer, this.position, end);
      this.argvBytes += this.bulkLength + ARGUMENT_OVERHEAD;
      this.position = end + 2;
      this.bulkLength = UNKNOWN;
    }
    this.argv = undefined;
    this.argvBytes = 0;
    return argv;
  }

  private adopt(buffer: Buffer, length: number): void {
    this.buffer = buffer;
    this.position = 0;
    this.end = length;
  }

  private readArrayHeader(authenticated: boolean): boolean {
    const count = this.readNumber('too big mbulk count string');
    if (count === undefined) return false;
    if (!(count <= MAX_ARGUMENTS)) throw protocolError('invalid multibulk length');
    if (!authenticated && count > MAX_ARGUMENTS_BEFORE_AUTH) throw protocolError('unauthenticated multibulk length');
    if (count <= 0) return true;
    this.missing = this.expected = count;
    this.argv = new Array(Math.min(count, MAX_RESERVED_ARGUMENTS));
    return true;
  }

  private readBulkHeader(maxBulkBytes: number, authenticated: boolean): boolean {
    const start = this.position;
    const length = this.readNumber('too big bulk count string');
    if (length === undefined) return false;
    const type = this.buffer[start];
    if (type !== BULK) throw protocolError(`expected '$', got '${String.fromCharCode(type)}'`);
    if (!(length >= 0 && length <= maxBulkBytes)) throw protocolError('invalid bulk length');
    if (!authenticated && length > MAX_BULK_BYTES_BEFORE_AUTH) throw protocolError('unauthenticated bulk length');
    this.bulkLength = length;
    return true;
  }

  /** Consumes a line of a type byte and a number. NaN if it is no number, undefined if the line is not all here. */
  private readNumber(tooLong: string): number | undefined {
    const { buffer, position, end } = this;
    // Nearly every length has one digit or two, and is worth reading without a search.
    if (position + 4 < end && buffer[position] !== CR) {
      const first = buffer[position + 1] - ZERO;
      const second = buffer[position + 2] - ZERO;
      if (first > 0 && first <= 9 && second === CR - ZERO) {
        this.position = position + 4;
        return first;
      }
      if (first > 0 && first <= 9 && second >= 0 && second <= 9 && buffer[position + 3] === CR) {
        this.position = position + 5;
        return first * 10 + second;
      }
    }
    const lineEnd = this.find(CR, tooLong);
    if (lineEnd + 1 >= end) return undefined;
    this.position = lineEnd + 2;
    return Number(parseInt64At(buffer, position + 1, lineEnd));
  }

  private readInline(): Slice[] | undefined {
    const lineEnd = this.find(LF, 'too big inline request');
    if (lineEnd === this.end) return undefined;
    const words = splitWords(this.buffer.toString('latin1', this.position, lineEnd));
    if (words === undefined) throw protocolError('unbalanced quotes in request');
    this.position = lineEnd + 1;
    return words.map((word) => Slice.from(word));
  }

  /** Where the line's closing byte is, or the end of the input if it has not come yet. */
  private find(byte: number, tooLong: string): number {
    const { buffer, position, end } = this;
    let at = position;
    while (at < end && buffer[at] !== byte) at++;
    if (at - position > MAX_LINE_BYTES) throw protocolError(tooLong);
    return at;
  }
}

function protocolError(cause: string): ReplyError {
  return new ReplyError(`ERR Protocol error: ${cause}`);
}
