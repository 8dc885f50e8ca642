/**
 * Cuts a query into tokens. At each place the longest token wins, so `12` is a number and `12th` a term. Punctuation
 * that means nothing only parts words, as it does in a document.
 */

const MARKS = ['"', '|', '(', ')', '{', '}', '[', ']', ':', ';', '-', '~', '*', '%'] as const;

export type TokenKind =
  | ((typeof MARKS)[number] | '=>' | 'end')
  | ('term' | 'stop word' | 'number' | 'quoted' | 'field' | 'parameter' | 'comparison')
  | ('prefix' | 'suffix' | 'infix' | 'wildcard');

export interface Token {
  readonly kind: TokenKind;
  /** Without its marks and quotes, but with its backslashes. A mark repeats the text before it, which errors quote. */
  readonly text: string;
  readonly offset: number;
  /** A pattern whose text names a parameter. */
  readonly isParameter: boolean;
}

const BACKSLASH = 0x5c;
const IS_LETTER = Array.from({ length: 256 }, (_, byte) => /[\w\x80-\xff]/.test(String.fromCharCode(byte)));
const ESCAPABLE = /[\t-\r -/:-@[-`{-~]/;
const NUMBER_START = '0123456789+-.iI';
const NUMBER = /[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf)/iy;
const NUMBER_OF_DIALECT_1 = /-?\d+(?:\.\d+)?(?:[eE]-?\d+)?|[+-]?inf/y;
const COMPARISON = /\s*(==|!=|[<>]=?)\s*(?=[+-]?(?:\.?\d|inf|\$))/iy;

export class Lexer {
  private readonly tokens: Token[] = [];
  /** The quotes that no later quote closes. Without it, a run of them would take quadratic time. */
  private unclosed = '';

  /** Dialect 1 has no quoted strings, only a quote mark, and no comparisons or parameters in patterns. */
  constructor(
    private readonly query: string,
    private readonly isDialect1: boolean,
    private readonly isStopWord: (word: string) => boolean,
  ) {}

  read(): Token[] {
    for (let at = 0; at < this.query.length; ) at = this.query[at] === ' ' ? at + 1 : this.readToken(at);
    this.addMark('end', this.tokens.at(-1)?.offset ?? 0);
    return this.tokens;
  }

  /** Here and below, a method returns where the token ends. */
  private readToken(at: number): number {
    const { query } = this;
    const first = query[at];
    const end = (first === '@' && this.readField(at)) || (first === 'w' && this.readWildcard(at)) || this.readWord(at);
    if (end) return end;
    if (query.startsWith('=>', at)) return this.add('=>', at, at + 1, at + 3) - 1;
    const mark = MARKS.find((each) => each === first);
    if (mark !== undefined) this.addMark(mark, at);
    return at + 1;
  }

  private readField(at: number): number {
    const end = this.termEnd(at + 1);
    if (end === at + 1) return 0;
    this.add('field', at, at + 1, end);
    COMPARISON.lastIndex = end;
    const operator = this.isDialect1 ? undefined : COMPARISON.exec(this.query)?.[1];
    if (operator === undefined) return end;
    this.tokens.push({ kind: 'comparison', text: operator, offset: at, isParameter: false });
    return COMPARISON.lastIndex;
  }

  private readWildcard(at: number): number {
    const end = this.quotedEnd(at + 1);
    if (end < at + 4) return 0;
    const isParameter = this.query[at + 2] === '$';
    return this.add('wildcard', at + 2, isParameter ? at + 3 : at + 2, end - 1, isParameter) + 1;
  }

  /** A term, a number, a parameter or a quoted string, with any stars around it. */
  private readWord(at: number): number {
    const { query, isDialect1 } = this;
    const start = query[at] === '*' ? at + 1 : at;
    const isParameter = query[start] === '$';
    const quotedEnd = this.quotedEnd(start);
    const numberEnd = this.numberEnd(start);
    const from = isParameter || quotedEnd > start ? start + 1 : start;
    const end = quotedEnd > start ? quotedEnd : Math.max(this.termEnd(from), numberEnd);
    const to = quotedEnd > start ? end - 1 : end;
    if (end === from || (start > at && (from === to || (isParameter && isDialect1)))) return 0;
    const isOpenEnded = query[end] === '*' && from < to && !(isParameter && isDialect1);
    if (start > at) this.add(isOpenEnded ? 'infix' : 'suffix', at, from, to, isParameter);
    else if (isOpenEnded) this.add('prefix', at, from, to, isParameter);
    else if (isParameter) this.add('parameter', at, from, to);
    else if (quotedEnd > start) this.add(from < to ? 'quoted' : 'term', at, from, to);
    else if (end === numberEnd) this.add('number', at, from, to);
    else this.add(isDialect1 && this.isStopWord(query.slice(from, to)) ? 'stop word' : 'term', at, from, to);
    return isOpenEnded ? end + 1 : end;
  }

  private termEnd(start: number): number {
    const { query } = this;
    for (let at = start; ; at++) {
      if (at >= query.length) return at;
      const byte = query.charCodeAt(at);
      if (byte === BACKSLASH && ESCAPABLE.test(query.charAt(at + 1))) at++;
      else if (!IS_LETTER[byte]) return at;
    }
  }

  private numberEnd(start: number): number {
    if (start >= this.query.length || !NUMBER_START.includes(this.query[start])) return start;
    const pattern = this.isDialect1 ? NUMBER_OF_DIALECT_1 : NUMBER;
    pattern.lastIndex = start;
    return pattern.test(this.query) ? pattern.lastIndex : start;
  }

  private quotedEnd(start: number): number {
    const { query } = this;
    const quote = query[start];
    if (this.isDialect1 || (quote !== '"' && quote !== "'") || this.unclosed.includes(quote)) return start;
    for (let at = start + 1; at < query.length; at += query[at] === '\\' ? 2 : 1)
      if (query[at] === quote) return at + 1;
    this.unclosed += quote;
    return start;
  }

  private add(kind: TokenKind, offset: number, from: number, to: number, isParameter = false): number {
    this.tokens.push({ kind, text: this.query.slice(from, to), offset, isParameter });
    return to;
  }

  private addMark(kind: TokenKind, offset: number): void {
    this.tokens.push({ kind, text: this.tokens.at(-1)?.text ?? '', offset, isParameter: false });
  }
}
