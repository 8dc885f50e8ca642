/**
 * Parses a query by *precedence climbing*. Words side by side are an AND, `|` is OR, `-` is NOT, `~` makes a clause
 * optional, and `@field:` gives it a scope. The operand of an operator goes on for as long as the next token outranks it.
 *
 * The dialects differ mostly in those ranks. In dialect 2, `a b|c` is `(a b)|c`, and `-a b` negates only `a`. In dialect
 * 1, bare words in a row stick together before anything else, so `-a b` negates both, and `a* b|c` is `a* (b|c)`.
 *
 * A clause that is only a stop word parses to nothing, and its parent does without it.
 */
import { numberIn } from '../arguments.ts';
import { searchError } from '../errors.ts';
import type { Field } from '../schema/schema.ts';
import { foldCase, tokenize, unescaped } from '../text/tokenizer.ts';
import {
  EMPTY_NOT_INDEXED,
  readAttributes,
  readBracketed,
  readComparison,
  readMissing,
  readNearest,
  readTags,
} from './clauses.ts';
import type { Token, TokenKind } from './lexer.ts';
import { commonFields, nodesOf, type QueryNode, type Term } from './syntax.ts';
import { errorAt, type QueryContext, Tokens } from './tokens.ts';

/** From the lowest rank up. `and` is the operator that has no token, and `:` that of a scope. */
type Ranks = ReadonlyMap<TokenKind | 'and', number>;
const ranked = (...levels: (readonly (TokenKind | 'and')[])[]): Ranks =>
  new Map(levels.flatMap((kinds, rank) => kinds.map((kind) => [kind, rank] as const)));

const PATTERNS = ['prefix', 'suffix', 'infix', 'wildcard', '%'] as const;
const RANKS = ranked(
  ['|'],
  ['field', 'quoted', 'term', '"', '('],
  ['~', '-'],
  ['and'],
  ['=>'],
  [':'],
  ['number', 'parameter', ...PATTERNS],
);
const RANKS_OF_DIALECT_1 = ranked(
  ['~'],
  ['"'],
  ['-'],
  ['number', 'stop word', 'term', ...PATTERNS, '('],
  ['field', ':'],
  ['and'],
  ['|'],
  ['=>'],
);
const WHOLE = -1;
const MAX_DEPTH = 250;
const MAX_EDIT_DISTANCE = 3;
const TOO_DEEP = searchError('SYNTAX', 'Parser stack overflow. Try moving nested parentheses more to the left');

type Parsed = QueryNode | undefined;

export function parseQuery(query: string, context: QueryContext): QueryNode {
  return new Parser(new Tokens(query, context)).parse() ?? { kind: 'nothing' };
}

class Parser {
  private readonly ranks: Ranks;
  private depth = 0;
  private isInScope = false;

  constructor(private readonly tokens: Tokens) {
    this.ranks = tokens.isDialect1 ? RANKS_OF_DIALECT_1 : RANKS;
  }

  parse(): Parsed {
    const { tokens } = this;
    if (tokens.peek().kind === 'end') return undefined;
    const isStar = this.acceptStar();
    let root: Parsed = isStar ? { kind: 'everything' } : this.expression(WHOLE);
    if (!tokens.isDialect1 && tokens.accept('=>')) {
      tokens.expect('[');
      root = readNearest(tokens, isStar ? undefined : root);
    }
    tokens.expect('end');
    return root;
  }

  /** `*` is only ever the whole query, though it may be in brackets. */
  private acceptStar(): boolean {
    const { tokens } = this;
    let brackets = 0;
    while (!tokens.isDialect1 && tokens.peek(brackets).kind === '(') brackets++;
    if (tokens.peek(brackets).kind !== '*') return false;
    for (let i = 0; i <= brackets; i++) tokens.next();
    for (let i = 0; i < brackets; i++) tokens.expect(')');
    return true;
  }

  private expression(rank: number): Parsed {
    const { tokens, ranks } = this;
    if (++this.depth > MAX_DEPTH) throw TOO_DEEP;
    let left = this.operand();
    while ((ranks.get(tokens.peek().kind) ?? WHOLE) > rank && !this.isAtEnd()) {
      if (tokens.accept('=>')) readAttributes(tokens, left);
      else if (tokens.accept('|')) left = this.join('or', left, this.operandOf('|'));
      else left = this.join('and', left, this.operandOf('and'));
    }
    this.depth--;
    return left;
  }

  /** A search for nearest vectors applies to the whole query, so it ends only the outermost expression. */
  private isAtEnd(): boolean {
    const { tokens } = this;
    return this.depth === 1 && !tokens.isDialect1 && tokens.peek().kind === '=>' && tokens.peek(1).kind === '[';
  }

  private operandOf(operator: TokenKind | 'and'): Parsed {
    return this.expression(this.ranks.get(operator) as number);
  }

