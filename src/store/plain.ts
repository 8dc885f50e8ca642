/**
 * The *plain form* of a value: its content as ordinary JavaScript values, for a test to compare or a page to show.
 * Bytes are a string where they are valid UTF-8 and a Buffer otherwise, so the form is both readable and binary-safe.
 *
 * The `as...` functions check what a user wrote, and throw a TypeError that names the part at fault. They avoid
 * `instanceof`, which fails on objects from another realm, such as Jest's sandbox.
 */
import { asSlice, type Element } from '../structures/listpack-format.ts';
import { Slice } from '../util/bytes/slice.ts';

export type PlainBytes = string | Uint8Array;

export type Plain =
  | null
  | boolean
  | number
  | bigint
  | PlainBytes
  | readonly Plain[]
  | ReadonlySet<Plain>
  | ReadonlyMap<Plain, Plain>
  | { readonly [name: string]: Plain };

/** A copy of the bytes. A JavaScript string is taken as a byte string. */
export function plainBytes(element: Element | string): PlainBytes {
  const bytes = (typeof element === 'string' ? Slice.from(element) : asSlice(element)).view();
  const text = bytes.toString();
  return bytes.equals(Buffer.from(text)) ? text : Buffer.from(bytes);
}

/** An object, or a Map if a name is not text. */
export function plainPairs(pairs: readonly (readonly [PlainBytes, Plain])[]): Plain {
  return pairs.every(([name]) => typeof name === 'string') ? Object.fromEntries(pairs) : new Map(pairs);
}

export function checkPlain(condition: boolean, what: string, expected: string): asserts condition {
  if (!condition) throw new TypeError(`${what} must be ${expected}`);
}

/** Text as UTF-8, a number as its digits, or a copy of bytes. */
export function asBytes(plain: unknown, what: string): Slice {
  if (kindOf(plain) === 'Uint8Array') return Slice.of(Buffer.from(plain as Uint8Array));
  checkPlain(['string', 'number', 'bigint'].includes(typeof plain), what, 'a string, a number or a Uint8Array');
  return Slice.of(Buffer.from(String(plain)));
}

export function asNumber(plain: unknown, what: string): number {
  checkPlain(typeof plain === 'number' && !Number.isNaN(plain), what, 'a number');
  return plain;
}

export function asInteger(plain: unknown, what: string, min = 0, max = Number.MAX_SAFE_INTEGER): number {
  const isInRange = typeof plain === 'number' && Number.isInteger(plain) && plain >= min && plain <= max;
  checkPlain(isInRange, what, `a whole number from ${min} to ${max}`);
  return plain;
}

export function asBoolean(plain: unknown, what: string): boolean {
  checkPlain(typeof plain === 'boolean', what, 'true or false');
  return plain;
}

/** The items of an array or a Set. */
export function asItems(plain: unknown, what: string): unknown[] {
  checkPlain(['Array', 'Set'].includes(kindOf(plain)), what, 'an array or a Set');
  return [...(plain as Iterable<unknown>)];
}

/** The entries of an object or a Map. */
export function asPairs(plain: unknown, what: string): [unknown, unknown][] {
  if (kindOf(plain) === 'Map') return [...(plain as Map<unknown, unknown>)];
  checkPlain(isRecord(plain), what, 'an object or a Map');
  return Object.entries(plain);
}

/** An object with no properties but these, any of which may be missing. */
export function asRecord<const Name extends string>(
  plain: unknown,
  what: string,
  names: readonly Name[],
): { readonly [N in Name]?: unknown } {
  const fits = isRecord(plain) && Object.keys(plain).every((name) => names.includes(name as Name));
  checkPlain(fits, what, `an object with no properties but ${names.join(', ')}`);
  return plain;
}

export function isRecord(plain: unknown): plain is object {
  return kindOf(plain) === 'Object';
}

/** `Array`, `Set`, `Object` and so on, whatever realm made the value. */
export function kindOf(plain: unknown): string {
  return Object.prototype.toString.call(plain).slice('[object '.length, -1);
}
