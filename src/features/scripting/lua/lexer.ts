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
  readonly value: string | number | undefined;
}

const KEYWORDS =
  'and break do else elseif end false for function if in local nil not or repeat return then true until while';
/** No longer symbol starts with one of these. */
const LONE_SYMBOLS = '( ) { } ] , ; : + - * / % ^ #';
const FIXED_TOKENS = new Map(`${KEYWORDS} ${LONE_SYMBOLS}`.split(' ').map((text) => [text, token(text, text)]));
/** With its share of the syntax tree. */
const TOKEN_BYTES = 3 * OBJECT_BYTES;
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

function token(type: string, text: string, value?: string | number): Token {
  return { type, text, value };
}

export class Lexer {
  token: Token = token(END, END);
  /** The line that reading has reached, and the one where the token before the current one ended. */
  line = 1;
  previousLine = 1;
  tokenCount = 0;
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
    const current = this.token;
    this.previousLine = this.line;
    this.token = this.ahead ?? this.scan();
    this.ahead = undefined;
    return current;
  }

  peek(): Token {
    this.ahead ??= this.scan();
    return this.ahead;
  }

  at(type: string): boolean {
    return this.token.type === type;
  }

  accept(type: string): boolean {
    if (this.token.type !== type) return false;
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
    allocate(TOKEN_BYTES);
    this.tokenCount++;
    const first = this.skipBlanks();
    if (first === '') return token(END, END);
    if ((first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z') || first === '_') {
      const name = this.take(NAME);
      return FIXED_TOKENS.get(name) ?? token('<name>', name);
    }
    const lone = FIXED_TOKENS.get(first);
    if (lone !== undefined) {
      this.position++;
      return lone;
    }
    if (first === '"' || first === "'") return this.quotedString(first);
    if (first === '[') return this.bracket();
    const numeral = this.take(NUMERAL);
    if (numeral !== '') {
      const value = parseNumber(numeral);
      if (value === undefined) throw this.error('malformed number', numeral);
      return token('<number>', numeral, value);
    }
    const symbol = this.take(SYMBOL);
    return token(symbol, symbol < ' ' || symbol === '\x7f' ? `char(${symbol.charCodeAt(0)})` : symbol);
  }

  /** Consumes what the pattern matches here, which may be nothing. */
  private take(pattern: RegExp): string {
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

  /** Gives the character after the blanks and comments, or '' at the end. */
  private skipBlanks(): string {
    for (;;) {
      const character = this.source.charAt(this.position);
      if (character === ' ' || character === '\t' || character === '\v' || character === '\f') this.take(SPACES);
      else if (character === '\n' || character === '\r') this.takeLineBreak();
      else if (character === '-' && this.source[this.position + 1] === '-') this.skipComment();
      else return character;
    }
  }

  private skipComment(): void {
    this.position += 2;
    const opening = this.take(LONG_OPENING);
    if (opening.length > 1 && opening.endsWith('[')) this.longText(opening, 'comment');
    else this.take(REST_OF_LINE);
  }

  private bracket(): Token {
    const opening = this.take(LONG_OPENING);
    if (opening === '[') return token('[', '[');
    if (!opening.endsWith('[')) throw this.error('invalid long string delimiter', opening);
    const value = this.longText(opening, 'string');
    return token('<string>', opening + value + opening.replaceAll('[', ']'), value);
  }

  private longText(opening: string, what: string): string {
    const closing = opening.replaceAll('[', ']');
    let text = '';
    this.takeLineBreak();
    for (;;) {
      allocate(2 * OBJECT_BYTES);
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
      allocate(2 * OBJECT_BYTES);
      value += this.take(PLAIN_IN_QUOTES);
      const character = this.source[this.position++];
      if (character === quote) return token('<string>', quote + value + quote, value);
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
