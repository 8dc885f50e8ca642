/**
 * Reads commands out of JSON. `JSON.parse` would round a 64-bit integer, and respell 1.0 or 1e21. Here a number is the
 * text that was sent, and every argument is a slice of the body.
 */
import { Slice, type WideBytes, widen } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';

const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const LETTER_U = 0x75;
const OPEN_OBJECT = 0x7b;
const BYTE_ORDER_MARK = Slice.from('\xef\xbb\xbf');
const UNIT_ESCAPE_BYTES = 6;
const VALID_ESCAPES = 'a string with valid escapes';
/** By the byte after a backslash, the byte that the two stand for, or 0. */
const UNESCAPED = new Uint8Array(256);
for (const letter of '"\\/bfnrt') UNESCAPED[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);
const LITERAL = /^(-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|true|false)$/;

/** Each takes some 60 bytes of heap, and may take as few as two of the body. */
export const MAX_ARGUMENTS = 1_000_000;

/** It writes over the body. Its methods throw a ReplyError. */
export class JsonCommands {
  private at = 0;
  private argumentCount = 0;
  private readonly body: WideBytes;

  constructor(body: Buffer) {
    this.body = widen(body);
    if (BYTE_ORDER_MARK.equals(new Slice(this.body, 0, Math.min(body.length, 3)))) this.at = BYTE_ORDER_MARK.length;
  }

  one(): Slice[] {
    return this.whole(this.command());
  }

  many(): Slice[][] {
    const commands: Slice[][] = [];
    this.open('pipeline request');
    do commands.push(this.command());
    while (this.hasMore());
    return this.whole(commands);
  }

  private command(): Slice[] {
    const argv: Slice[] = [];
    this.open('command');
    do argv.push(this.argument());
    while (this.hasMore());
    return argv;
  }

  private open(what: string): void {
    if (this.peek() !== OPEN_ARRAY) throw this.expected("'['");
    this.at++;
    if (this.peek() === CLOSE_ARRAY) throw new ReplyError(`ERR empty ${what}`);
  }

  private hasMore(): boolean {
    const byte = this.peek();
    if (byte !== COMMA && byte !== CLOSE_ARRAY) throw this.expected("',' or ']'");
    this.at++;
    return byte === COMMA;
  }

  private whole<T>(value: T): T {
    if (this.peek() !== undefined) throw this.expected('the end');
    return value;
  }

  private argument(): Slice {
    if (++this.argumentCount > MAX_ARGUMENTS)
      throw new ReplyError(`ERR a request has at most ${MAX_ARGUMENTS} arguments`);
    const byte = this.peek();
    if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) throw this.expected('a string, a number or a boolean');
    return byte === QUOTE ? this.string() : this.literal();
  }

  /** An escape is longer than what it stands for, so the string is unescaped in place. */
  private string(): Slice {
    const { body } = this;
    const { length } = body;
    const start = this.at + 1;
    let from = start;
    let end = start;
    while (from < length) {
      let byte = body[from++];
      if (byte === QUOTE) {
        this.at = from;
        return new Slice(body, start, end);
      }
      if (byte === BACKSLASH && body[from] === LETTER_U) {
        const text = this.codeUnitsAt(from - 1);
        from += text.length * UNIT_ESCAPE_BYTES - 1;
        end += body.write(text, end);
        continue;
      }
      if (byte === BACKSLASH && from < length) {
        byte = UNESCAPED[body[from++]];
        if (byte === 0) throw this.expected(VALID_ESCAPES);
      }
      body[end++] = byte;
    }
    throw this.expected('a string that ends');
  }

  /** A run of `\uXXXX` escapes is decoded as one, since a character may take two of them. */
  private codeUnitsAt(start: number): string {
    const { body } = this;
    let end = start;
    while (body[end] === BACKSLASH && body[end + 1] === LETTER_U) end += UNIT_ESCAPE_BYTES;
    const text: string | undefined = attempt(() => JSON.parse(`"${body.toString('latin1', start, end)}"`));
    if (text === undefined) throw this.expected(VALID_ESCAPES);
    return text;
  }

  private literal(): Slice {
    const { body, at: start } = this;
    let end = start;
    while (end < body.length && body[end] !== COMMA && body[end] !== CLOSE_ARRAY && !isSpace(body[end])) end++;
    const text = body.toString('latin1', start, end);
    if (text === 'null') throw new ReplyError('ERR null args are not supported');
    if (!LITERAL.test(text)) throw this.expected('a string, a number or a boolean');
    this.at = end;
    return new Slice(body, start, end);
  }

  /** The next byte that is not white space. */
  private peek(): number | undefined {
    const { body } = this;
    while (this.at < body.length && isSpace(body[this.at])) this.at++;
    return this.at < body.length ? body[this.at] : undefined;
  }

  private expected(what: string): ReplyError {
    return new ReplyError(
      `ERR failed to parse the body as commands in UTF-8 JSON: expected ${what} at byte ${this.at}`,
    );
  }
}

function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}
