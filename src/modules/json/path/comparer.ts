/** The operators of a filter. Values of different types are neither equal nor ordered, but all numbers are one type. */
import { toText } from '../../../util/bytes/slice.ts';
import { Regex } from '../../../util/regex/regex.ts';
import { isContainer, isInteger, isNumber, type Json, toDouble } from '../tree.ts';
import { areEqual, SLOT_BYTES, weigh } from '../walks.ts';
import type { Operator } from './syntax.ts';

/** Patterns may come from the document, so there may be many, and compiling one is dear. */
const MAX_CACHED_PATTERNS = 8;
const WORK_PER_PATTERN = 10_000;

/** One serves one evaluation of a path, whose budget it draws on. */
export class Comparer {
  private patterns: Map<string, Regex | undefined> | undefined = undefined;

  constructor(private readonly budget: { spend(work: number): void }) {}

  holds(a: Json, operator: Exclude<Operator, '!='>, b: Json): boolean {
    this.budget.spend(typeof a === 'string' ? 1 + Math.floor(a.length / SLOT_BYTES) : 1);
    if (operator === '=~') return typeof a === 'string' && typeof b === 'string' && this.matches(a, b);
    if (operator === '==' && isContainer(a) && isContainer(b) && a.length === b.length) {
      this.budget.spend(weigh(a) / SLOT_BYTES);
      return areEqual(a, b);
    }
    const order = orderOf(a, b);
    if (operator === '==') return order === 0;
    if (operator === '<') return order < 0;
    if (operator === '>') return order > 0;
    return operator === '<=' ? order <= 0 : order >= 0;
  }

  /** A malformed pattern matches nothing. */
  private matches(text: string, pattern: string): boolean {
    this.patterns ??= new Map();
    if (!this.patterns.has(pattern)) {
      this.budget.spend(WORK_PER_PATTERN + pattern.length);
      if (this.patterns.size === MAX_CACHED_PATTERNS) this.patterns.clear();
      this.patterns.set(pattern, Regex.rust(toText(pattern)));
    }
    return this.patterns.get(pattern)?.test(/[\x80-\xff]/.test(text) ? toText(text) : text) ?? false;
  }
}

/** NaN for values that have no order. */
function orderOf(a: Json, b: Json): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  if (typeof a === 'string' && typeof b === 'string') return a === b ? 0 : a < b ? -1 : 1;
  if (isInteger(a) && isInteger(b)) return Number(BigInt(a) - BigInt(b));
  if (isNumber(a) && isNumber(b)) return toDouble(a) - toDouble(b);
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  return a === null && b === null ? 0 : Number.NaN;
}
