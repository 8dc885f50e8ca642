/**
 * VSIM's FILTER, such as `.year >= 1990 and .genre in ["drama", "war"]`.
 *
 * The expression is put into postfix order once, by Dijkstra's shunting-yard algorithm, and then run on a stack for each
 * element. Neither step recurses, so nesting needs no limit. An element that lacks any field named does not match.
 */
import { ReplyError } from '../../../util/reply-error.ts';
import { fieldOf } from './attributes.ts';
import { Cursor } from './cursor.ts';
import { type FilterValue, isTruthy, OPERATORS, type Operator, POWER } from './values.ts';

type Step = { readonly constant: FilterValue } | { readonly field: string } | Operator;
type Token = Step | '(' | ')';

const MAX_LENGTH = 1024 * 1024;
const TOO_LONG = new ReplyError('ERR the FILTER expression is longer than 1 MB');
const NUMBER = /-?[.\deE]*/y;
const FIELD = /\.(?:[\w-]+|$)/y;
/** Letters and signs. An operator need only start such a run, so `1and-2` has one. */
const RUN = /[a-zA-Z+\-*%/!()<>=|&]+/y;

export class Filter {
  private readonly steps: Step[];
  private readonly stack: FilterValue[] = [];

  /** Throws a ReplyError if the byte string is no expression. A zero byte ends it, as in C. */
  constructor(expression: string) {
    if (expression.length > MAX_LENGTH) throw TOO_LONG;
    const steps = toPostfix(tokenize(expression));
    if (steps === undefined) throw syntaxError(expression, 0);
    this.steps = steps;
  }

  matches(json: string): boolean {
    const { stack } = this;
    let top = -1;
    for (const step of this.steps) {
      if ('apply' in step) {
        top -= step.operands - 1;
        stack[top] = Number(step.apply(stack[top], stack[top + step.operands - 1]));
      } else {
        const value = 'constant' in step ? step.constant : step.field === '' ? undefined : fieldOf(json, step.field);
        if (value === undefined) return false;
        stack[++top] = value;
      }
    }
    return isTruthy(stack[0]);
  }
}

function syntaxError(expression: string, at: number): ReplyError {
  const [near] = (expression.slice(at) || expression).split('\0', 1);
  return new ReplyError(`ERR syntax error in FILTER expression near: ${near}`);
}

function tokenize(expression: string): Token[] {
  const cursor = new Cursor(expression.split('\0', 1)[0]);
  const tokens: Token[] = [];
  while (cursor.peek() !== '') {
    const last = tokens.at(-1) ?? '(';
    const token = readToken(cursor, last === '(' || (last !== ')' && 'apply' in last));
    if (token === undefined) throw syntaxError(expression, cursor.at);
    tokens.push(token);
  }
  return tokens;
}

/** Where an operand is due, a minus before a digit is a sign. */
function readToken(cursor: Cursor, isOperandDue: boolean): Token | undefined {
  const { text, at } = cursor;
  const first = text[at];
  if (first === '(' || first === ')') {
    cursor.at++;
    return first;
  }
  if (first === '.') return cursor.take(FIELD) === '' ? undefined : { field: text.slice(at + 1, cursor.at) };
  if (/["'[\d]/.test(first) || (isOperandDue && /-\d/.test(text.slice(at, at + 2)))) {
    const constant = first === '[' ? readList(cursor) : readScalar(cursor);
    return constant === undefined ? undefined : { constant };
  }
  for (const [spelling, operator] of OPERATORS) {
    if (!text.startsWith(spelling, at)) continue;
    cursor.at += spelling.length;
    return operator;
  }
  return cursor.take(RUN) === 'null' ? { constant: null } : undefined;
}

function readScalar(cursor: Cursor): FilterValue | undefined {
  const first = cursor.peek();
  if (first === '"' || first === "'") return cursor.quoted();
  return /[-\d]/.test(first) ? cursor.number(NUMBER) : undefined;
}

function readList(cursor: Cursor): FilterValue | undefined {
  const items: FilterValue[] = [];
  cursor.at++;
  while (!cursor.accept(']')) {
    const item = readScalar(cursor);
    if (item === undefined || !(cursor.accept(',') || cursor.peek() === ']')) return undefined;
    items.push(item);
  }
  return items;
}

/** Undefined if the brackets do not pair, or the steps would not leave exactly one value on the stack. */
function toPostfix(tokens: readonly Token[]): Step[] | undefined {
  const steps: Step[] = [];
  const waiting: (Operator | '(')[] = [];
  const release = (precedence: number): void => {
    for (let top = waiting.at(-1); typeof top === 'object' && top.precedence >= precedence; top = waiting.at(-1)) {
      steps.push(top);
      waiting.pop();
    }
  };
  for (const token of tokens) {
    if (token === '(') {
      waiting.push(token);
    } else if (token === ')') {
      release(0);
      if (waiting.pop() === undefined) return undefined;
    } else if ('apply' in token) {
      release(token === POWER ? token.precedence + 1 : token.precedence);
      waiting.push(token);
    } else {
      steps.push(token);
    }
  }
  release(0);
  let depth = 0;
  for (const step of steps) {
    depth += 'apply' in step ? 1 - step.operands : 1;
    if (depth < 1) return undefined;
  }
  return depth === 1 && waiting.length === 0 ? steps : undefined;
}
