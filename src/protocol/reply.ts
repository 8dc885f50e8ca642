/**
 * Writes replies straight into a client's output buffer.
 *
 * Commands say what a value *is* (a map, a set, a double) and this class picks the form: RESP3 has a type for
 * each, while RESP2 makes do with arrays, strings and integers. An aggregate is its header, then its elements.
 */

import { copyBytes, NO_BYTES, Slice, type WideBytes, type Word, widen, writeByteString } from '../util/bytes/slice.ts';
import { replaceEach } from '../util/bytes/text.ts';
import { doubleBytes } from '../util/common.lazy.ts';
import { type Int64, writeDecimal } from '../util/numbers/int64.ts';
import { ReplyError } from '../util/reply-error.ts';

export type Protocol = 2 | 3;

/** A function stands for whatever it writes. An object's field names must be the server's own, never a user's. */
export type Tree = Word | undefined | ((reply: Reply) => void) | readonly Tree[] | { readonly [field: string]: Tree };

const CR_LF = 0x0a0d;
const CR = 0x0d;
const LF = 0x0a;
const SPACE = 0x20;
const ZERO = 0x30;
const STATUS = 0x2b;
const DOUBLE = 0x2c;
const DASH = 0x2d;
const BULK = 0x24;
const INTEGER = 0x3a;
const ARRAY = 0x2a;
const MAP = 0x25;
const SET = 0x7e;
const PUSH = 0x3e;
const ATTRIBUTE = 0x7c;

const LINE_BREAK = /[\r\n]/;

const OK = widen(Buffer.from('+OK\r\n'));
const NULL_BULK = widen(Buffer.from('$-1\r\n'));

/** A type byte, a 64-bit integer and CR LF, and what `writeDecimal` may write beyond. */
const MAX_HEADER_BYTES = 24;
const TEN_DIGITS = 1e9;
const MIN_CAPACITY = 512;

export const MAX_REPLY_BYTES = 2 ** 31 - 1;
export const REPLY_TOO_LARGE = new ReplyError('ERR the reply would be larger than 2 GB');

export class Reply {
  protocol: Protocol = 2;
  buffer: WideBytes = NO_BYTES;
  /** Bytes written. Restoring an earlier value discards what was written since. */
  length = 0;
  /** Growing past this throws REPLY_TOO_LARGE. */
  limit = MAX_REPLY_BYTES;

  ok(): void {
    this.copy(OK, 0, OK.length);
  }

  status(text: string): void {
    this.line(STATUS, text);
  }

  /** For an error inside an aggregate. A command that fails as a whole throws a ReplyError. */
  error(text: string): void {
    this.line(DASH, text);
  }

  /** A boolean is written as 1 or 0, which is how most commands answer yes or no. */
  integer(value: Int64 | boolean): void {
    this.header(INTEGER, typeof value === 'boolean' ? Number(value) : value);
  }

  /** A string: bytes, a byte string, or an integer's digits. Null for `undefined`. */
  bulk(value: Word | undefined): void {
    if (value instanceof Slice) this.bytes(value);
    else if (value === undefined) this.null();
    else this.word(value);
  }

  /** The string `first-second`, which is how a stream's ids are written. */
  bulkPair(first: Int64, second: Int64): void {
    if (typeof first === 'number' && first < TEN_DIGITS) this.bulk(`${first}-${second}`);
    else this.digits(first, second);
  }

  /** An array of strings. A command on its way to the AOF or a replica has this form too. */
  bulks(values: readonly (Word | undefined)[]): void {
    this.array(values.length);
    for (const value of values) this.bulk(value);
  }

  null(): void {
    if (this.protocol === 2) this.copy(NULL_BULK, 0, NULL_BULK.length);
    else this.text('_\r\n');
  }

  nullArray(): void {
    this.text(this.protocol === 2 ? '*-1\r\n' : '_\r\n');
  }

