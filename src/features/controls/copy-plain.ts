import { kindOf } from '../../store/plain.ts';

export type Realm = Pick<typeof globalThis, 'Array' | 'Set' | 'Map' | 'Object' | 'Error' | 'TypeError'>;

/**
 * A deep copy made of a realm's own classes, with Buffers for bytes. What comes from another thread, or from outside
 * Jest's sandbox, would otherwise fail `instanceof` and `toEqual` there.
 */
export function copyPlain<T>(value: T, realm: Realm = globalThis): T {
  const copy = (each: unknown): unknown => copyPlain(each, realm);
  const copyPair = ([name, content]: [unknown, unknown]): [string, unknown] => [copy(name) as string, copy(content)];
  switch (kindOf(value)) {
    case 'Uint8Array':
      return Buffer.from(value as Uint8Array) as T;
    case 'Array':
      return realm.Array.from(value as unknown[], copy) as T;
    case 'Set':
      return new realm.Set([...(value as Set<unknown>)].map(copy)) as T;
    case 'Map':
      return new realm.Map([...(value as Map<unknown, unknown>)].map(copyPair)) as T;
    case 'Object':
      return realm.Object.fromEntries(Object.entries(value as object).map(copyPair)) as T;
    case 'Error':
      return copyError(value as Error, realm) as T;
    default:
      return value;
  }
}

/** It keeps the name, and properties such as `code`. */
export function copyError(error: Pick<Error, 'name' | 'message'>, realm: Realm = globalThis): Error {
  const { name, message, ...properties } = error;
  const copy = name === 'TypeError' ? new realm.TypeError(message) : new realm.Error(message);
  return Object.assign(copy, properties, copy.name === name ? {} : { name });
}
