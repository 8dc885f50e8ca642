/** The forms in which values are sent: JSON text, or RESP's own types. */
import type { Reply } from '../../../protocol/reply.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import type { JsonPath } from '../path/syntax.ts';
import type { JsonSerializer, Layout } from '../serializer.ts';
import { isArray, isInt64, isNumber, isObject, type Json, type JsonNumber, toDouble } from '../tree.ts';
import { utf8 } from './context.ts';

export const FORMAT_ON_RESP2 = new ReplyError('ERR FORMAT argument is not supported on RESP2');

/** EXPAND sends a value in RESP3's types, and EXPAND1 only a number, a boolean or null. The others send text. */
const FORMATS = ['STRING', 'STRINGS', 'EXPAND1', 'EXPAND'] as const;
export type Format = (typeof FORMATS)[number];

/** JSON.GET and JSON.ARRPOP each take only one of the two names for text. */
export function formatOf(word: Slice, refused: Format): Format {
  const name = utf8(word).toString();
  const format = FORMATS.find((each) => each === name && each !== refused);
  if (format === undefined) throw new ReplyError('ERR wrong reply format');
  return format;
}

export function replyNumber(reply: Reply, number: JsonNumber): void {
  if (isInt64(number)) reply.integer(number);
  else reply.double(toDouble(number));
}

export function replyExpanded(
  reply: Reply,
  json: Json,
  format: Format,
  serializer: JsonSerializer,
  layout?: Layout,
): void {
  if (json === null) reply.null();
  else if (typeof json === 'boolean') reply.boolean(json);
  else if (isNumber(json)) replyNumber(reply, json);
  else if (format === 'EXPAND1') reply.bulk(serializer.serialize(json, layout));
  else if (typeof json === 'string') reply.bulk(json);
  else {
    if (isArray(json)) reply.array(json.length);
    else reply.map(json.length);
    for (let i = 0; i < json.length; i++) {
      if (isObject(json)) reply.bulk(json.names[i]);
      replyExpanded(reply, json.at(i), format, serializer);
    }
  }
}

/** JSON.RESP's form, which needs only RESP2: a container is an array that starts with its opening bracket. */
export function replyBracketed(reply: Reply, json: Json): void {
  if (json === null) reply.null();
  else if (typeof json === 'boolean') reply.status(String(json));
  else if (typeof json === 'string') reply.bulk(json);
  else if (isNumber(json)) replyNumber(reply, json);
  else {
    reply.array(1 + json.length * (isObject(json) ? 2 : 1));
    reply.status(isObject(json) ? '{' : '[');
    for (let i = 0; i < json.length; i++) {
      if (isObject(json)) reply.bulk(json.names[i]);
      replyBracketed(reply, json.at(i));
    }
  }
}

/** A result for each match, with null for those of the wrong type. */
export function replyEach<T>(reply: Reply, results: readonly (T | undefined)[], write: (result: T) => void): void {
  reply.array(results.length);
  for (const result of results) {
    if (result === undefined) reply.null();
    else write(result);
  }
}

/** The outcome of an edit. A legacy path gets only the last result, and `missing` if there is none. */
export function replyEdited<T>(
  reply: Reply,
  path: JsonPath,
  results: readonly (T | undefined)[],
  missing: ReplyError,
  write: (result: T) => void,
): void {
  if (!path.isLegacy) {
    replyEach(reply, results, write);
    return;
  }
  const last = results.findLast((result) => result !== undefined);
  if (last === undefined) throw missing;
  write(last as T);
}