  double(value: number): void {
    const text = doubleBytes(value);
    if (this.protocol === 2) {
      this.bytes(text);
      return;
    }
    this.reserve(text.length + 3);
    const { buffer, length } = this;
    buffer[length] = DOUBLE;
    text.copyTo(buffer, length + 1);
    this.length = endLine(buffer, length + 1 + text.length);
  }

  /** A double that the command has formatted its own way. */
  doubleText(text: string): void {
    if (this.protocol === 2) this.bulk(text);
    else this.text(`,${text}\r\n`);
  }

  boolean(value: boolean): void {
    if (this.protocol === 2) this.integer(value);
    else this.text(value ? '#t\r\n' : '#f\r\n');
  }

  bigNumber(digits: string): void {
    if (this.protocol === 2) this.bulk(digits);
    else this.text(`(${oneLine(digits)}\r\n`);
  }

  /** Text meant for people, such as INFO's. */
  verbatim(text: string, format = 'txt'): void {
    if (this.protocol === 2) this.bulk(text);
    else this.text(`=${text.length + 4}\r\n${format}:${text}\r\n`);
  }

  array(count: number): void {
    this.header(ARRAY, count);
  }

  map(pairs: number): void {
    if (this.protocol === 2) this.header(ARRAY, pairs * 2);
    else this.header(MAP, pairs);
  }

  set(count: number): void {
    this.header(this.protocol === 2 ? ARRAY : SET, count);
  }

  push(count: number): void {
    this.header(this.protocol === 2 ? ARRAY : PUSH, count);
  }

  /** RESP3 only. */
  attribute(pairs: number): void {
    this.header(ATTRIBUTE, pairs);
  }

  /** Plain data, for replies off the hot path. Numbers are integers, and objects are maps. */
  tree(value: Tree): void {
    if (typeof value === 'number' || typeof value === 'bigint') {
      this.integer(value);
    } else if (value === undefined || typeof value === 'string' || value instanceof Slice) {
      this.bulk(value);
    } else if (typeof value === 'function') {
      value(this);
    } else if (Array.isArray(value)) {
      this.array(value.length);
      for (const item of value) this.tree(item);
    } else {
      const fields = value as Readonly<Record<string, Tree>>;
      this.map(Object.keys(fields).length);
      for (const name in fields) {
        this.bulk(name);
        this.tree(fields[name]);
      }
    }
  }

  /** An aggregate whose size is known only once `writeElements` has returned their count: a deferred length. */
  counted(kind: 'array' | 'map' | 'set', writeElements: () => number): void {
    const start = this.length;
    this[kind](0);
    const body = this.length;
    const count = writeElements();
    const end = this.length;
    this[kind](count);
    // The true header was written last. If it is longer than the one for zero, the elements make room for it.
    const growth = this.length - end - (body - start);
    this.reserve(growth);
    const { buffer, length } = this;
    if (growth > 0) buffer.copyWithin(body + growth, body, length);
    copyBytes(buffer, end + growth, length + growth, buffer, start);
    this.length = end + growth;
  }

  /** Bytes that are RESP already. */
  raw({ buffer, start, end }: Slice): void {
    this.copy(buffer, start, end);
  }

  /** Hands over what was written. The bytes last until the next write, or for good after `release`. */
  take(): Buffer {
    const written = this.buffer.subarray(0, this.length);
    this.length = 0;
    return written;
  }

  /** Releases the buffer, which must have been taken. */
  release(): void {
    this.buffer = NO_BYTES;
  }

  private bytes({ buffer: source, start, end }: Slice): void {
    const length = end - start;
    this.reserve(length + MAX_HEADER_BYTES);
    const { buffer } = this;
    const body = writeLine(buffer, this.length, BULK, length);
    copyBytes(source, start, end, buffer, body);
    this.length = endLine(buffer, body + length);
  }

