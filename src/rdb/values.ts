/** Which code reads and writes each type of value. */

import type { BloomFilter } from '../modules/bloom/bloom-filter.ts';
import { readModuleValue, writeBloom } from '../modules/bloom/rdb.ts';
import type { Resources, Value } from '../store/value.ts';
import { Hash } from '../store/values/hash.ts';
import { List } from '../store/values/list.ts';
import { SetValue } from '../store/values/set.ts';
import { SortedSet } from '../store/values/sorted-set.ts';
import { Stream } from '../store/values/stream.ts';
import { Slice } from '../util/bytes/slice.ts';
import { Assembly } from './assembly.ts';
import {
  COMMON_VERSION,
  FIELD_DEADLINES_VERSION,
  LATEST_VERSION,
  RdbError,
  RdbType,
  VALKEY_VERSION,
} from './format.ts';
import * as hashes from './hash.ts';
import * as lists from './list.ts';
import { checkedListpack, pack } from './listpacks.ts';
import { ziplistElements, zipmapElements } from './old-encodings.ts';
import { sealPayload } from './payload.ts';
import type { RdbReader } from './reader.ts';
import * as sets from './set.ts';
import { writeLongString } from './sliced-writer.ts';
import * as sortedSets from './sorted-set.ts';
import { readStream, streamType, writeStream } from './stream.ts';
import type { RdbWriter } from './writer.ts';

/** The type byte that the value is written under: the oldest that loses nothing. */
export function rdbTypeOf(value: Slice | Value): number {
  if (value instanceof Slice) return RdbType.string;
  if (value instanceof Hash) return hashes.hashType(value);
  if (value instanceof List) return lists.listType(value);
  if (value instanceof SetValue) return sets.setType(value);
  if (value instanceof SortedSet) return sortedSets.sortedSetType(value);
  return value instanceof Stream ? streamType(value) : RdbType.module;
}

/** The version to declare for data that includes this type. */
export function versionFor(type: number): number {
  if (type <= RdbType.stream3) return COMMON_VERSION;
  return type <= RdbType.expiringHashListpack ? FIELD_DEADLINES_VERSION : LATEST_VERSION;
}

/** Given a `SlicedWriter`, each type leaves the bulk of the value for later. */
export function writeValue(writer: RdbWriter, value: Slice | Value, type: number): void {
  if (value instanceof Slice) writeLongString(writer, value);
  else if (value instanceof Hash) hashes.writeHash(writer, value, type);
  else if (value instanceof List) lists.writeList(writer, value, type);
  else if (value instanceof SetValue) sets.writeSet(writer, value, type);
  else if (value instanceof SortedSet) sortedSets.writeSortedSet(writer, value, type);
  else if (value instanceof Stream) writeStream(writer, value, type);
  else writeBloom(writer, value as BloomFilter);
}

/** Reads a value, or just the head of one that comes in parts. A string is borrowed from the reader. */
export function beginValue(
  reader: RdbReader,
  type: number,
  version: number,
  resources: Resources,
): Slice | Value | Assembly {
  switch (type) {
    case RdbType.string:
      return reader.string();
    case RdbType.list:
    case RdbType.listOfZiplists:
    case RdbType.listOfListpacks:
    case RdbType.listZiplist:
      return lists.beginList(reader, type, resources);
    case RdbType.set:
      return sets.beginSet(reader, resources);
    case RdbType.setIntset:
      return sets.setOfIntset(reader.string(), resources);
    case RdbType.setListpack:
      return sets.setOfListpack(reader.string(), resources);
    case RdbType.sortedSet:
      return sortedSets.beginSortedSet(reader, resources, 'binary');
    case RdbType.sortedSetWithTextScores:
      return sortedSets.beginSortedSet(reader, resources, 'text');
    case RdbType.sortedSetZiplist:
      return sortedSets.sortedSetOfListpack(pack(ziplistElements(reader.string())), resources);
    case RdbType.sortedSetListpack:
      return sortedSets.sortedSetOfListpack(checkedListpack(reader.string()), resources);
    case RdbType.hash:
      return hashes.beginHash(reader, resources);
    case RdbType.hashZipmap:
      return hashes.hashOfListpack(pack(zipmapElements(reader.string())).bytes, resources);
    case RdbType.hashZiplist:
      return hashes.hashOfListpack(pack(ziplistElements(reader.string())).bytes, resources);
    case RdbType.hashListpack:
      return hashes.hashOfListpack(reader.string(), resources);
    case RdbType.preReleaseExpiringHash:
      if (version === VALKEY_VERSION) return hashes.beginValkeyHash(reader, resources);
      return hashes.beginExpiringHash(reader, resources, 1);
    case RdbType.expiringHash:
      return hashes.beginExpiringHash(reader, resources, reader.int64());
    case RdbType.preReleaseExpiringHashListpack:
    case RdbType.expiringHashListpack:
      if (type === RdbType.expiringHashListpack) reader.int64();
      return hashes.hashOfExpiringListpack(reader.string(), resources);
    case RdbType.stream1:
    case RdbType.stream2:
    case RdbType.stream3:
    case RdbType.stream4:
    case RdbType.stream5:
      return readStream(reader, type, resources);
    case RdbType.module:
      return readModuleValue(reader, resources);
    default:
      throw new RdbError(`a value is of RDB type ${type}, which resplica does not have`);
  }
}

/** The payload of DUMP. */
export function dumpValue(value: Slice | Value, compresses: boolean): Buffer {
  const type = rdbTypeOf(value);
  return sealPayload(versionFor(type), compresses, (writer) => {
    writer.byte(type);
    writeValue(writer, value, type);
  });
}

/** Reads the value of an opened DUMP payload. */
export function restoreValue(reader: RdbReader, version: number, resources: Resources): Slice | Value {
  const begun = beginValue(reader, reader.byte(), version, resources);
  if (!(begun instanceof Assembly)) return begun;
  try {
    return begun.complete(reader);
  } catch (error) {
    begun.value.dispose();
    throw error;
  }
}
