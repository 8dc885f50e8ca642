/**
 * An incremental RESP parser: it turns the bytes of a connection into commands, however they were chunked.
 *
 * Clients send an array of length-prefixed strings (`*2\r\n$3\r\nGET\r\n$1\r\nk\r\n`); people type *inline*
 * commands (`GET k`). The chunks collect in the *query buffer*, and the arguments are zero-copy slices of it. The
 * buffer grows with the bytes received, never with a length that a client merely announces.
 */

import { NO_BYTES, Slice, type WideBytes, widen } from '../util/bytes/slice.ts';
import { splitWords } from '../util/common.lazy.ts';
import { parseInt64At } from '../util/numbers/int64.ts';
import { ReplyError } from '../util/reply-error.ts';

const CR = 0x0d;
const LF = 0x0a;
const ZERO = 0x30;
const ARRAY = 0x2a;
const BULK = 0x24;

const MAX_LINE_BYTES = 64 * 1024;
const MAX_ARGUMENTS = 2 ** 31 - 1;
/** At most this many arguments are preallocated from the announced count. */
const MAX_RESERVED_ARGUMENTS = 64;
const SHORTEST_ARGUMENT_BYTES = 6;
const MAX_ARGUMENTS_BEFORE_AUTH = 10;
const MAX_BULK_BYTES_BEFORE_AUTH = 16 * 1024;
/** What a parsed argument takes on the heap. It counts toward the query buffer, so empty ones are not free. */
const ARGUMENT_OVERHEAD = 56;
/** A larger buffer is not kept for the next request. */
const KEPT_BUFFER_BYTES = 8 * 1024 * 1024;
/** A request of which no more than this has arrived is cheap to move, and to parse again. */
const MOVABLE_BYTES = 128 * 1024;
const UNKNOWN = -1;

export class RequestParser {
  private buffer: WideBytes = NO_BYTES;
  private position = 0;
  private end = 0;
  /** Where the request being read starts. Unknown once that is in an earlier buffer. */
  private requestStart = UNKNOWN;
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

  get bufferBytes(): number {
    return this.buffer.length;
  }

  feed(chunk: Slice): void {
    if (this.end + chunk.length > this.buffer.length) {
      // A new buffer, since earlier arguments may point into the old one. Doubling keeps the copying linear.
      const tail = this.end - this.position;
      const grown = Buffer.allocUnsafeSlow(tail * 2 + chunk.length);
      this.buffer.copy(grown, 0, this.position, this.end);
      this.adopt(widen(grown), tail);
    }
    chunk.copyTo(this.buffer, this.end);
    this.end += chunk.length;
  }

  /** Lets the next chunks overwrite the requests that were handed out. Their arguments must be out of use. */
  rewind(): void {
    const start = this.missing === 0 ? this.position : this.requestStart;
    if (start <= 0 || this.end - start > MOVABLE_BYTES) return;
    if (start < this.end) this.buffer.copyWithin(0, start, this.end);
    this.adopt(this.buffer, this.end - start);
    this.argv = undefined;
    this.missing = this.argvBytes = 0;
    this.bulkLength = UNKNOWN;
  }

  /** Releases the buffer, if all of it has been read. */
  release(): void {
    if (this.position === this.end) this.adopt(NO_BYTES, 0);
  }

  /** The next whole request, if there is one. A malformed one throws, and the stream cannot be read further. */
  next(maxBulkBytes: number, authenticated: boolean): Slice[] | undefined {
    return (
      (this.missing === 0 && authenticated && this.readFastPath()) ||
      this.readIncrementally(maxBulkBytes, authenticated)
    );
  }

  /** For the usual request: it has arrived whole, with arguments too few and too short for any limit to apply. */
  private readFastPath(): Slice[] | undefined {
    const { buffer, end } = this;
    const view = buffer.wide;
    let at = this.position;
    const count = shortNumber(view, at, end, ARRAY);
    if (count <= 0 || count * SHORTEST_ARGUMENT_BYTES > end - at) return undefined;
    at += lineBytes(count);
    const argv: Slice[] = new Array(count);
    for (let i = 0; i < count; i++) {
      const length = shortNumber(view, at, end, BULK);
      if (length === UNKNOWN) return undefined;
      const start = at + lineBytes(length);
      argv[i] = new Slice(buffer, start, start + length);
      at = start + length + 2;
    }
    if (at > end) return undefined;
    this.position = at;
    return argv;
  }

  /** Parses as far as the input goes, and resumes there after the next chunk. */
  private readIncrementally(maxBulkBytes: number, authenticated: boolean): Slice[] | undefined {
    while (this.missing === 0) {
      if (this.position === this.end) {
        if (this.buffer.length > KEPT_BUFFER_BYTES) this.release();
        return undefined;
      }
      if (this.buffer[this.position] !== ARRAY) {
        const words = this.readInline();
        if (words === undefined || words.length > 0) return words;
      } else if (!this.readArrayHeader(authenticated)) {
        return undefined;
      }
    }
    if (!this.readArguments(maxBulkBytes, authenticated)) return undefined;
    const { argv } = this;
    this.argv = undefined;
    this.argvBytes = 0;
    return argv;
  }

  /** Whether all have arrived. */
  private readArguments(maxBulkBytes: number, authenticated: boolean): boolean {
    const { buffer } = this;
    const argv = this.argv as Slice[];
    for (; this.missing > 0; this.missing--) {
      if (this.bulkLength === UNKNOWN && !this.readBulkHeader(maxBulkBytes, authenticated)) return false;
      const end = this.position + this.bulkLength;
      if (end + 2 > this.end) return false;
      argv[this.expected - this.missing] = new Slice(buffer, this.position, end);
      this.argvBytes += this.bulkLength + ARGUMENT_OVERHEAD;
      this.position = end + 2;
      this.bulkLength = UNKNOWN;
    }
    return true;
  }

  private adopt(buffer: WideBytes, length: number): void {
    this.buffer = buffer;
    this.position = 0;
    this.end = length;
    this.requestStart = UNKNOWN;
  }

  private readArrayHeader(authenticated: boolean): boolean {
    this.requestStart = this.position;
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
    this.bulkLength = shortNumber(this.buffer.wide, start, this.end, BULK);
    if (this.bulkLength !== UNKNOWN) {
      this.position += lineBytes(this.bulkLength);
      return true;
    }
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

/** The number on a line of `type` and up to three digits, or UNKNOWN for any other line. */
function shortNumber(view: DataView, at: number, end: number, type: number): number {
  if (at + 6 > end) return UNKNOWN;
  const head = view.getInt32(at, true);
  const first = ((head >> 8) & 0xff) - ZERO;
  const second = ((head >> 16) & 0xff) - ZERO;
  const third = (head >>> 24) - ZERO;
  if ((head & 0xff) !== type || !isDigit(first)) return UNKNOWN;
  if (second === CR - ZERO) return first;
  if (first === 0 || !isDigit(second)) return UNKNOWN;
  if (third === CR - ZERO) return first * 10 + second;
  return isDigit(third) && view.getUint8(at + 4) === CR ? first * 100 + second * 10 + third : UNKNOWN;
}

function isDigit(value: number): boolean {
  return value >>> 0 <= 9;
}

function lineBytes(number: number): number {
  return number < 10 ? 4 : number < 100 ? 5 : 6;
}

function protocolError(cause: string): ReplyError {
  return new ReplyError(`ERR Protocol error: ${cause}`);
}