  private word(value: string | Int64): void {
    if (typeof value === 'number' && Number.isSafeInteger(value) && value >= 0) {
      this.digits(value);
      return;
    }
    const text = String(value);
    this.reserve(text.length + MAX_HEADER_BYTES);
    const { buffer } = this;
    this.length = endLine(buffer, writeByteString(text, buffer, writeLine(buffer, this.length, BULK, text.length)));
  }

  /** The first number tells how long the header is, so the string can be written first and measured afterwards. */
  private digits(first: Int64, second?: Int64): void {
    this.reserve(3 * MAX_HEADER_BYTES);
    const { buffer, length } = this;
    const body = length + (typeof first === 'number' && first < TEN_DIGITS ? '$9\r\n' : '$10\r\n').length;
    let end = writeDecimal(buffer, body, first);
    if (second !== undefined) {
      buffer[end] = DASH;
      end = writeDecimal(buffer, end + 1, second);
    }
    writeLine(buffer, length, BULK, end - body);
    this.length = endLine(buffer, end);
  }

  private header(type: number, value: Int64): void {
    this.reserve(MAX_HEADER_BYTES);
    this.length = writeLine(this.buffer, this.length, type, value);
  }

  private copy(source: WideBytes, start: number, end: number): void {
    this.reserve(end - start);
    const { length } = this;
    copyBytes(source, start, end, this.buffer, length);
    this.length = length + end - start;
  }

  private text(text: string): void {
    this.reserve(text.length);
    this.length = writeByteString(text, this.buffer, this.length);
  }

  /** As `oneLine`, it turns line breaks into spaces. */
  private line(type: number, text: string): void {
    this.reserve(text.length + 3);
    const { buffer, length } = this;
    buffer[length] = type;
    const end = writeByteString(text, buffer, length + 1);
    for (let i = length + 1; i < end; i++) if (buffer[i] === CR || buffer[i] === LF) buffer[i] = SPACE;
    this.length = endLine(buffer, end);
  }

  private reserve(bytes: number): void {
    if (this.length + bytes > this.buffer.length) this.grow(this.length + bytes);
  }

  private grow(needed: number): void {
    if (needed > this.limit) throw REPLY_TOO_LARGE;
    const grown = Buffer.allocUnsafeSlow(Math.min(Math.max(needed, this.buffer.length * 2, MIN_CAPACITY), this.limit));
    if (this.length > 0) this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = widen(grown);
  }
}

/** A command in the form in which it is sent to another server. */
export function encodeCommand(words: readonly Word[]): Buffer {
  const request = new Reply();
  request.bulks(words);
  return request.take();
}

/** Most lengths and counts have one digit or two, and their line is written as one word. */
function writeLine(buffer: WideBytes, at: number, type: number, value: Int64): number {
  if (typeof value !== 'number' || value < 0 || value >= 100) return writeLongLine(buffer, at, type, value);
  const { wide } = buffer;
  const tens = Math.imul(value, 103) >> 10;
  const ones = ZERO + (value | 0) - tens * 10;
  if (tens === 0) {
    wide.setInt32(at, type | (ones << 8) | (CR_LF << 16), true);
    return at + 4;
  }
  wide.setInt32(at, type | ((ZERO + tens) << 8) | (ones << 16) | (CR << 24), true);
  wide.setUint8(at + 4, LF);
  return at + 5;
}

function writeLongLine(buffer: WideBytes, at: number, type: number, value: Int64): number {
  buffer[at] = type;
  return endLine(buffer, writeDecimal(buffer, at + 1, value));
}

function endLine(buffer: WideBytes, at: number): number {
  buffer.wide.setUint16(at, CR_LF, true);
  return at + 2;
}

/** A line break in a user's text would end the reply early, and inject the rest as another reply. */
export function oneLine(text: string): string {
  return LINE_BREAK.test(text) ? replaceEach(text, /[\r\n]/g, () => ' ') : text;
}
