import type { Slice } from './bytes/slice.ts';

/**
 * An error reply, thrown from wherever a command finds the fault. The text is a byte string that starts with its
 * code, as in `ERR syntax error`. It does not extend `Error`, which would capture a stack trace each time.
 */
export class ReplyError {
  constructor(readonly text: string) {}
}

export const SYNTAX = new ReplyError('ERR syntax error');
export const WRONG_TYPE = new ReplyError('WRONGTYPE Operation against a key holding the wrong kind of value');
export const NOT_AN_INTEGER = new ReplyError('ERR value is not an integer or out of range');
export const NOT_A_FLOAT = new ReplyError('ERR value is not a valid float');
export const NOT_POSITIVE = new ReplyError('ERR value is out of range, must be positive');
export const NO_SUCH_KEY = new ReplyError('ERR no such key');

export function wrongArity(commandName: string): ReplyError {
  return new ReplyError(`ERR wrong number of arguments for '${commandName}' command`);
}

/** For a subcommand whose arity admits more words than it takes. */
export function badSubcommand(argv: readonly Slice[]): ReplyError {
  const container = argv[0].toString().toUpperCase();
  return new ReplyError(
    `ERR unknown subcommand or wrong number of arguments for '${cString(argv[1], 128)}'. Try ${container} HELP.`,
  );
}

/** A word as Redis's error texts quote it, through C's printf: cut at a zero byte, and at a limit if there is one. */
export function cString(word: Slice, limit: number = word.length): string {
  const text = word.sub(0, Math.min(word.length, limit)).toString();
  const zero = text.indexOf('\0');
  return zero < 0 ? text : text.slice(0, zero);
}
