/** Sets in an RDB file. */
import type { Resources } from '../store/value.ts';
import { SetValue } from '../store/values/set.ts';
import type { MemberVisitor } from '../store/values/set-encodings.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { Assembly, plausible } from './assembly.ts';
import { check, RdbType } from './format.ts';
import { checkedEntries, isPortable } from './listpacks.ts';
import type { RdbReader } from './reader.ts';
import { writeMembers } from './sliced-writer.ts';
import type { RdbWriter } from './writer.ts';

const REPEATED = 'a set has the same member twice';
const BAD_INTSET = 'an intset is malformed';
const INTSET_HEADER_BYTES = 8;

export function setType(set: SetValue): number {
  if (set.encoding === 'intset') return RdbType.setIntset;
  const bytes = set.serialized();
  return bytes !== undefined && isPortable(bytes) ? RdbType.setListpack : RdbType.set;
}

export function writeSet(writer: RdbWriter, set: SetValue, type: number): void {
  if (type !== RdbType.set) {
    writer.string(set.serialized() as Slice);
    return;
  }
  writer.length(set.size);
  writeMembers<MemberVisitor>(writer, set, (output) => (member) => output.string(member));
}

export function beginSet(reader: RdbReader, resources: Resources): Assembly {
  const count = reader.length();
  const set = new SetValue(resources);
  if (count > resources.settings['set-max-intset-entries']) set.convert('hashtable', plausible(count, reader));
  return new Assembly(set, count, (input) => check(set.add(input.string()), REPEATED));
}

export function setOfListpack(source: Slice, resources: Resources): SetValue {
  const { bytes, count } = checkedEntries(source, 1, REPEATED);
  return SetValue.fromListpack(resources, bytes, count);
}

export function setOfIntset(bytes: Slice, resources: Resources): SetValue {
  const { buffer, start, end, length } = bytes;
  check(length >= INTSET_HEADER_BYTES, BAD_INTSET);
  const width = buffer.readUInt32LE(start);
  check(
    [2, 4, 8].includes(width) && buffer.readUInt32LE(start + 4) * width === length - INTSET_HEADER_BYTES,
    BAD_INTSET,
  );
  let previous: Int64 = -Infinity;
  for (let at = start + INTSET_HEADER_BYTES; at < end; at += width) {
    const value = width === 8 ? buffer.readBigInt64LE(at) : buffer.readIntLE(at, width);
    check(value > previous, BAD_INTSET);
    previous = value;
  }
  return SetValue.fromIntset(resources, bytes);
}