  /** A run of one operator is one node. */
  private join(kind: 'and' | 'or', left: Parsed, right: Parsed): Parsed {
    if (left === undefined || right === undefined) return left ?? right;
    for (const [host, guest] of this.tokens.isDialect1
      ? [[left, right]]
      : [
          [left, right],
          [right, left],
        ]) {
      if (host.kind !== kind || !isBare(host)) continue;
      host.children.push(guest);
      return host;
    }
    return { kind, children: [left, right] };
  }

  private operand(): Parsed {
    const { tokens } = this;
    const token = tokens.peek();
    if (!tokens.isDialect1 && tokens.isKeyword('ISMISSING') && tokens.peek(1).kind === '(') {
      tokens.next();
      tokens.next();
      return readMissing(tokens);
    }
    if (token.kind !== 'quoted' && tokens.isAtWord) return tokens.isDialect1 ? this.wordsInARow() : this.word();
    const pattern = tokens.pattern();
    if (pattern !== undefined) return { kind: pattern.kind, text: foldCase(pattern.text) };
    switch (tokens.next().kind) {
      case 'stop word':
        return undefined;
      case 'quoted':
        return this.phrase(token.text);
      case '"':
        return this.phraseOfDialect1();
      case '%':
        return this.fuzzy();
      case 'field':
        return this.fieldClause(token);
      case '-':
      case '~': {
        const child = this.operandOf(token.kind);
        return child && { kind: token.kind === '-' ? 'not' : 'optional', children: [child] };
      }
      case '(': {
        const inner = this.expression(WHOLE);
        tokens.expect(')');
        return inner;
      }
      default:
        throw errorAt(token);
    }
  }

  private word(): Parsed {
    const { kind } = this.tokens.peek();
    const text = this.normalWord();
    if (kind === 'term' && this.tokens.context.stopWords.has(text)) return undefined;
    return term(text, kind === 'number' || (kind === 'parameter' && numberIn(text) !== undefined));
  }

  private wordsInARow(): QueryNode {
    const { tokens } = this;
    const children = [term(this.normalWord())];
    while (tokens.peek().kind === 'term' || (children.length === 1 && tokens.isAtWord))
      children.push(term(this.normalWord()));
    return children.length === 1 ? children[0] : { kind: 'and', children };
  }

  /** As in Redis, a stop word stays in it, and then no document matches. */
  private phrase(text: string): QueryNode {
    const children: QueryNode[] = [];
    tokenize(text, (word) => void children.push(term(word, true)));
    return { kind: 'phrase', children };
  }

  private phraseOfDialect1(): QueryNode {
    const { tokens } = this;
    if (!tokens.isDialect1) throw errorAt(tokens.peek());
    const children = [term(this.normalWord(), true)];
    while (!tokens.accept('"')) {
      if (children.length === 1 || !tokens.accept('stop word')) children.push(term(this.normalWord(), true));
    }
    return children.length === 1 ? children[0] : { kind: 'phrase', children };
  }

  /** Each pair of percent signs allows one more edit. */
  private fuzzy(): QueryNode {
    const { tokens } = this;
    let maxDistance = 1;
    while (maxDistance < MAX_EDIT_DISTANCE && tokens.accept('%')) maxDistance++;
    const text = tokens.peek().kind === 'stop word' ? foldCase(tokens.next().text) : this.normalWord();
    for (let i = 0; i < maxDistance; i++) tokens.expect('%');
    return { kind: 'fuzzy', text, maxDistance };
  }

  private fieldClause(name: Token): Parsed {
    const { tokens } = this;
    if (this.isInScope && !tokens.isDialect1) throw errorAt(name);
    tokens.field(name);
    if (tokens.peek().kind === 'comparison') return readComparison(tokens, name);
    const names = [name];
    while (tokens.accept('|')) names.push(tokens.expect('term', 'number', 'quoted'));
    tokens.expect(':');
    if (names.length === 1 && tokens.accept('{')) return readTags(tokens, name);
    if (names.length === 1 && tokens.accept('[')) return readBracketed(tokens, name);
    this.isInScope = true;
    const scoped = this.operandOf(':');
    this.isInScope = false;
    const fields = names
      .map((each) => tokens.field(each, 'TEXT'))
      .filter((field) => field?.isSearchableText) as Field[];
    for (const node of scoped ? nodesOf(scoped) : []) {
      node.fields = commonFields(node.fields, fields);
      if (node.kind === 'term' && node.text === '' && !fields.some(({ is }) => is.INDEXEMPTY)) throw EMPTY_NOT_INDEXED;
    }
    return scoped;
  }

  private normalWord(): string {
    return foldCase(unescaped(this.tokens.word()));
  }
}

function term(text: string, isVerbatim = false): Term {
  return { kind: 'term', text, isVerbatim };
}

/** Whether it has no scope or attribute, which a further child would wrongly share. */
function isBare({ fields, weight, slop, isInOrder }: QueryNode): boolean {
  return fields === undefined && weight === undefined && slop === undefined && isInOrder === undefined;
}
