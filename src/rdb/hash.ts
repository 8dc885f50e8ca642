/** Hashes in an RDB file. Redis and Valkey each found their own way to store the deadlines of fields. */

import type { Resources } from '../store/value.ts';
import { type FieldVisitor, Hash, MAX_FIELD_DEADLINE, NEVER } from '../store/values/hash.ts';
import type { Element } from '../structures/listpack-format.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { Assembly, plausible } from './assembly.ts';
import { check, RdbType } from './format.ts';
import { checkedEntries, isPortable, listpackElements } from './listpacks.ts';
import type { RdbReader } from './reader.ts';
import { writeMembers } from './sliced-writer.ts';
import type { RdbWriter } from './writer.ts';

const REPEATED = 'a hash has the same field twice';
const BAD_DEADLINE = 'a hash field has an impossible deadline';
const VALKEY_NEVER = -1;

type AddField = (field: Slice, value: Slice, deadline: number) => void;

export function hashType(hash: Hash): number {
  const bytes = hash.serialized();
  const isPacked = bytes !== undefined && isPortable(bytes);
  if (hash.nextFieldDeadline !== NEVER) return isPacked ? RdbType.expiringHashListpack : RdbType.expiringHash;
  return isPacked && hash.encoding === 'listpack' ? RdbType.hashListpack : RdbType.hash;
}

export function writeHash(writer: RdbWriter, hash: Hash, type: number): void {
  const earliest = hash.nextFieldDeadline;
  if (earliest !== NEVER) writer.int64(earliest);
  if (type === RdbType.hashListpack || type === RdbType.expiringHashListpack) {
    writer.string(hash.serialized() as Slice);
    return;
  }
  writer.length(hash.size);
  writeMembers<FieldVisitor>(writer, hash, (output) => (field, value, deadline) => {
    if (earliest !== NEVER) output.length(deadline === NEVER ? 0 : deadline - earliest + 1);
    output.string(field);
    output.string(value);
  });
}

export function beginHash(reader: RdbReader, resources: Resources): Assembly {
  return assemble(reader, resources, (input, add) => add(input.string(), input.string(), NEVER));
}

/** Each field starts with its deadline, counted from 1 at `earliest`. Zero is none. */
export function beginExpiringHash(reader: RdbReader, resources: Resources, earliest: Int64): Assembly {
  return assemble(reader, resources, (input, add) => {
    const offset = input.length();
    add(input.string(), input.string(), offset === 0 ? NEVER : checkedDeadline(Number(earliest) + offset - 1));
  });
}

/** Valkey puts the deadline after the value, and allows later ones than Redis does. */
export function beginValkeyHash(reader: RdbReader, resources: Resources): Assembly {
  return assemble(reader, resources, (input, add) => {
    const [field, value, deadline] = [input.string(), input.string(), Number(input.int64())];
    add(field, value, deadline === VALKEY_NEVER ? NEVER : checkedDeadline(Math.min(deadline, MAX_FIELD_DEADLINE)));
  });
}

export function hashOfListpack(source: Slice, resources: Resources): Hash {
  const { bytes, count } = checkedEntries(source, 2, REPEATED);
  return Hash.fromListpack(resources, bytes, count, 'listpack');
}

export function hashOfExpiringListpack(source: Slice, resources: Resources): Hash {
  const { bytes, count } = checkedEntries(source, 3, REPEATED);
  const elements = listpackElements(source);
  for (let i = 2, previous = 0; i < elements.length; i += 3) {
    const deadline = elements[i] === 0 ? NEVER : checkedDeadline(elements[i]);
    check(deadline >= previous, 'the fields of a hash are not in the order of their deadlines');
    previous = deadline;
  }
  return Hash.fromListpack(resources, bytes, count, 'listpackex');
}

function assemble(
  reader: RdbReader,
  resources: Resources,
  readField: (input: RdbReader, add: AddField) => void,
): Assembly {
  const count = reader.length();
  const hash = new Hash(resources);
  hash.reserve(plausible(count, reader));
  const add: AddField = (field, value, deadline) => {
    check(hash.setKeepingDeadline(field, value), REPEATED);
    if (deadline !== NEVER) hash.setDeadline(field, deadline);
  };
  return new Assembly(hash, count, (input) => readField(input, add));
}

function checkedDeadline(deadline: Element): number {
  check(typeof deadline === 'number' && deadline > 0 && deadline <= MAX_FIELD_DEADLINE, BAD_DEADLINE);
  return deadline;
}
