import type { Slice } from '../util/bytes/slice.ts';
import { parseDouble } from '../util/common.lazy.ts';
import { INT64_MAX, type Int64, isLessInt64, parseInt64 } from '../util/numbers/int64.ts';
import { NOT_A_FLOAT, NOT_AN_INTEGER, ReplyError, SYNTAX } from '../util/reply-error.ts';

/**
 * A cursor over a command's arguments, so that a handler reads like the command's syntax. Reading past the end is a
 * syntax error. Redis does not always check arguments in their order; for those cases, take the word with `next`
 * and convert it later with one of the functions below.
 */
export class Args {
  constructor(
    readonly argv: readonly Slice[],
    /** The index in `argv` of the next word. */
    public position: number,
  ) {}

  get remaining(): number {
    return this.argv.length - this.position;
  }

  get isDone(): boolean {
    return this.position >= this.argv.length;
  }

  next(): Slice {
    if (this.isDone) throw SYNTAX;
    return this.argv[this.position++];
  }

  /** The next word, if there is one. */
  optional(): Slice | undefined {
    return this.isDone ? undefined : this.next();
  }

  take(count: number): Slice[] {
    if (count > this.remaining) throw SYNTAX;
    const { argv, position } = this;
    const words: Slice[] = new Array(count);
    for (let i = 0; i < count; i++) words[i] = argv[position + i];
    this.position += count;
    return words;
  }

  rest(): Slice[] {
    return this.take(this.remaining);
  }

  /** Consumes the remaining words, and counts those for which `test` holds. */
  countRest(test: (word: Slice) => boolean): number {
    let count = 0;
    while (!this.isDone) if (test(this.next())) count++;
    return count;
  }

  /** Consumes the next word if it is `keyword`, with at least `operands` more words after it. */
  accept(keyword: string, operands = 0): boolean {
    if (this.remaining <= operands || !this.argv[this.position].is(keyword)) return false;
    this.position++;
    return true;
  }

  /** Consumes the next word if it is one of the keywords, and says which. */
  oneOf<const K extends string>(keywords: readonly K[]): K | undefined {
    if (this.isDone) return undefined;
    const word = this.argv[this.position];
    const { length } = word;
    for (let i = 0; i < keywords.length; i++) {
      if (keywords[i].length !== length || !word.is(keywords[i])) continue;
      this.position++;
      return keywords[i];
    }
    return undefined;
  }

  /** Consumes the next word, which must be one of the keywords. */
  keyword<const K extends string>(keywords: readonly K[], error: ReplyError = SYNTAX): K {
    const keyword = this.oneOf(keywords);
    if (keyword === undefined) throw error;
    return keyword;
  }

  /** A syntax error if words are left. */
  end(): void {
    if (!this.isDone) throw SYNTAX;
  }

  int64(error?: ReplyError): Int64 {
    return int64Of(this.next(), error);
  }

  integer(error?: ReplyError): number {
    return integerOf(this.next(), error);
  }

  integerIn(min: Int64, max: Int64 = INT64_MAX, error?: ReplyError): number {
    return integerIn(this.next(), min, max, error);
  }

  double(error?: ReplyError): number {
    return doubleOf(this.next(), error);
  }
}

export function int64Of(word: Slice, error: ReplyError = NOT_AN_INTEGER): Int64 {
  const value = parseInt64(word);
  if (value === undefined) throw error;
  return value;
}

/** A 64-bit integer for use as an index or a count, where rounding beyond 2^53 changes nothing. */
export function integerOf(word: Slice, error?: ReplyError): number {
  return Number(int64Of(word, error));
}

/** `error` replaces both of Redis's stock messages: the one for a non-integer, and the one for the range. */
export function integerIn(word: Slice, min: Int64, max: Int64 = INT64_MAX, error?: ReplyError): number {
  const value = int64Of(word, error);
  if (isLessInt64(value, min) || isLessInt64(max, value)) {
    throw error ?? new ReplyError(`ERR value is out of range, value must between ${min} and ${max}`);
  }
  return Number(value);
}

export function doubleOf(word: Slice, error: ReplyError = NOT_A_FLOAT): number {
  const value = parseDouble(word);
  if (value === undefined) throw error;
  return value;
}
