/** Recursion over whole trees: their size, depth, copies and equality. */
import {
  ArrayNode,
  isArray,
  isContainer,
  isInt64,
  isNumber,
  isObject,
  type Json,
  type JsonArray,
  ObjectNode,
  toDouble,
} from './tree.ts';

/** Estimates of what V8 takes, in bytes. A name's is a compromise, since it may be shared or may be in a hash table. */
export const SLOT_BYTES = 8;
const CONTAINER_BYTES = 96;
const STRING_BYTES = 20;
const NAME_BYTES = 24;
const BOXED_NUMBER_BYTES = 24;

/** The memory of a value and of the slot that holds it. */
export function weigh(json: Json): number {
  if (typeof json === 'string') return SLOT_BYTES + STRING_BYTES + json.length;
  if (typeof json === 'number') return Number.isSafeInteger(json) ? SLOT_BYTES : SLOT_BYTES + BOXED_NUMBER_BYTES;
  if (json === null || typeof json === 'boolean') return SLOT_BYTES;
  if (isArray(json)) return SLOT_BYTES + CONTAINER_BYTES + weighItems(json, 0, json.length);
  if (!isObject(json)) return SLOT_BYTES + BOXED_NUMBER_BYTES;
  let bytes = SLOT_BYTES + CONTAINER_BYTES;
  for (let i = 0; i < json.length; i++) bytes += weighMember(json.names[i], json.at(i));
  return bytes;
}

export function weighItems(array: JsonArray, start: number, end: number): number {
  if (array.precision !== undefined) return (end - start) * SLOT_BYTES;
  let bytes = 0;
  for (let i = start; i < end; i++) bytes += weigh(array.at(i));
  return bytes;
}

export function weighMember(name: string, value: Json): number {
  return NAME_BYTES + name.length + weigh(value);
}

/** How many containers nest in it: 0 for a scalar. */
export function depthOf(json: Json): number {
  if (!isContainer(json)) return 0;
  let deepest = 0;
  for (let i = 0; i < json.length; i++) deepest = Math.max(deepest, depthOf(json.at(i)));
  return deepest + 1;
}

export function copyOf(json: Json): Json {
  return json instanceof ObjectNode || json instanceof ArrayNode ? json.copy(copyOf) : json;
}

/** A signed 64-bit integer never equals a float, and the order of members does not count. */
export function areEqual(a: Json, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isNumber(a)) {
    return isNumber(b) && !isInt64(a) && !isInt64(b) && toDouble(a) === toDouble(b);
  }
  if (isObject(a)) {
    return isObject(b) && a.length === b.length && a.names.every((name, i) => areEqual(a.at(i), b.get(name)));
  }
  if (!isArray(a) || !isArray(b) || a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!areEqual(a.at(i), b.at(i))) return false;
  return true;
}
