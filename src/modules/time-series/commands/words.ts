/**
 * RedisTimeSeries does not read its options in order. It looks for each keyword among all the words of the request,
 * and passes over what it does not know. Clients rely on the freedom that gives, so the same is done here.
 */
import type { Slice } from '../../../util/bytes/slice.ts';
import { parseDouble } from '../../../util/numbers/double.ts';
import { type Int64, parseInt64 } from '../../../util/numbers/int64.ts';
import { type ReplyError, wrongArity } from '../../../util/reply-error.ts';
import type { Timestamp } from '../timestamp.ts';
import { failure } from './access.ts';

export type Words = readonly Slice[];

export const ABSENT = -1;

export function find(argv: Words, keyword: string, from = 1): number {
  for (let i = from; i < argv.length; i++) if (argv[i].is(keyword)) return i;
  return ABSENT;
}

export function has(argv: Words, keyword: string): boolean {
  return find(argv, keyword) !== ABSENT;
}

export function fail(text: string): never {
  throw failure(text);
}

export function arityError(argv: Words): ReplyError {
  return wrongArity(argv[0].toString().toLowerCase());
}

/** The word, whose absence is an error of arity. */
export function required(argv: Words, index: number): Slice {
  if (index >= argv.length) throw arityError(argv);
  return argv[index];
}

export function integerAt(argv: Words, index: number): Int64 | undefined {
  return index < argv.length ? parseInt64(argv[index]) : undefined;
}

export function doubleAt(argv: Words, index: number): number | undefined {
  return index < argv.length ? parseDouble(argv[index]) : undefined;
}

export function timestampAt(argv: Words, index: number): Timestamp | undefined {
  const timestamp = integerAt(argv, index);
  return timestamp !== undefined && timestamp >= 0 ? timestamp : undefined;
}

export function choiceOf<T extends string>(word: Slice, choices: readonly T[]): T | undefined {
  return choices.find((choice) => word.is(choice.toUpperCase()));
}
