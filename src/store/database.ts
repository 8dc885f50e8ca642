/**
 * One numbered database, and the *mutation gate*: the only way for a command to reach the data.
 *
 * A change to a key has many consequences. A running snapshot needs the old value first; WATCH and client-side
 * caches must hear of it; a notification goes out; a blocked client may wake; an emptied collection disappears; the
 * command must be propagated to the AOF and the replicas. Redis leaves each command to remember all that. Here reads
 * hand out views that cannot edit, and every edit runs inside a method that does the rest.
 *
 * Invariants: no lookup returns an expired key, and nothing changes an entry before a running snapshot has seen it.
 */
import type { Handle } from '../structures/arena.ts';
import { EMPTY, Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { WRONG_TYPE } from '../util/reply-error.ts';
import { Keyspace, NONE, StoredKey } from './common.lazy.ts';
import {
  type Announcements,
  CREATED,
  DELETED,
  EventClass,
  EXPIRED,
  EXPIRY_REMOVED,
  EXPIRY_SET,
  genericEvent,
  type KeyEvent,
  MISSED,
  OVERWRITTEN,
  TYPE_CHANGED,
} from './events.ts';
import type { Store } from './store.ts';
import { type CollectionType, typeOf, type Value, type ValueType, type View } from './value.ts';

/**
 * Why a key is looked up, which decides its side effects:
 *
 *              counts as a hit or miss    updates LRU or LFU
 *     read              yes                     yes
 *     peek              yes                     no          TYPE, TTL, EXISTS, OBJECT
 *     write             no                      yes         a check on the way to a change
 *     silent            no                      no          the server's internal lookups
 */
export type Lookup = 'read' | 'peek' | 'write' | 'silent';

export interface PutOptions {
  /** The key's new deadline. Without one it lives for ever; `keep` leaves it as it was. */
  readonly deadline?: Int64 | 'keep' | undefined;
  /** The string follows from the old one, as INCR's does, so the key does not count as overwritten. */
  readonly derived?: boolean;
  /** The string's encoding is `raw`. */
  readonly raw?: boolean;
  /** The string's encoding is not `int`, even if it spells an integer. */
  readonly text?: boolean;
  /** The LRU or LFU stamp to carry over. */
  readonly stamp?: number | undefined;
}

const PLAIN: PutOptions = {};
const REVISED: PutOptions = { deadline: 'keep', derived: true };

export class Database {
  /** Most databases are never used, so the table is made when it is first asked for. */
  private table: Keyspace | undefined = undefined;

  constructor(
    readonly id: number,
    private readonly store: Store,
  ) {}

  /** The table behind the gate, for the server's own machinery. A command never uses it. */
  get keyspace(): Keyspace {
    return this.table ?? this.makeTable();
  }

  /** FLUSHDB and SWAPDB change the table under the database, so clients keep their database and number. */
  set keyspace(table: Keyspace) {
    this.table = table;
  }

  get wasUsed(): boolean {
    return this.table !== undefined;
  }

  get size(): number {
    return this.table?.dict.size ?? 0;
  }

  /** The key, whatever its type. */
  lookup(key: Slice, lookup: Lookup = 'read'): StoredKey | undefined {
    const entry = this.find(key, lookup);
    return entry === NONE ? undefined : new StoredKey(this.keyspace, entry);
  }

  /** The key as it is stored, overdue or not. This is the one lookup that skips lazy expiry. */
  inspect(key: Slice): StoredKey | undefined {
    const entry = this.keyspace.dict.find(key);
    return entry === NONE ? undefined : new StoredKey(this.keyspace, entry);
  }

  /** Like a slice, the view lasts until the key next changes. Here and below, another type throws WRONGTYPE. */
  read<T extends Value>(key: Slice, type: ValueType<T>, lookup: Lookup = 'read'): View<T> | undefined {
    const entry = this.find(key, lookup);
    return entry === NONE ? undefined : (this.objectOf(entry, type) as View<T>);
  }

  readString(key: Slice, lookup: Lookup = 'read'): Slice | undefined {
    const entry = this.find(key, lookup);
    return entry === NONE ? undefined : this.stringOf(entry);
  }

  /** Runs `change` on the value, if the key exists. The events are announced only if something did change. */
  update<T extends Value, R>(
    key: Slice,
    type: ValueType<T>,
    events: Announcements,
    change: (value: T) => R,
  ): R | undefined {
    const entry = this.find(key, 'write');
    return entry === NONE ? undefined : this.edit(entry, key, type, events, change, true);
  }

  /**
   * As `update`, for what is not the key's content, such as a consumer group. It does not invalidate a WATCH, or wake a
   * blocked client.
   */
  updateAside<T extends Value, R>(
    key: Slice,
    type: ValueType<T>,
    events: Announcements,
    change: (value: T) => R,
  ): R | undefined {
    const entry = this.find(key, 'write');
    return entry === NONE ? undefined : this.edit(entry, key, type, events, change, false);
  }

  /** As `update`, but a missing key starts from an empty value, which is kept if `change` puts something in it. */
  upsert<T extends Value, R>(key: Slice, type: CollectionType<T>, events: Announcements, change: (value: T) => R): R {
    const entry = this.find(key, 'write');
    if (entry !== NONE) return this.edit(entry, key, type, events, change, true);
    const value = new type(this.store);
    let isKept = false;
    try {
      const result = change(value);
      isKept = value.changes > 0 && !value.isEmpty;
      if (isKept) {
        this.afterChange(this.create(key, value), key, value.changes);
        this.announce(key, events, type.eventClass);
      }
      return result;
    } finally {
      if (!isKept) value.dispose();
    }
  }

  /**
   * Runs `change` on a string's bytes, after creating it or padding it with zeros to `minLength` if need be.
   * `change` says whether it altered them. It alters none before `from`, nor from `minLength` on unless that is 0.
   */
  editString(key: Slice, events: Announcements, minLength: number, change: (bytes: Slice) => boolean, from = 0): void {
    const { keyspace } = this;
    const found = this.find(key, 'write');
    let entry = found === NONE ? this.create(key, EMPTY) : found;
    const { length } = this.stringOf(entry);
    this.store.snapshot?.beforeEdit(keyspace, entry, Math.min(from, length), minLength || Infinity);
    if (length < minLength) {
      entry = keyspace.resize(entry, key, minLength, length);
      keyspace.dict.payload(entry).sub(length).view().fill(0);
    }
    keyspace.setRaw(entry);
    if (!change(keyspace.dict.payload(entry)) && found !== NONE && length >= minLength) return;
    this.afterChange(entry, key, 1);
    this.announce(key, events, EventClass.string);
  }

  /**
   * Makes the key hold `value`, whatever it held before. A string is copied, and must not be borrowed from this
   * key. An object now belongs to the database, and must not be used again; an empty one deletes the key.
   */
  put(key: Slice, value: Slice | Value, events: Announcements, options: PutOptions = PLAIN): void {
    if (!(value instanceof Slice) && value.isEmpty) {
      value.dispose();
      this.delete(key);
      return;
    }
    this.putAt(this.find(key, 'write'), key, value, events, options);
  }

  /** Puts the string that `revise` makes of the old one, with one lookup. The key keeps its deadline. */
  reviseString(key: Slice, events: Announcements, revise: (old: Slice | undefined) => Slice): void {
    const found = this.find(key, 'write');
    this.putAt(found, key, revise(found === NONE ? undefined : this.stringOf(found)), events, REVISED);
  }

  /** With a null event, no notification is sent. */
  delete(key: Slice, event: KeyEvent | null = DELETED): boolean {
    const entry = this.find(key, 'write');
    if (entry === NONE) return false;
    this.store.dirty++;
    this.remove(entry, key, event);
    return true;
  }

  /** Sets or removes the deadline of a key. The caller deletes the key instead if `store.hasPassed(deadline)`. */
  setDeadline(key: Slice, deadline: Int64 | undefined): boolean {
    const entry = this.find(key, 'write');
    if (entry === NONE || (deadline === undefined && !this.keyspace.hasDeadline(entry))) return false;
    this.beforeChange(entry);
    this.keyspace.setDeadline(entry, deadline);
    this.afterChange(entry, key, 1);
    this.announce(key, deadline === undefined ? EXPIRY_REMOVED : EXPIRY_SET, EventClass.generic);
    return true;
  }

  /**
   * Runs `create`, which makes the key anew, after removing what it held without a `del`. This is how RENAME, COPY
   * and RESTORE take a key's place: it is announced as new, and only afterwards as overwritten.
   */
  recreate(key: Slice, create: () => void): void {
    const entry = this.find(key, 'write');
    const isAnnounced = entry !== NONE && this.store.keyspaceEvent.hasListeners;
    const oldType = isAnnounced ? new StoredKey(this.keyspace, entry).type : undefined;
    if (entry !== NONE) {
      this.store.snapshot?.beforeDiscard(this.keyspace, entry);
      this.keyspace.remove(entry, key);
    }
    create();
    if (oldType === undefined) return;
    this.store.keyspaceEvent.emit(this, key, OVERWRITTEN);
    if (oldType !== this.lookup(key, 'silent')?.type) this.store.keyspaceEvent.emit(this, key, TYPE_CHANGED);
  }

  /** Gives an existing key another name or database, with its deadline. Announces `<verb>_from` and `<verb>_to`. */
  move(key: Slice, target: Database, newKey: Slice, verb: 'rename' | 'move'): void {
    const { keyspace } = this;
    const entry = this.find(key, 'silent');
    const stored = new StoredKey(keyspace, entry);
    const { deadline, isRaw, stamp } = stored;
    target.recreate(newKey, () => {
      this.beforeChange(entry);
      const value = keyspace.isObject(entry) ? keyspace.takeObject(entry) : keyspace.dict.payload(entry);
      const moved = target.create(newKey, value);
      target.keyspace.setDeadline(moved, deadline);
      target.keyspace.setStamp(moved, stamp);
      if (isRaw) target.keyspace.setRaw(moved);
      if (keyspace.isText(entry)) target.keyspace.setText(moved);
      this.remove(entry, key, genericEvent(`${verb}_from`));
      target.afterChange(moved, newKey, 1);
      if (verb === 'rename' && !(value instanceof Slice)) value.onRenamed?.(this, key);
      target.announce(newKey, genericEvent(`${verb}_to`), EventClass.generic);
    });
  }

  /** Visits the keys under one step of a SCAN cursor, and returns the next. `visit` must change nothing. */
  scan(cursor: number, visit: (stored: StoredKey, isExpired: boolean) => void): number {
    const { keyspace } = this;
    return keyspace.dict.scan(cursor, (entry) => visit(new StoredKey(keyspace, entry), this.isExpired(entry)));
  }

  /** Visits every live key. `visit` must change nothing. */
  forEach(visit: (stored: StoredKey) => void): void {
    const { keyspace } = this;
    keyspace.dict.forEach((entry) => {
      if (!this.isExpired(entry)) visit(new StoredKey(keyspace, entry));
    });
  }

  randomKey(): Slice | undefined {
    // A replica only hides expired keys. All of its keys may be expired, so the tries are limited.
    for (let hidden = 0; this.size > 0 && hidden < RANDOM_KEY_TRIES; ) {
      const key = this.keyspace.dict.key(this.keyspace.dict.randomEntry(this.store.random)).copy();
      if (this.find(key, 'silent') !== NONE) return key;
      if (this.store.expiry === 'hide') hidden++;
    }
    return undefined;
  }

  /**
   * Removes a key on the server's own initiative, by expiry or eviction. No command did it, so a DEL or UNLINK is
   * propagated.
   */
  drop(entry: Handle, event: KeyEvent): void {
    const key = this.keyspace.dict.key(entry).copy();
    this.store.stats[event === EXPIRED ? 'expiredKeys' : 'evictedKeys']++;
    this.store.implicitWrite.emit(this, [this.store.removal(event === EXPIRED ? 'expire' : 'eviction'), key]);
    this.remove(entry, key, event);
  }

  /** Removes up to `limit` of a hash's expired fields. Returns the entry, which may move, or NONE if no field is left. */
  dropExpiredFields(found: Handle, limit: number): Handle {
    const { keyspace, store } = this;
    const key = keyspace.dict.key(found).copy();
    const value = keyspace.object(found);
    store.snapshot?.beforeEdit(keyspace, found);
    const fields = value.dropExpiredFields(store.cutoff, limit);
    const { isEmpty } = value;
    const entry = keyspace.save(found, key, value);
    store.stats.expiredFields += fields.length;
    for (const field of fields) store.implicitWrite.emit(this, ['HDEL', key, field]);
    this.announce(key, { name: 'hexpired', eventClass: EventClass.hash, fields }, EventClass.hash);
    if (isEmpty) {
      this.remove(entry, key, DELETED);
      return NONE;
    }
    store.keyChanged.emit(this, key);
    return entry;
  }

  /** Lazy expiry happens here: whoever looks at a key past its deadline removes it. */
  private find(key: Slice, lookup: Lookup): Handle {
    const { keyspace, store } = this;
    let entry = keyspace.dict.find(key);
    if (entry !== NONE && keyspace.hasDeadlines) entry = this.afterExpiry(entry, lookup);
    if (lookup === 'read' || lookup === 'peek') {
      if (entry !== NONE) store.stats.hits++;
      else this.noteMiss(key);
    }
    if (entry !== NONE && (lookup === 'read' || lookup === 'write') && store.recordsUse)
      keyspace.noteUse(entry, store.usage);
    return entry;
  }

  private noteMiss(key: Slice): void {
    this.store.stats.misses++;
    this.store.keyspaceEvent.emit(this, key, MISSED);
  }

  /** The entry without what has expired of it, or NONE. */
  private afterExpiry(entry: Handle, lookup: Lookup): Handle {
    const mayRemove = this.store.expiry === 'remove' || lookup === 'write';
    if (this.store.isPast(this.keyspace.deadline(entry))) {
      if (mayRemove) this.drop(entry, EXPIRED);
      return NONE;
    }
    return mayRemove && this.hasExpiredFields(entry) ? this.dropExpiredFields(entry, Infinity) : entry;
  }

  private hasExpiredFields(entry: Handle): boolean {
    const { keyspace } = this;
    return keyspace.fieldDeadlines.size > 0 && this.store.isPast(keyspace.nextFieldDeadline(entry));
  }

  private isExpired(entry: Handle): boolean {
    return this.keyspace.deadlines.size > 0 && this.store.isPast(this.keyspace.deadline(entry));
  }

  private objectOf<T extends Value>(entry: Handle, type: ValueType<T>): T {
    const { keyspace } = this;
    const value = keyspace.isObject(entry) ? keyspace.object(entry) : undefined;
    if (value === undefined || typeOf(value) !== type) throw WRONG_TYPE;
    return value as T;
  }

  private stringOf(entry: Handle): Slice {
    const { keyspace } = this;
    if (keyspace.isObject(entry)) throw WRONG_TYPE;
    return keyspace.dict.payload(entry);
  }

  private edit<T extends Value, R>(
    entry: Handle,
    key: Slice,
    type: ValueType<T>,
    events: Announcements,
    change: (value: T) => R,
    isContent: boolean,
  ): R {
    const value = this.objectOf(entry, type);
    const before = value.changes;
    this.store.snapshot?.beforeEdit(this.keyspace, entry);
    try {
      return change(value);
    } finally {
      // Also when `change` threw halfway: what it did is done, and must be accounted for.
      const changes = value.changes - before;
      const isEmptied = changes !== 0 && value.isEmpty;
      // A new encoding counts as no change, but has to be saved all the same.
      const saved = this.keyspace.save(entry, key, value);
      if (changes !== 0) {
        this.afterChange(saved, key, changes, isContent);
        this.announce(key, events, type.eventClass);
        if (isEmptied) this.remove(saved, key, DELETED);
      }
    }
  }

  private makeTable(): Keyspace {
    this.table = new Keyspace(this.store);
    return this.table;
  }

  private putAt(found: Handle, key: Slice, value: Slice | Value, events: Announcements, options: PutOptions): void {
    const { keyspace } = this;
    const entry = found === NONE ? this.create(key, value) : this.overwrite(found, key, value, options);
    if (options.deadline !== 'keep') keyspace.setDeadline(entry, options.deadline);
    if (options.raw) keyspace.setRaw(entry);
    if (options.text) keyspace.setText(entry);
    this.afterChange(entry, key, 1);
    if (options.stamp !== undefined) keyspace.setStamp(entry, options.stamp);
    if (!this.store.keyspaceEvent.hasListeners) return;
    this.announce(key, events, value instanceof Slice ? EventClass.string : typeOf(value).eventClass);
  }

  private create(key: Slice, value: Slice | Value): Handle {
    const entry = this.keyspace.add(key, value, this.store.usage.forNewKey());
    this.store.keyspaceEvent.emit(this, key, CREATED);
    return entry;
  }

  private overwrite(entry: Handle, key: Slice, value: Slice | Value, { derived }: PutOptions): Handle {
    const { keyspace, store } = this;
    this.beforeChange(entry);
    if (store.keyspaceEvent.hasListeners && !derived) {
      store.keyspaceEvent.emit(this, key, OVERWRITTEN);
      if (keyspace.value(entry).constructor !== value.constructor) store.keyspaceEvent.emit(this, key, TYPE_CHANGED);
    }
    // An object is discarded, but a string may be overwritten where it lies.
    if (keyspace.isObject(entry)) store.snapshot?.beforeDiscard(keyspace, entry);
    else store.snapshot?.beforeEdit(keyspace, entry, 0, value instanceof Slice ? value.length : Infinity);
    return keyspace.replace(entry, key, value);
  }

  private remove(entry: Handle, key: Slice, event: KeyEvent | null): void {
    this.store.snapshot?.beforeDiscard(this.keyspace, entry);
    this.keyspace.remove(entry, key);
    this.store.keyChanged.emit(this, key);
    if (event !== null) this.store.keyspaceEvent.emit(this, key, event);
  }

  private beforeChange(entry: Handle): void {
    this.store.snapshot?.preserve(this.keyspace, entry);
  }

  private afterChange(entry: Handle, key: Slice, changes: number, isContent = true): void {
    const { keyspace, store } = this;
    store.dirty += changes;
    // An LRM policy stamps a key when it is written. Under the others, the lookup has stamped it.
    if (store.usage.ignoresReads && store.recordsUse) keyspace.setStamp(entry, store.usage.withIdleMs(0));
    if (isContent) store.keyChanged.emit(this, key);
  }

  private announce(key: Slice, events: Announcements, eventClass: EventClass): void {
    if (this.store.keyspaceEvent.hasListeners) this.announceEach(key, events, eventClass);
  }

  private announceEach(key: Slice, events: Announcements, eventClass: EventClass): void {
    const { keyspaceEvent } = this.store;
    for (const event of Array.isArray(events) ? events : [events]) {
      keyspaceEvent.emit(this, key, typeof event === 'string' ? { name: event, eventClass } : event);
    }
  }
}

const RANDOM_KEY_TRIES = 100;
