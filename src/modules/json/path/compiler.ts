/**
 * Path text to steps, by recursive descent. The dialect is RedisJSON's, which is older than RFC 9535:
 *
 *     $.store.book[0]   $["a b",'c']   $[1,-1]   $[1:9:2]   $.*   $..price   $.items[?(@.qty > 0 && @.sku =~ "^a")]
 *
 * A *legacy* path, such as `.store.book[0]`, `store` or `.`, means the same as it does with `$` in front.
 */
import { toInt64 } from '../../../util/numbers/int64.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { floatOf, type Json } from '../tree.ts';
import { type Filter, type JsonPath, OPERATORS, type Step, type Term } from './syntax.ts';

const MAX_PATH_BYTES = 1024 * 1024;
/** Steps and parentheses on the way to any one point of a path. Each is a level of recursion when it is evaluated. */
const MAX_NESTING = 512;
const TOO_COMPLEX = new ReplyError(
  `ERR a path can be at most 1 MB long, and ${MAX_NESTING} steps and parentheses deep`,
);

const NAME = /[\w`~+#%$^/:-]+/y;
const INTEGER = /-?(?:[1-9]\d*|0)/y;
const POSITIVE_INTEGER = /[1-9]\d*/y;
const DECIMAL = /-?(?:[1-9]\d*|0)(?:\.\d+)?/y;
const PLAIN_STRING = /^ *["'][^"'\\]*["']$/;

const NEVER: Filter = { kind: 'or', operands: [] };
const ALL: Step = { kind: 'children', filter: undefined };
const KEYWORDS: readonly Json[] = [true, false, null];

/** Takes a byte string. It never throws: see `JsonPath.error`. */
export function compilePath(text: string): JsonPath {
  const isLegacy = !/^\$(?:$|[.[])/.test(text);
  const isRoot = text === '$' || text === '.';
  try {
    if (text.length > MAX_PATH_BYTES) throw TOO_COMPLEX;
    const steps = isRoot ? [] : new PathCompiler(isLegacy ? `$${text[0] === '.' ? '' : '.'}${text}` : text).path();
    return { text, isLegacy, isRoot, steps, error: undefined };
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    return { text, isLegacy, isRoot, steps: [], error };
  }
}

class PathCompiler {
  /** After the `$`. */
  private position = 1;
  private nesting = 0;

  constructor(private readonly text: string) {}

  path(): Step[] {
    const steps = this.steps([]);
    if (this.position < this.text.length) throw this.expected("EOI, '..'");
    return steps;
  }

  private steps(steps: Step[]): Step[] {
    const { nesting } = this;
    for (;;) {
      const descends = this.accept('..');
      const hasDot = descends || this.accept('.');
      const opens = this.accept('[');
      if (!hasDot && !opens) break;
      this.nest();
      if (descends) steps.push({ kind: 'descendants' });
      const step = opens ? this.selector() : this.bareStep();
      if (step === undefined) throw this.expected("<string>, '*'");
      if (opens && !this.accept(']')) throw this.expected("']'");
      steps.push(step);
    }
    this.nesting = nesting;
    return steps;
  }

  private bareStep(): Step | undefined {
    if (this.accept('*')) return ALL;
    const name = this.match(NAME);
    return name === undefined ? undefined : { kind: 'names', names: [name] };
  }

  /** What stands between brackets. */
  private selector(): Step {
    if (this.accept('*')) return ALL;
    if (this.accept('?')) return { kind: 'children', filter: this.filter() };
    const name = this.string();
    if (name !== undefined) return { kind: 'names', names: this.list(name, () => this.string(), "'<string>'") };
    const start = this.integer(INTEGER);
    if (this.accept(':')) {
      const end = this.integer(INTEGER) ?? Infinity;
      const stride = this.accept(':') ? this.integer(POSITIVE_INTEGER) : undefined;
      return { kind: 'slice', start: start ?? 0, end, stride: stride ?? 1 };
    }
    if (start === undefined) throw this.expected("'<string>[,<string>,...]', '<number>', ['start:end:steps'], '*'");
    return { kind: 'indexes', indexes: this.list(start, () => this.integer(INTEGER), "'<number>'") };
  }

  private list<T>(first: T, read: () => T | undefined, what: string): T[] {
    const items = [first];
    while (this.accept(',')) {
      const item = read();
      if (item === undefined) throw this.expected(what);
      items.push(item);
    }
    return items;
  }

  private filter(): Filter {
    this.nest();
    const filter = this.chain('or', '||', () => this.chain('and', '&&', () => this.condition()));
    this.nesting--;
    return filter;
  }

  private chain(kind: 'or' | 'and', symbol: string, read: () => Filter): Filter {
    const operands = [read()];
    while (this.accept(symbol)) operands.push(read());
    return operands.length === 1 ? operands[0] : { kind, operands };
  }

  private condition(): Filter {
    if (this.accept('(')) {
      const filter = this.filter();
      if (!this.accept(')')) throw this.expected('and, or');
      return filter;
    }
    const left = this.term('single_filter');
    const operator = OPERATORS.find((symbol) => this.accept(symbol));
    if (operator === undefined) return { kind: 'exists', term: left };
    const rightStart = this.position;
    const right = this.term('decimal, from_current, from_root, boolean_true, boolean_false, null');
    // In RedisJSON a pattern matches nothing if it is written with an escape or an inner quote, or if a literal is tested.
    const isEscaped = right.kind === 'literal' && !PLAIN_STRING.test(this.text.slice(rightStart, this.position));
    if (operator === '=~' && (isEscaped || left.kind === 'literal')) return NEVER;
    return { kind: 'comparison', left, operator, right };
  }

  private term(expectation: string): Term {
    const kind = this.accept('@') ? 'current' : this.accept('$') ? 'root' : undefined;
    if (kind !== undefined) {
      // Here the first step needs no dot.
      const first = this.bareStep();
      return { kind, steps: this.steps(first === undefined ? [] : [first]) };
    }
    const value = this.number() ?? this.string() ?? KEYWORDS.find((keyword) => this.accept(String(keyword)));
    if (value === undefined) throw this.expected(expectation);
    return { kind: 'literal', value };
  }

  private number(): Json | undefined {
    const digits = this.match(DECIMAL);
    if (digits === undefined) return undefined;
    return (/^-?\d{1,19}$/.test(digits) ? toInt64(BigInt(digits)) : undefined) ?? floatOf(Number(digits));
  }

  private integer(pattern: RegExp): number | undefined {
    const digits = this.match(pattern);
    return digits === undefined ? undefined : Number(digits);
  }

  /** In either kind of quotes. A backslash escapes only that quote and itself. RedisJSON drops leading spaces. */
  private string(): string | undefined {
    this.skipSpaces();
    const { text, position } = this;
    const quote = text[position];
    if (quote !== '"' && quote !== "'") return undefined;
    let close = position + 1;
    for (; text[close] !== quote; close++) {
      if (close >= text.length) return undefined;
      if (text[close] === '\\' && text[++close] !== quote && text[close] !== '\\') return undefined;
    }
    this.position = close + 1;
    return text
      .slice(position + 1, close)
      .replace(/^ +/, '')
      .replace(/\\(.)/g, '$1');
  }

  private match(pattern: RegExp): string | undefined {
    this.skipSpaces();
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.[0];
    this.position += found?.length ?? 0;
    return found;
  }

  private accept(symbol: string): boolean {
    this.skipSpaces();
    const isThere = this.text.startsWith(symbol, this.position);
    if (isThere) this.position += symbol.length;
    return isThere;
  }

  private skipSpaces(): void {
    while (this.text[this.position] === ' ') this.position++;
  }

  private nest(): void {
    if (++this.nesting > MAX_NESTING) throw TOO_COMPLEX;
  }

  private expected(what: string): ReplyError {
    const where = `at position ${this.position}`;
    return new ReplyError(`Error occurred ${where}, Error ${where}: expected one of the following: ${what}`);
  }
}
