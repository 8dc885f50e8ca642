/** RedisJSON's errors, many of which have no code in front. */
import { ReplyError } from '../../../util/reply-error.ts';

export const NOT_JSON = new ReplyError('Existing key has wrong Redis type');
export const NOT_UTF8 = new ReplyError("Couldn't parse as UTF-8 string");
export const BAD_INTEGER = new ReplyError("Couldn't parse as integer");
export const NO_KEY = new ReplyError("ERR could not perform this operation on a key that doesn't exist");
export const NO_PATH = new ReplyError('ERR Path does not exist');
export const NO_ARRAY = noPathOr('not an array');
export const NO_OBJECT = noPathOr('not an object');
export const PACKED_ITEM = new ReplyError('ERR bad object type');
export const TOO_DEEP = new ReplyError('ERR recursion limit exceeded');

export function noPathOr(fault: string): ReplyError {
  return new ReplyError(`${NO_PATH.text} or ${fault}`);
}

export function expectedType(type: string): ReplyError {
  return new ReplyError(`WRONGTYPE wrong type of path value - expected ${type}`);
}
