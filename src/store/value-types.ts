/** The value types of a server by their TYPE names, and the conversion of any value to and from its plain form. */
import { Slice } from '../util/bytes/slice.ts';
import { asBytes, type Plain, plainBytes } from './plain.ts';
import type { Store } from './store.ts';
import type { Value, ValueType, ValueView } from './value.ts';
import { Hash } from './values/hash.ts';
import { List } from './values/list.ts';
import { SetValue } from './values/set.ts';
import { SortedSet } from './values/sorted-set.ts';
import { Stream } from './values/stream.ts';

const CORE_TYPES = [List, SetValue, SortedSet, Hash, Stream] as const satisfies readonly ValueType[];

export type CoreType = (typeof CORE_TYPES)[number];

export function toPlain(value: Slice | ValueView): Plain {
  return value instanceof Slice ? plainBytes(value) : value.toPlain();
}

/** A value for `Database.put`. Throws a TypeError if the server has no such type, or `plain` does not fit it. */
export function fromPlain(store: Store, typeName: string, plain: unknown): Slice | Value {
  if (typeName === 'string') return asBytes(plain, 'a string');
  const type = CORE_TYPES.find((each) => each.typeName === typeName) ?? store.moduleTypes.get(typeName)?.();
  if (type === undefined) throw new TypeError(`this server has no value type '${typeName}'`);
  return type.fromPlain(store, plain);
}
