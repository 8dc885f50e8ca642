/** Reading the operand of an option. `name` is the option, for the error. */
import { Args } from '../../engine/args.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { parseDouble } from '../../util/numbers/double.ts';
import type { ReplyError } from '../../util/reply-error.ts';
import { badArguments, searchError } from './errors.ts';

export const MISSING = 'Expected an argument, but none provided';
export const UNKNOWN = 'Unknown argument';
const WRONG_KIND = 'Could not convert argument to expected type';
const OUT_OF_BOUNDS = 'Value is outside acceptable bounds';

export function badOperand(name: string, reason: string): ReplyError {
  return badArguments(`Bad arguments for ${name}: ${reason}`);
}

export function readWord(args: Args, name: string): string {
  if (args.isDone) throw badOperand(name, MISSING);
  return args.next().toString();
}

export function readNumber(args: Args, name: string, min = -Infinity): number {
  if (args.isDone) throw badOperand(name, MISSING);
  const value = parseDouble(args.next());
  if (value === undefined) throw badOperand(name, WRONG_KIND);
  if (value < min) throw badOperand(name, OUT_OF_BOUNDS);
  return value;
}

export function readInteger(args: Args, name: string, min = 0, max = Number.MAX_SAFE_INTEGER): number {
  const value = readNumber(args, name, min);
  if (!Number.isInteger(value)) throw badOperand(name, WRONG_KIND);
  if (value > max) throw badOperand(name, OUT_OF_BOUNDS);
  return value;
}

export function readChoice<const K extends string>(args: Args, name: string, choices: readonly K[]): K {
  const choice = args.oneOf(choices);
  if (choice === undefined) throw badOperand(name, args.isDone ? MISSING : UNKNOWN);
  return choice;
}

/** A count, and that many words. */
export function readList(args: Args, name: string): Args {
  const count = readInteger(args, name);
  if (count > args.remaining) throw badOperand(name, MISSING);
  return new Args(args.take(count), 0);
}

export function readWords(args: Args, name: string): string[] {
  return readList(args, name).argv.map(String);
}

/** The next word, if it is a whole number that is not negative. */
export function nextCount(args: Args): number | undefined {
  const value = args.isDone ? undefined : parseDouble(args.next());
  return value !== undefined && Number.isInteger(value) && value >= 0 ? value : undefined;
}

export function unknownArgument(args: Args, owner: string, firstPosition = 0): ReplyError {
  const position = args.position - firstPosition;
  return searchError('ARG_UNRECOGNIZED', `Unknown argument \`${args.next()}\` at position ${position} for ${owner}`);
}

export function numberIn(text: string): number | undefined {
  return parseDouble(Slice.from(text));
}
