/**
 * A document's plain form is what `JSON.parse` would make of it, but with a bigint for an integer beyond 2^53.
 * A whole float such as 1.0 is a plain number there, and so comes back as an integer. An object may be given as a Map.
 */
import { asPairs, checkPlain, type Plain } from '../../store/plain.ts';
import { toByteString, toText } from '../../util/bytes/slice.ts';
import { ArrayNode, floatOf, integerOf, isArray, isObject, type Json, MAX_DEPTH, ObjectNode } from './tree.ts';

export function jsonToPlain(json: Json): Plain {
  if (typeof json === 'string') return toText(json);
  if (json === null || typeof json !== 'object') return json;
  if (isArray(json)) return Array.from({ length: json.length }, (_, i) => jsonToPlain(json.at(i)));
  if (!isObject(json)) return json.value;
  return Object.fromEntries(json.names.map((name, i) => [toText(name), jsonToPlain(json.at(i))]));
}

export function jsonFromPlain(plain: unknown, depth = 1): Json {
  if (plain === null || typeof plain === 'boolean') return plain;
  if (typeof plain === 'string') return toByteString(plain);
  if (typeof plain === 'number') {
    checkPlain(Number.isFinite(plain), 'a JSON number', 'finite');
    return Object.is(plain, -0) ? floatOf(plain) : plain;
  }
  if (typeof plain === 'bigint') {
    checkPlain(plain >= -(2n ** 63n) && plain < 2n ** 64n, 'a JSON integer', 'within 64 bits');
    return integerOf(plain);
  }
  checkPlain(depth < MAX_DEPTH, 'a JSON document', `less than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(plain)) return ArrayNode.of(Array.from(plain, (item) => jsonFromPlain(item, depth + 1)));
  // As in JSON.stringify, a member that is undefined is left out.
  const members = asPairs(plain, 'a JSON value that is no scalar or array').filter(([, value]) => value !== undefined);
  return ObjectNode.of(
    members.map(([name]) => toByteString(String(name))),
    members.map(([, value]) => jsonFromPlain(value, depth + 1)),
  );
}
