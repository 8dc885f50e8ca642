/** The parser's place among a query's tokens, and the small things that stand at many places in the grammar. */
import type { Slice } from '../../../util/bytes/slice.ts';
import { upperCase } from '../../../util/bytes/text.ts';
import type { ReplyError } from '../../../util/reply-error.ts';
import { numberIn } from '../arguments.ts';
import { searchError } from '../errors.ts';
import type { Field, FieldType, Schema } from '../schema/schema.ts';
import { foldCase, unescaped } from '../text/tokenizer.ts';
import { Lexer, type Token, type TokenKind } from './lexer.ts';
import type { Bound, Pattern } from './syntax.ts';

/** A query's tokens and nodes take a hundred times its size. */
const MAX_QUERY_BYTES = 4 * 1024 * 1024;

export interface QueryContext {
  readonly schema: Schema;
  readonly dialect: number;
  readonly parameters: ReadonlyMap<string, Slice> | undefined;
  readonly stopWords: ReadonlySet<string>;
}

export class Tokens {
  readonly isDialect1: boolean;
  private readonly tokens: readonly Token[];
  private at = 0;

  constructor(
    query: string,
    readonly context: QueryContext,
  ) {
    if (query.length > MAX_QUERY_BYTES) throw searchError('LIMIT_OVER', `A query has at most ${MAX_QUERY_BYTES} bytes`);
    this.isDialect1 = context.dialect === 1;
    this.tokens = new Lexer(query, this.isDialect1, (word) => context.stopWords.has(foldCase(word))).read();
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.at + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    this.at++;
    return token;
  }

  accept(kind: TokenKind): boolean {
    if (this.peek().kind !== kind) return false;
    this.at++;
    return true;
  }

  expect(...kinds: TokenKind[]): Token {
    if (!kinds.includes(this.peek().kind)) throw errorAt(this.peek());
    return this.next();
  }

  /** Keywords are not reserved: each is a term anywhere else. */
  isKeyword(keyword: string): boolean {
    const { kind, text } = this.peek();
    return kind === 'term' && text.length === keyword.length && upperCase(text) === keyword;
  }

  get isAtWord(): boolean {
    const { kind } = this.peek();
    return kind === 'term' || kind === 'number' || kind === 'quoted' || (kind === 'parameter' && !this.isDialect1);
  }

  /** A word as it was typed, or the value of a parameter. */
  word(): string {
    if (!this.isAtWord) throw errorAt(this.peek());
    const { kind, text } = this.next();
    return kind === 'parameter' ? this.parameter(text).toString() : text;
  }

  pattern(): Pattern | undefined {
    const { kind, text, isParameter } = this.peek();
    if (kind !== 'prefix' && kind !== 'suffix' && kind !== 'infix' && kind !== 'wildcard') return undefined;
    this.at++;
    const given = isParameter ? this.parameter(text).toString() : text;
    return { kind, text: kind === 'wildcard' ? given : unescaped(given) };
  }

  number(): number {
    let sign = 1;
    while (this.accept('-')) sign = -sign;
    const { kind, text } = this.isDialect1 ? this.expect('number') : this.expect('number', 'parameter');
    if (kind === 'number') return sign * (numberIn(text) ?? Number(text));
    return sign * this.numberFrom(this.parameter(text).toString(), text);
  }

  /** The end of a range. A bracket excludes it, and may also be part of a parameter. */
  bound(): Bound {
    const { kind, text } = this.peek();
    const given = kind === 'parameter' && !this.isDialect1 ? this.parameter(text).toString() : '';
    if (given.startsWith('(')) return { value: this.numberFrom(given.slice(1), this.next().text), isExclusive: true };
    const isExclusive = this.accept('(');
    return { value: this.number(), isExclusive };
  }

  parameter(name: string): Slice {
    const value = this.context.parameters?.get(name);
    if (value === undefined) throw searchError('PARAM_NOT_FOUND', `No such parameter \`${name}\``);
    return value;
  }

  /** Dialect 1 lets a field be unknown, or of another type. */
  field(token: Token, type?: FieldType): Field | undefined {
    const field = this.context.schema.field(unescaped(token.text));
    if (this.isDialect1) return field;
    if (field === undefined) throw errorAt(token, 'Unknown field');
    if (type !== undefined && field.type !== type) throw errorAt(token, `Expected a ${type} field`);
    return field;
  }

  private numberFrom(text: string, name: string): number {
    const value = numberIn(text);
    if (value === undefined) throw searchError('SYNTAX', `Invalid numeric value (${text}) for parameter \`${name}\``);
    return value;
  }
}

export function errorAt({ offset, text }: Token, what = 'Syntax error'): ReplyError {
  return searchError('SYNTAX', `${what} at offset ${offset} near ${text}`);
}
