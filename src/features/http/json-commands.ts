/**
 * Reads commands out of JSON. `JSON.parse` would round a 64-bit integer, and respell 1.0 or 1e21. Here a number is the
 * text that was sent, and an argument without escapes is a slice of the body.
 */
import { Slice } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';

const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const BYTE_ORDER_MARK = Slice.from('\xef\xbb\xbf');
const LITERAL = /^(-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|true|false)$/;

/** Each takes some 60 bytes of heap, and may take as few as two of the body. */
export const MAX_ARGUMENTS = 1_000_000;

/** Its methods throw a ReplyError. */
export class JsonCommands {
  private at = 0;
  private argumentCount = 0;

  constructor(private readonly body: Buffer) {
    if (BYTE_ORDER_MARK.equals(new Slice(body, 0, Math.min(body.length, 3)))) this.at = BYTE_ORDER_MARK.length;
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

  private string(): Slice {
    const { body, at: start } = this;
    let end = start + 1;
    let hasEscapes = false;
    for (; end < body.length && body[end] !== QUOTE; end++) {
      if (body[end] !== BACKSLASH) continue;
      hasEscapes = true;
      end++;
    }
    if (end >= body.length) throw this.expected('a string that ends');
    const text: string | undefined = hasEscapes ? attempt(() => JSON.parse(body.toString('utf8', start, end + 1))) : '';
    if (text === undefined) throw this.expected('a string with valid escapes');
    this.at = end + 1;
    return hasEscapes ? Slice.of(Buffer.from(text)) : new Slice(body, start + 1, end);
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
