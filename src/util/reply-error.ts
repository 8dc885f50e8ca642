/**
 * An error reply, thrown from wherever a command finds the fault. The text is a byte string that starts with its
 * code, as in `ERR syntax error`. It is an answer, not a bug, so it is no `Error` and pays for no stack trace.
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
