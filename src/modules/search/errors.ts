/** Since Redis 8.6 most errors of the query engine begin with a code of its own, in the place of `ERR`. */
import type { Call } from '../../engine/call.ts';
import { ReplyError } from '../../util/reply-error.ts';

export type ErrorCode =
  | ('SYNTAX' | 'PARSE_ARGS' | 'ADD_ARGS' | 'ARG_UNRECOGNIZED' | 'QUERY_BAD' | 'EXPR' | 'LIMIT_OVER' | 'TIMEOUT')
  | ('INDEX_NOT_FOUND' | 'INDEX_EXISTS' | 'PROP_NOT_FOUND' | 'VALUE_NOT_FOUND' | 'REDUCER_NOT_FOUND')
  | ('PARAM_NOT_FOUND' | 'OPTION_INVALID' | 'PATH_BAD' | 'ATTR_BAD' | 'FIELD_DUP' | 'NUMERIC_VALUE_INVALID');

export function searchError(code: ErrorCode, text: string): ReplyError {
  return new ReplyError(`SEARCH_${code} ${text}`);
}

/** Every command answers this for a name that is no index. Older versions of Redis worded it by the command. */
export function missingIndex(_call: Call, name: string): ReplyError {
  return searchError('INDEX_NOT_FOUND', `Index not found: ${name}`);
}

export function badArguments(text: string): ReplyError {
  return searchError('PARSE_ARGS', text);
}

export function badQuery(text: string): ReplyError {
  return searchError('QUERY_BAD', text);
}

export function notSupported(what: string): ReplyError {
  return new ReplyError(`ERR ${what} is not supported by resplica`);
}
