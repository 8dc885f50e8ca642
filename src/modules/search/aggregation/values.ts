/**
 * What a column of a row holds. Types are loose, since a hash has only strings: a string that spells a number counts as
 * one wherever a number is wanted. `undefined` is a field that the document lacks, which differs from null.
 */
import type { Reply } from '../../../protocol/reply.ts';
import { formatMagnitude } from '../../../util/numbers/printf.ts';
import { JsonSerializer } from '../../json/serializer.ts';
import { isArray, isContainer, isNumber, isObject, type Json, toDouble } from '../../json/tree.ts';
import { numberIn } from '../arguments.ts';
import { compareStrings } from '../text/patterns.ts';

/** A string is a byte string. Only FORMAT EXPAND makes a Map. */
export type Value = null | number | string | Selection | readonly Value[] | ReadonlyMap<string, Value>;

/** Scratch space, which holds nothing between calls. */
const SERIALIZER = new JsonSerializer();
const SHOWN_DIGITS = 12;
const LEAST_OF_SHOWN_DIGITS = 1e11;

/** All the matches of a JSONPath, which dialect 3 returns. Sorting and expressions see only the first. */
export class Selection {
  constructor(readonly matches: readonly Json[]) {}

  get isScalar(): boolean {
    return this.matches.length === 1 && !isContainer(this.matches[0]);
  }

  get first(): Value {
    const [match] = this.matches;
    if (!isArray(match)) return fromJson(match);
    return match.length > 0 ? fromJson(match.at(0)) : null;
  }

  toString(): string {
    return SERIALIZER.serializeAll([...this.matches]).toString();
  }
}

/** An array or an object becomes its JSON text. */
export function fromJson(json: Json): Value {
  if (isContainer(json)) return SERIALIZER.serialize(json).toString();
  if (typeof json === 'boolean') return Number(json);
  return isNumber(json) ? toDouble(json) : json;
}

export function expanded(json: Json): Value {
  if (isArray(json)) return Array.from({ length: json.length }, (_, i) => expanded(json.at(i)));
  if (isObject(json)) return new Map(json.names.map((name, i) => [name, expanded(json.at(i))]));
  return typeof json === 'boolean' ? String(json) : fromJson(json);
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function scalarOf<V extends Value | undefined>(value: V): V | Value {
  return typeof value === 'object' && value instanceof Selection ? value.first : value;
}

export function toNumber(value: Value | undefined): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? numberIn(value) : undefined;
}

export function stringOf(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'number') return '';
  if (Number.isSafeInteger(value)) return String(value);
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? String(BigInt(value)) : shortDecimal(value);
}

/** As C's `printf` does. */
export function formatNumber(value: number, style: 'f' | 'g', precision: number): string {
  return (value < 0 ? '-' : '') + formatMagnitude(Math.abs(value), style, precision, false);
}

/** `%.12g`. Scaling to twelve whole digits rounds far sooner, and alike unless what is cut off is close to a half. */
function shortDecimal(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 0.0001 && magnitude < LEAST_OF_SHOWN_DIGITS) {
    let scale = 10;
    while (magnitude * scale < LEAST_OF_SHOWN_DIGITS) scale *= 10;
    const digits = Math.round(value * scale);
    if (Math.abs(value * scale - digits) < 0.499) return String(digits / scale);
  }
  return formatNumber(value, 'g', SHOWN_DIGITS);
}

export function isTruthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  return (typeof value === 'string' || isList(value)) && value.length > 0;
}

/** Null comes first. A number and a string that spells none are compared as text. */
export function compare(a: Value, b: Value): number {
  if (typeof a === 'number' && typeof b === 'number') return a < b ? -1 : Number(a > b);
  if (a === null || b === null) return Number(a !== null) - Number(b !== null);
  if (isList(a) && isList(b)) return a.length > 0 && b.length > 0 ? compare(a[0], b[0]) : a.length - b.length;
  if (typeof a === 'number' || typeof b === 'number') {
    const [x, y] = [toNumber(a), toNumber(b)];
    if (x !== undefined && y !== undefined) return compare(x, y);
  }
  return compareStrings(stringOf(a), stringOf(b));
}

/** Numbers go as strings, unless `isTyped`. */
export function writeValue(reply: Reply, value: Value, isTyped: boolean): void {
  if (value === null) {
    reply.null();
  } else if (typeof value === 'number' && isTyped) {
    if (Number.isSafeInteger(value)) reply.integer(value);
    else reply.double(value);
  } else if (typeof value !== 'object') {
    reply.bulk(stringOf(value));
  } else if (isList(value)) {
    reply.array(value.length);
    for (const item of value) writeValue(reply, item, isTyped);
  } else if (value instanceof Selection) {
    reply.bulk(String(value));
  } else {
    reply.map(value.size);
    for (const [name, item] of value) {
      reply.bulk(name);
      writeValue(reply, item, isTyped);
    }
  }
}

export function bytesOf(value: Value): number {
  if (typeof value === 'string') return 32 + value.length;
  const items = value instanceof Map ? [...value].flat() : isList(value) ? value : [];
  return items.reduce((sum: number, item: Value) => sum + bytesOf(item), 32);
}
