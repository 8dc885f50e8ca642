/** Splits Lua source into tokens, one at a time, and formats every syntax error. */

import { displayName, LuaError, SYNTAX_NAME_BYTES } from './errors.ts';
import { allocate, OBJECT_BYTES } from './memory.ts';
import { parseNumber } from './numbers.ts';
import { beforeZero } from './values.ts';

export interface Token {
  /** A keyword or a symbol stands for itself. The rest are `<name>`, `<string>`, `<number>` and `<eof>`. */
  readonly type: string;
  /** As an error message quotes it. */
  readonly text: string;
  readonly value?: string | number;
}

const KEYWORD =
  /^(?:and|break|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|repeat|return|then|true|until|while)$/;
const NAME = /[A-Za-z_]\w*/y;
const NUMERAL = /\.?\d[\d.]*(?:[Ee][+-]?)?\w*/y;
const SYMBOL = /\.{1,3}|[=<>~]=|./sy;
const SPACES = /[ \t\v\f]+/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LINE_BREAK = /\r\n?|\n\r?/y;
const LONG_OPENING = /\[=*\[?/y;
const PLAIN_IN_LONG = /[^\]\r\n]*/y;
const PLAIN_IN_QUOTES = /[^"'\\\r\n]*/y;
const DECIMAL_ESCAPE = /\d{1,3}/y;
const ESCAPE_LETTERS = 'abfnrtv';
const ESCAPED = '\x07\b\f\n\r\t\v';
const END = '<eof>';

export class Lexer {
  token: Token = { type: END, text: END };
  /** The line that reading has reached, and the one where the token before the current one ended. */
  line = 1;
  previousLine = 1;
  private position = 0;
  private ahead: Token | undefined = undefined;

  constructor(
    private readonly source: string,
    private readonly chunkName: string,
  ) {
    this.advance();
  }

  /** Moves on, and returns the token that was current. */
  advance(): Token {
    const { token } = this;
    this.previousLine = this.line;
    this.token = this.ahead ?? this.scan();
    this.ahead = undefined;
    return token;
  }

  peek(): Token {
    this.ahead ??= this.scan();
    return this.ahead;
  }

  at(type: string): boolean {
    return this.token.type === type;
  }

  accept(type: string): boolean {
    if (!this.at(type)) return false;
    this.advance();
    return true;
  }

  expect(type: string): Token {
    if (!this.at(type)) throw this.error(`'${type}' expected`);
    return this.advance();
  }

  expectClosing(type: string, opening: string, openedAt: number): void {
    if (!this.at(type) && openedAt !== this.line) {
      throw this.error(`'${type}' expected (to close '${opening}' at line ${openedAt})`);
    }
    this.expect(type);
  }

  name(): string {
    return this.expect('<name>').text;
  }

  error(message: string, near: string = this.token.text): LuaError {
    return this.limitError(near === 'char(0)' ? message : `${message} near '${beforeZero(near)}'`);
  }

  /** An error that no one token is to blame for. */
  limitError(message: string): LuaError {
    return new LuaError(`${displayName(this.chunkName, SYNTAX_NAME_BYTES)}:${this.line}: ${message}`);
  }

  private scan(): Token {
    this.skipBlanks();
    const first = this.source[this.position];
    if (first === undefined) return { type: END, text: END };
    if (first === '"' || first === "'") return this.quotedString(first);
    if (first === '[') return this.bracket();
    const name = this.take(NAME);
    if (name !== '') return { type: KEYWORD.test(name) ? name : '<name>', text: name };
    const numeral = this.take(NUMERAL);
    if (numeral !== '') {
      const value = parseNumber(numeral);
      if (value === undefined) throw this.error('malformed number', numeral);
      return { type: '<number>', text: numeral, value };
    }
    const symbol = this.take(SYMBOL);
    return { type: symbol, text: symbol < ' ' || symbol === '\x7f' ? `char(${symbol.charCodeAt(0)})` : symbol };
  }

  /** Consumes what the pattern matches here, which may be nothing. */
  private take(pattern: RegExp): string {
    // Each piece becomes part of a string or of the syntax tree.
    allocate(OBJECT_BYTES);
    const start = this.position;
    pattern.lastIndex = start;
    if (pattern.test(this.source)) this.position = pattern.lastIndex;
    return this.source.slice(start, this.position);
  }

  private takeLineBreak(): boolean {
    if (this.take(LINE_BREAK) === '') return false;
    this.line++;
    return true;
  }

  private skipBlanks(): void {
    for (;;) {
      this.take(SPACES);
      if (this.takeLineBreak()) continue;
      if (!this.source.startsWith('--', this.position)) return;
      this.position += 2;
      const opening = this.take(LONG_OPENING);
      if (opening.length > 1 && opening.endsWith('[')) this.longText(opening, 'comment');
      else this.take(REST_OF_LINE);
    }
  }

  private bracket(): Token {
    const opening = this.take(LONG_OPENING);
    if (opening === '[') return { type: '[', text: '[' };
    if (!opening.endsWith('[')) throw this.error('invalid long string delimiter', opening);
    const value = this.longText(opening, 'string');
    return { type: '<string>', text: opening + value + opening.replaceAll('[', ']'), value };
  }

  private longText(opening: string, what: string): string {
    const closing = opening.replaceAll('[', ']');
    let text = '';
    this.takeLineBreak();
    for (;;) {
      text += this.take(PLAIN_IN_LONG);
      if (this.position >= this.source.length) throw this.error(`unfinished long ${what}`, END);
      if (this.source.startsWith(closing, this.position)) break;
      text += this.takeLineBreak() ? '\n' : this.source[this.position++];
    }
    this.position += closing.length;
    return text;
  }

  private quotedString(quote: string): Token {
    let value = '';
    this.position++;
    for (;;) {
      value += this.take(PLAIN_IN_QUOTES);
      const character = this.source[this.position++];
      if (character === quote) return { type: '<string>', text: quote + value + quote, value };
      if (character === undefined) throw this.error('unfinished string', END);
      if (character === '\r' || character === '\n') throw this.error('unfinished string', quote + value);
      value += character === '\\' ? this.escape(quote + value) : character;
    }
  }

  private escape(soFar: string): string {
    if (this.takeLineBreak()) return '\n';
    const digits = this.take(DECIMAL_ESCAPE);
    if (Number(digits) > 0xff) throw this.error('escape sequence too large', soFar);
    if (digits !== '') return String.fromCharCode(Number(digits));
    if (this.position >= this.source.length) return '';
    const character = this.source[this.position++];
    return ESCAPED[ESCAPE_LETTERS.indexOf(character)] ?? character;
  }
}
