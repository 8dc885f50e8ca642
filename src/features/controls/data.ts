/**
 * A database as plain JavaScript values, for a test to write down and to compare. A value's shape tells its type. Where
 * that is not enough, or the key expires, the value goes in a wrapper: `{ $value, $type, $ttl }`.
 */
import type { Engine } from '../../engine/engine.ts';
import type { Database } from '../../store/database.ts';
import { genericEvent } from '../../store/events.ts';
import {
  asBoolean,
  asBytes,
  asInteger,
  asPairs,
  asRecord,
  checkPlain,
  isRecord,
  kindOf,
  type Plain,
  type PlainBytes,
  plainBytes,
  plainPairs,
} from '../../store/plain.ts';
import type { Store } from '../../store/store.ts';
import type { StoredKey } from '../../store/stored-key.ts';
import type { Value } from '../../store/value.ts';
import { fromPlain, toPlain } from '../../store/value-types.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { checkOptions } from '../../util/option-checks.ts';
import { changeData, requireIdle } from './snapshots.ts';

/** Values by key. It is a Map if a key is not text. */
export type Data = { readonly [key: string]: Plain } | ReadonlyMap<PlainBytes, Plain>;

export interface SetDataOptions {
  /** 0 by default. */
  readonly db?: number;
}

export interface GetDataOptions extends SetDataOptions {
  /** False leaves out the times to live. */
  readonly ttl?: boolean;
}

interface Entry {
  readonly key: Slice;
  readonly value: Slice | Value;
  readonly deadline: number | undefined;
}

const TYPE_OF_KIND: Readonly<Record<string, string>> = { Array: 'list', Set: 'set', Map: 'zset', Object: 'hash' };
const RESTORED = genericEvent('restore');
/** Keeps a deadline within the integers that a double holds exactly. */
const MAX_TTL_SECONDS = 1e11;

/** Keys and the members of sets are sorted, so that a snapshot of the result does not depend on the hash seed. */
export function getData(engine: Engine, options: GetDataOptions = {}): Data {
  checkOptions('getData', options, ['db', 'ttl']);
  const showsTtl = asBoolean(options.ttl ?? true, 'ttl');
  const db = databaseOf(engine, options);
  const pairs: [PlainBytes, Plain][] = [];
  engine.dispatcher.asUnit(() =>
    db.forEach((stored) => {
      const value = describe(engine.store, stored, showsTtl);
      if (value !== undefined) pairs.push([plainBytes(stored.key), value]);
    }),
  );
  return plainPairs(pairs.sort(([a], [b]) => compare(a, b))) as Data;
}

/** Replaces the keys of one database. Every value is built first, so a faulty one changes nothing. */
export function setData(engine: Engine, data: Data, options: SetDataOptions = {}): void {
  checkOptions('setData', options, ['db']);
  const db = databaseOf(engine, options);
  const entries = engine.dispatcher.asUnit(() => buildAll(engine.store, data));
  changeData(engine, () => {
    const old: Slice[] = [];
    db.forEach(({ key }) => void old.push(key.copy()));
    for (const key of old) db.delete(key);
    for (const { key, value, deadline } of entries) db.put(key, value, RESTORED, { deadline });
  });
}

function databaseOf(engine: Engine, { db = 0 }: SetDataOptions): Database {
  requireIdle(engine);
  const { databases } = engine.store;
  return databases[asInteger(db, 'db', 0, databases.length - 1)];
}

/** Undefined for a hash whose fields have all expired. */
function describe(store: Store, { type, value, deadline }: StoredKey, showsTtl: boolean): Plain | undefined {
  const ttlOf = (time: number | bigint | undefined): { $ttl: number } | undefined =>
    showsTtl && time !== undefined ? { $ttl: Math.max(Math.ceil((Number(time) - store.now) / 1000), 1) } : undefined;
  let plain = toPlain(value);
  if (type === 'set') plain = new Set([...(plain as Set<PlainBytes>)].sort(compare));
  if (type === 'hash') {
    const fields = asPairs(plain, 'a hash').flatMap(([name, content]): [PlainBytes, Plain][] => {
      const field = (isRecord(content) ? content : { value: content }) as { value: Plain; expiresAt?: number };
      const ttl = ttlOf(field.expiresAt);
      if (store.isPast(field.expiresAt)) return [];
      return [[name as PlainBytes, ttl ? { $value: field.value, ...ttl } : field.value]];
    });
    if (fields.length === 0) return undefined;
    plain = plainPairs(fields.sort(([a], [b]) => compare(a, b)));
  }
  const ttl = ttlOf(deadline);
  const needsType = impliedType(plain) !== type || isWrapper(plain);
  return needsType || ttl ? { ...(needsType && { $type: type }), $value: plain, ...ttl } : plain;
}

function buildAll(store: Store, data: Data): Entry[] {
  const entries: Entry[] = [];
  for (const [key, given] of asPairs(data, 'data')) {
    try {
      entries.push({ key: asBytes(key, 'a key'), ...build(store, given) });
    } catch (error) {
      for (const { value } of entries) if (!(value instanceof Slice)) value.dispose();
      throw error instanceof TypeError ? new TypeError(`data['${String(key)}']: ${error.message}`) : error;
    }
  }
  return entries;
}

function build(store: Store, given: unknown): Omit<Entry, 'key'> {
  const wrapper = isWrapper(given) ? asRecord(given, 'a wrapper', ['$value', '$type', '$ttl']) : { $value: given };
  const { $value, $type = impliedType($value), $ttl } = wrapper;
  const deadline = deadlineOf(store, $ttl);
  const plain = $type === 'hash' ? withFieldDeadlines(store, $value) : $value;
  return { value: fromPlain(store, String($type), plain), deadline };
}

function withFieldDeadlines(store: Store, hash: unknown): Map<unknown, unknown> {
  return new Map(
    asPairs(hash, 'a hash').map(([name, content]) => {
      if (!isRecord(content)) return [name, content];
      const { $value, $ttl } = asRecord(content, `the field '${String(name)}', if not text,`, ['$value', '$ttl']);
      return [name, { value: $value, expiresAt: deadlineOf(store, $ttl) }];
    }),
  );
}

function deadlineOf(store: Store, ttl: unknown): number | undefined {
  if (ttl === undefined) return undefined;
  const isValid = typeof ttl === 'number' && ttl > 0 && ttl <= MAX_TTL_SECONDS;
  checkPlain(isValid, '$ttl', `a number of seconds above 0, and up to ${MAX_TTL_SECONDS}`);
  return store.now + Math.max(Math.round(ttl * 1000), 1);
}

function impliedType(plain: unknown): string {
  return TYPE_OF_KIND[kindOf(plain)] ?? 'string';
}

function isWrapper(plain: unknown): boolean {
  return isRecord(plain) && Object.hasOwn(plain, '$value');
}

/** Text comes before bytes. */
function compare(a: PlainBytes, b: PlainBytes): number {
  if (typeof a === 'string') return typeof b !== 'string' || a < b ? -1 : 1;
  return typeof b === 'string' ? 1 : Buffer.compare(a, b);
}
