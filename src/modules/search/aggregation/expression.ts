/**
 * The expressions of APPLY and FILTER, and of an index's own filter: `@price * 1.2 > 10 && !startswith(@name, "x")`.
 * The parser builds no tree. It makes a closure of each part, which calls those of its operands.
 */
import { searchError } from '../errors.ts';
import { unescaped } from '../text/tokenizer.ts';
import { FUNCTIONS } from './functions.ts';
import { compare, isTruthy, scalarOf, stringOf, toNumber, type Value } from './values.ts';

export type Evaluator<Row> = (row: Row) => Value;

/** What an expression can know of the rows that it will run on. */
export interface Scope<Row> {
  /** Throws a ReplyError if there is no such column. */
  reader(name: string): (row: Row) => Value | undefined;
  matchedTerms(row: Row): readonly string[];
}

interface Token {
  readonly kind: 'number' | 'property' | 'symbol' | 'string' | 'operator' | 'end';
  readonly text: string;
  readonly offset: number;
}

const LEXEMES: readonly (readonly [Token['kind'], RegExp])[] = [
  ['number', /(?:\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|inf\b)/y],
  ['property', /@(?:[\w\x80-\xff]|\\[\t-\r -/:-@[-`{-~])+/y],
  ['symbol', /[a-zA-Z]\w*/y],
  ['string', /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy],
  ['operator', /[=!<>]=|&&|\|\||[-+*/%^!<>(),]/y],
];

const RANKS = new Map(
  [['||'], ['&&'], [], ['==', '!=', '<', '<=', '>', '>='], ['+', '-'], ['*', '/', '%'], ['^']].flatMap(
    (operators, rank) => operators.map((operator) => [operator, rank] as const),
  ),
);
const NOT_RANK = 2;
const POWER_RANK = 6;

const ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '^': (a, b) => a ** b,
};
const ORDERINGS: Readonly<Record<string, (order: number) => boolean>> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

/** These bound the depth of the closures' calls, and the work for one row. */
const MAX_EXPRESSION_BYTES = 64 * 1024;
const MAX_OPERANDS = 2048;
const MAX_DEPTH = 100;
const NOT_NUMERIC = searchError('NUMERIC_VALUE_INVALID', 'Could not convert value to a number');

export function compileExpression<Row>(text: string, scope: Scope<Row>): Evaluator<Row> {
  if (text.length > MAX_EXPRESSION_BYTES)
    throw searchError('LIMIT_OVER', `An expression has at most ${MAX_EXPRESSION_BYTES} bytes`);
  return new Compiler(tokensOf(text), scope).compile();
}

function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < text.length; offset++) {
    if (/\s/.test(text[offset])) continue;
    const lexeme = LEXEMES.find(([, pattern]) => {
      pattern.lastIndex = offset;
      return pattern.test(text);
    });
    if (lexeme === undefined) throw errorAt({ offset, text: text[offset] });
    tokens.push({ kind: lexeme[0], text: text.slice(offset, lexeme[1].lastIndex), offset });
    offset = lexeme[1].lastIndex - 1;
  }
  return [...tokens, { offset: 0, text: '', ...tokens.at(-1), kind: 'end' }];
}

class Compiler<Row> {
  private at = 0;
  private depth = 0;
  private operands = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly scope: Scope<Row>,
  ) {}

  compile(): Evaluator<Row> {
    const evaluator = this.expression(0);
    if (this.tokens[this.at].kind !== 'end') throw errorAt(this.tokens[this.at]);
    return evaluator;
  }

  /** Takes the operators of this rank and above. */
  private expression(minRank: number): Evaluator<Row> {
    if (++this.depth > MAX_DEPTH || ++this.operands > MAX_OPERANDS) {
      throw errorAt(this.tokens[this.at], ': the expression is too complex');
    }
    let left = this.operand();
    for (;;) {
      const { kind, text } = this.tokens[this.at];
      const rank = kind === 'operator' ? RANKS.get(text) : undefined;
      if (rank === undefined || rank < minRank) break;
      this.at++;
      left = binary(text, left, this.expression(rank === POWER_RANK ? rank : rank + 1));
    }
    this.depth--;
    return left;
  }

  private operand(): Evaluator<Row> {
    if (this.accept('!')) {
      const inner = this.expression(NOT_RANK);
      return (row) => Number(!isTruthy(inner(row)));
    }
    if (this.accept('(')) {
      const inner = this.expression(0);
      this.expect(')');
      return inner;
    }
    const sign = this.accept('-') ? -1 : Number(this.accept('+'));
    const token = this.tokens[this.at++];
    const { kind, text } = token;
    if (kind === 'number') return constant((sign || 1) * (text === 'inf' ? Infinity : Number(text)));
    if (sign !== 0 || kind === 'operator' || kind === 'end') throw errorAt(token);
    if (kind === 'string') return constant(unescaped(text.slice(1, -1)));
    if (kind === 'property') return this.property(unescaped(text.slice(1)));
    if (this.accept('(')) return this.call(text);
    if (text === 'NULL') return constant(null);
    throw searchError('EXPR', `Unknown symbol '${text}'`);
  }

  private property(name: string): Evaluator<Row> {
    const read = this.scope.reader(name);
    const absent = searchError(
      'VALUE_NOT_FOUND',
      `Could not find the value for a parameter name, consider using EXISTS if applicable for ${name}`,
    );
    return (row) => {
      const value = scalarOf(read(row));
      if (value === undefined) throw absent;
      return value;
    };
  }

  private call(spelling: string): Evaluator<Row> {
    const { scope, tokens } = this;
    const name = spelling.toLowerCase();
    if (name === 'exists' && tokens[this.at].kind === 'property' && tokens[this.at + 1].text === ')') {
      const read = scope.reader(unescaped(tokens[this.at].text.slice(1)));
      this.at += 2;
      return (row) => Number(read(row) !== undefined);
    }
    const operands: Evaluator<Row>[] = [];
    if (!this.accept(')')) {
      do operands.push(this.expression(0));
      while (this.accept(','));
      this.expect(')');
    }
    const checkCount = (min: number, max: number): void => {
      if (operands.length >= min && operands.length <= max) return;
      const expected = min === max ? min : `between ${min} and ${max}`;
      throw searchError('EXPR', `Function '${spelling}' expects ${expected} arguments, but got ${operands.length}`);
    };
    if (name === 'case') {
      checkCount(3, 3);
      return (row) => operands[isTruthy(operands[0](row)) ? 1 : 2](row);
    }
    if (name === 'matched_terms') {
      checkCount(0, 1);
      return (row) => {
        const terms = scope.matchedTerms(row).slice(0, toNumber(operands[0]?.(row)) || 100);
        return terms.length > 0 ? terms : null;
      };
    }
    const known = FUNCTIONS.get(name);
    if (known === undefined) throw searchError('EXPR', `Unknown function name '${spelling}'`);
    checkCount(known.min, known.max);
    return (row) => known.run(...operands.map((operand) => operand(row)));
  }

  private accept(operator: string): boolean {
    const { kind, text } = this.tokens[this.at];
    if (kind !== 'operator' || text !== operator) return false;
    this.at++;
    return true;
  }

  private expect(operator: string): void {
    if (!this.accept(operator)) throw errorAt(this.tokens[this.at]);
  }
}

function constant(value: Value): () => Value {
  return () => value;
}

function binary<Row>(operator: string, left: Evaluator<Row>, right: Evaluator<Row>): Evaluator<Row> {
  if (operator === '&&') return (row) => Number(isTruthy(left(row)) && isTruthy(right(row)));
  if (operator === '||') return (row) => Number(isTruthy(left(row)) || isTruthy(right(row)));
  if (operator === '==') return (row) => Number(areEqual(left(row), right(row)));
  if (operator === '!=') return (row) => Number(!areEqual(left(row), right(row)));
  const holds = ORDERINGS[operator];
  if (holds !== undefined) return (row) => Number(holds(order(left(row), right(row))));
  const calculate = ARITHMETIC[operator];
  return (row) => {
    const [a, b] = [toNumber(left(row)), toNumber(right(row))];
    if (a === undefined || b === undefined) throw NOT_NUMERIC;
    return calculate(a, b);
  };
}

function areEqual(a: Value, b: Value): boolean {
  return typeof a === 'number' || typeof b === 'number' ? toNumber(a) === toNumber(b) : compare(a, b) === 0;
}

function order(a: Value, b: Value): number {
  const other = typeof a === 'number' ? b : typeof b === 'number' ? a : null;
  if (other !== null && toNumber(other) === undefined) {
    throw searchError('NUMERIC_VALUE_INVALID', `Error converting string '${stringOf(other)}' to number`);
  }
  return compare(a, b);
}

function errorAt({ offset, text }: Pick<Token, 'offset' | 'text'>, reason = ''): unknown {
  return searchError('EXPR', `Syntax error at offset ${offset} near '${text}'${reason}`);
}
