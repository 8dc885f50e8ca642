/** The tokens of JSON text: strings, numbers and keywords. Errors have RedisJSON's words, lines and columns. */
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { INT64_MIN } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { scaled } from './floats.ts';
import { floatOf, integerOf, type JsonNumber } from './tree.ts';

export const END = -1;
export const Byte = {
  tab: 0x09,
  lineFeed: 0x0a,
  carriageReturn: 0x0d,
  space: 0x20,
  quote: 0x22,
  plus: 0x2b,
  comma: 0x2c,
  minus: 0x2d,
  point: 0x2e,
  zero: 0x30,
  nine: 0x39,
  colon: 0x3a,
  upperE: 0x45,
  openBracket: 0x5b,
  backslash: 0x5c,
  closeBracket: 0x5d,
  e: 0x65,
  f: 0x66,
  n: 0x6e,
  t: 0x74,
  u: 0x75,
  openBrace: 0x7b,
  closeBrace: 0x7d,
} as const;

/** The letters that may follow a backslash, and what each stands for. */
export const ESCAPE_LETTERS = '"\\bfnrt/';
export const ESCAPED = '"\\\b\f\n\r\t/';

export const ENDS_IN_VALUE = 'EOF while parsing a value';
const ENDS_IN_STRING = 'EOF while parsing a string';
const LONE_SURROGATE = 'lone leading surrogate in hex escape';

/** V8 copies a substring up to this long. A longer one would be a view, and keep the whole text alive. */
const COPIED_SUBSTRING = 12;
const EXACT_DIGITS = 15;
const MAX_UNSIGNED = String(2n ** 64n - 1n);

export class Scanner {
  protected bytes: Buffer = EMPTY.buffer;
  protected position = 0;
  protected end = 0;
  private start = 0;
  /** The input as a byte string, made when first needed. Short strings are cut from it without a call into Node. */
  private text = '';

  protected open({ buffer, start, end }: Slice): void {
    this.bytes = buffer;
    this.start = start;
    this.position = start;
    this.end = end;
    this.text = '';
  }

  /** Skips white space, and returns the next byte without consuming it. */
  protected peek(): number {
    const { bytes, end } = this;
    for (; this.position < end; this.position++) {
      const byte = bytes[this.position];
      if (byte > Byte.space) return byte;
      if (byte !== Byte.space && byte !== Byte.lineFeed && byte !== Byte.tab && byte !== Byte.carriageReturn)
        return byte;
    }
    return END;
  }

  /** The column is that of the byte before `after`, which by default is the next one. */
  protected error(what: string, after: number = this.position + 1): ReplyError {
    const read = this.bytes.subarray(this.start, Math.min(after, this.end));
    let line = 1;
    for (let i = 0; i < read.length; i++) if (read[i] === Byte.lineFeed) line++;
    return new ReplyError(`${what} at line ${line} column ${read.length - 1 - read.lastIndexOf(Byte.lineFeed)}`);
  }

  protected keyword<T>(word: string, value: T): T {
    for (let i = 0; i < word.length; i++, this.position++) {
      if (this.position === this.end) throw this.error(ENDS_IN_VALUE);
      if (this.bytes[this.position] !== word.charCodeAt(i)) throw this.error('expected ident');
    }
    return value;
  }

  /** Consumes the next string if it is exactly this one, written without an escape. */
  protected acceptString(expected: string): boolean {
    const { bytes } = this;
    const first = this.position + 1;
    const close = first + expected.length;
    if (close >= this.end || bytes[close] !== Byte.quote) return false;
    for (let i = 0; i < expected.length; i++) {
      const byte = bytes[first + i];
      if (byte !== expected.charCodeAt(i) || needsEscape(byte)) return false;
    }
    this.position = close + 1;
    return true;
  }

  protected string(): string {
    const { bytes, end } = this;
    const first = this.position + 1;
    let at = first;
    while (at < end && !needsEscape(bytes[at])) at++;
    if (at === end || bytes[at] !== Byte.quote) return this.escapedString(first);
    this.position = at + 1;
    if (at - first > COPIED_SUBSTRING) return bytes.toString('latin1', first, at);
    return this.cut(first, at);
  }

