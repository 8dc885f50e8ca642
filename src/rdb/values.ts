/** Which code reads and writes each type of value: Redis's `rdbSaveObject` and `rdbLoadObject`. */

import type { Store } from '../store/store.ts';
import { build, type Value, type ValueView } from '../store/value.ts';
import type { CoreType } from '../store/value-types.ts';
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
import { isModuleTypeName, ModuleReader, ModuleWriter } from './module-format.ts';
import { type ModuleType, type ModuleValue, moduleTypeOf } from './module-value.ts';
import { ziplistElements, zipmapElements } from './old-encodings.ts';
import { lendPayload, owned } from './payload.ts';
import type { RdbReader } from './reader.ts';
import * as sets from './set.ts';
import { writeLongString } from './sliced-writer.ts';
import * as sortedSets from './sorted-set.ts';
import { readStream, streamType, writeStream } from './stream.ts';
import type { RdbWriter } from './writer.ts';

interface Saver<T> {
  rdbType(value: T): number;
  write(writer: RdbWriter, value: T, rdbType: number): void;
}

const CORE_SAVERS: { readonly [Type in CoreType as Type['typeName']]: Saver<InstanceType<Type>> } = {
  list: { rdbType: lists.listType, write: lists.writeList },
  set: { rdbType: sets.setType, write: sets.writeSet },
  zset: { rdbType: sortedSets.sortedSetType, write: sortedSets.writeSortedSet },
  hash: { rdbType: hashes.hashType, write: hashes.writeHash },
  stream: { rdbType: streamType, write: writeStream },
};

const MODULE_SAVER: Saver<ModuleValue> = {
  rdbType(value) {
    const { rdb } = moduleTypeOf(value);
    return 'rdbType' in rdb ? rdb.rdbType : RdbType.module;
  },
  write(writer, value) {
    const { rdb, typeName } = moduleTypeOf(value);
    if ('rdbType' in rdb) rdb.save(writer, value);
    else ModuleWriter.frame(writer, typeName, rdb.version, (fields) => rdb.save(fields, value));
  },
};

/** A saver gets the whole value behind the read-only view, since it must freeze and copy its internals. */
function saverOf({ type }: ValueView): Saver<ValueView> {
  return (CORE_SAVERS[type as CoreType['typeName']] ?? MODULE_SAVER) as Saver<ValueView>;
}

/** The type byte that the value is written under: the oldest that loses nothing. */
export function rdbTypeOf(value: Slice | ValueView): number {
  return value instanceof Slice ? RdbType.string : saverOf(value).rdbType(value);
}

/** The version to declare for data that includes this type. */
export function versionFor(type: number): number {
  if (type <= RdbType.stream3) return COMMON_VERSION;
  return type <= RdbType.expiringHashListpack ? FIELD_DEADLINES_VERSION : LATEST_VERSION;
}

/** Given a `SlicedWriter`, each type leaves the bulk of the value for later. */
export function writeValue(writer: RdbWriter, value: Slice | ValueView, type: number): void {
  if (value instanceof Slice) writeLongString(writer, value);
  else saverOf(value).write(writer, value, type);
}

/** Reads a value, or just the head of one that comes in parts. A string is borrowed from the reader. */
export function beginValue(reader: RdbReader, type: number, version: number, store: Store): Slice | Value | Assembly {
  switch (type) {
    case RdbType.string:
      return reader.string();
    case RdbType.list:
    case RdbType.listOfZiplists:
    case RdbType.listOfListpacks:
    case RdbType.listZiplist:
      return lists.beginList(reader, type, store);
    case RdbType.set:
      return sets.beginSet(reader, store);
    case RdbType.setIntset:
      return sets.setOfIntset(reader.string(), store);
    case RdbType.setListpack:
      return sets.setOfListpack(reader.string(), store);
    case RdbType.sortedSet:
      return sortedSets.beginSortedSet(reader, store, 'binary');
    case RdbType.sortedSetWithTextScores:
      return sortedSets.beginSortedSet(reader, store, 'text');
    case RdbType.sortedSetZiplist:
      return sortedSets.sortedSetOfListpack(pack(ziplistElements(reader.string())), store);
    case RdbType.sortedSetListpack:
      return sortedSets.sortedSetOfListpack(checkedListpack(reader.string()), store);
    case RdbType.hash:
      return hashes.beginHash(reader, store);
    case RdbType.hashZipmap:
      return hashes.hashOfListpack(pack(zipmapElements(reader.string())).bytes, store);
    case RdbType.hashZiplist:
      return hashes.hashOfListpack(pack(ziplistElements(reader.string())).bytes, store);
    case RdbType.hashListpack:
      return hashes.hashOfListpack(reader.string(), store);
    case RdbType.preReleaseExpiringHash:
      if (version === VALKEY_VERSION) return hashes.beginValkeyHash(reader, store);
      return hashes.beginExpiringHash(reader, store, 1);
    case RdbType.expiringHash:
      return hashes.beginExpiringHash(reader, store, reader.int64());
    case RdbType.preReleaseExpiringHashListpack:
    case RdbType.expiringHashListpack:
      if (type === RdbType.expiringHashListpack) reader.int64();
      return hashes.hashOfExpiringListpack(reader.string(), store);
    case RdbType.stream1:
    case RdbType.stream2:
    case RdbType.stream3:
    case RdbType.stream4:
    case RdbType.stream5:
      return readStream(reader, type, store);
    case RdbType.module:
      return readModuleValue(reader, store);
    default:
      return beginNativeValue(reader, type, store);
  }
}

function readModuleValue(reader: RdbReader, store: Store): Value {
  const fields = new ModuleReader(reader);
  const rdb = rdbFormOf(store, fields.name);
  if (rdb === undefined || 'rdbType' in rdb) {
    throw new RdbError(`a value of the module type ${fields.name}, which resplica does not have`);
  }
  fields.requireVersion(rdb.oldestVersion ?? rdb.version, rdb.version);
  return build(rdb.load(fields, store), () => fields.end());
}

/** A type with a nine-letter name is in the tagged form, so its module need not be loaded to ask. */
function beginNativeValue(reader: RdbReader, type: number, store: Store): Value | Assembly {
  for (const name of store.moduleTypes.keys()) {
    const rdb = isModuleTypeName(name) ? undefined : rdbFormOf(store, name);
    if (rdb !== undefined && 'rdbType' in rdb && rdb.rdbType === type) return rdb.load(reader, store);
  }
  throw new RdbError(`a value is of RDB type ${type}, which resplica does not have`);
}

function rdbFormOf({ moduleTypes }: Store, typeName: string): ModuleType['rdb'] | undefined {
  return (moduleTypes.get(typeName)?.() as ModuleType | undefined)?.rdb;
}

/** The payload of DUMP. */
export function dumpValue(value: Slice | ValueView, compresses: boolean, isLoneValue = true): Buffer {
  return owned(lendDump(value, compresses, isLoneValue));
}

/** The same bytes, borrowed until the next payload is made or opened. */
export function lendDump(value: Slice | ValueView, compresses: boolean, isLoneValue = true): Slice {
  const type = rdbTypeOf(value);
  return lendPayload(versionFor(type), compresses, (writer) => {
    writer.isLoneValue = isLoneValue;
    writer.byte(type);
    writeValue(writer, value, type);
  });
}

/** Reads the value of an opened DUMP payload. */
export function restoreValue(reader: RdbReader, version: number, store: Store): Slice | Value {
  const begun = beginValue(reader, reader.byte(), version, store);
  return begun instanceof Assembly ? build(begun.value, () => begun.complete(reader)) : begun;
}