  /** An integer that does not fit in 64 bits becomes a float, and so does -0. */
  protected number(): JsonNumber {
    const first = this.position;
    const isNegative = this.accept(Byte.minus);
    const firstDigit = this.position;
    let significand = this.digits(0);
    let digitCount = this.position - firstDigit;
    if (digitCount > 1 && this.bytes[firstDigit] === Byte.zero) throw this.error('invalid number', firstDigit + 2);
    const integerEnd = this.position;
    let exponent = 0;
    if (this.accept(Byte.point)) {
      significand = this.digits(significand);
      exponent = integerEnd + 1 - this.position;
      digitCount -= exponent;
    }
    const digitsEnd = this.position;
    if (this.accept(Byte.e) || this.accept(Byte.upperE)) {
      exponent += !this.accept(Byte.plus) && this.accept(Byte.minus) ? -this.digits(0) : this.digits(0);
    }
    const isWhole = this.position === integerEnd;
    if (digitCount > EXACT_DIGITS) {
      const digits = this.cut(firstDigit, digitsEnd).replace('.', '').replace(/^0+/, '');
      const kept = within64Bits(digits);
      const integer = isWhole && kept === digits ? BigInt(this.cut(first, digitsEnd)) : undefined;
      if (integer !== undefined && integer >= INT64_MIN) return integerOf(integer);
      significand = Number(kept);
      exponent += digits.length - kept.length;
    } else if (isWhole && !isNegative) {
      return significand;
    } else if (isWhole && significand > 0) {
      return -significand;
    }
    const size = scaled(significand, exponent);
    if (size === Infinity) throw this.error('number out of range', this.position);
    return floatOf(isNegative ? -size : size);
  }

  protected accept(byte: number): boolean {
    if (this.position === this.end || this.bytes[this.position] !== byte) return false;
    this.position++;
    return true;
  }

  private cut(from: number, to: number): string {
    this.text ||= this.bytes.toString('latin1', this.start, this.end);
    return this.text.slice(from - this.start, to - this.start);
  }

  /** Appends one or more digits to a number. */
  private digits(before: number): number {
    const { bytes, end } = this;
    let value = before;
    let at = this.position;
    for (; at < end && isDigit(bytes[at]); at++) value = value * 10 + (bytes[at] - Byte.zero);
    if (at === this.position) throw this.error(at === end ? ENDS_IN_VALUE : 'invalid number');
    this.position = at;
    return value;
  }

  private escapedString(first: number): string {
    const { bytes, end } = this;
    let close = first;
    while (close < end && bytes[close] !== Byte.quote) close += bytes[close] === Byte.backslash ? 2 : 1;
    // No escape is shorter than what it stands for.
    const decoded = Buffer.allocUnsafe(close - first);
    let length = 0;
    this.position = first;
    for (let byte = this.stringByte(); byte !== Byte.quote; byte = this.stringByte()) {
      if (byte < Byte.space) {
        throw this.error('control character (\\u0000-\\u001F) found while parsing a string', this.position);
      }
      if (byte !== Byte.backslash) decoded[length++] = byte;
      else if (this.accept(Byte.u)) length += decoded.write(this.unicodeEscape(), length);
      else decoded[length++] = this.letterEscape();
    }
    return decoded.toString('latin1', 0, length);
  }

  private stringByte(): number {
    if (this.position === this.end) throw this.error(ENDS_IN_STRING);
    return this.bytes[this.position++];
  }

  private letterEscape(): number {
    const index = ESCAPE_LETTERS.indexOf(String.fromCharCode(this.stringByte()));
    if (index < 0) throw this.error('invalid escape', this.position);
    return ESCAPED.charCodeAt(index);
  }

  /** One UTF-16 code unit, or a surrogate pair. */
  private unicodeEscape(): string {
    const unit = this.codeUnit();
    if (unit < 0xd800 || unit > 0xdfff) return String.fromCharCode(unit);
    if (unit >= 0xdc00) throw this.error(LONE_SURROGATE, this.position);
    if (this.stringByte() !== Byte.backslash || this.stringByte() !== Byte.u) {
      throw this.error('unexpected end of hex escape', this.position);
    }
    const low = this.codeUnit();
    if (low < 0xdc00 || low > 0xdfff) throw this.error(LONE_SURROGATE, this.position);
    return String.fromCharCode(unit, low);
  }

  private codeUnit(): number {
    const hex = String.fromCharCode(this.stringByte(), this.stringByte(), this.stringByte(), this.stringByte());
    if (!/^[\da-f]{4}$/i.test(hex)) throw this.error('invalid escape', this.position);
    return Number.parseInt(hex, 16);
  }
}

/** As many of the leading digits as fit in 64 bits. RedisJSON reads no others. */
function within64Bits(digits: string): string {
  const most = digits.slice(0, MAX_UNSIGNED.length);
  return most.length === MAX_UNSIGNED.length && most > MAX_UNSIGNED ? most.slice(0, -1) : most;
}

export function needsEscape(byte: number): boolean {
  return byte < Byte.space || byte === Byte.quote || byte === Byte.backslash;
}

export function isDigit(byte: number): boolean {
  return byte >= Byte.zero && byte <= Byte.nine;
}
