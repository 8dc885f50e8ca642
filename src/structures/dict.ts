/**
 * The hash table behind the keyspace, large hashes, large sets and a sorted set's index of members.
 *
 * An *entry* is one arena record:  | key length | payload length | the owner's words | key | payload |
 *
 * The table is a typed array of (hash, entry) pairs, with open addressing and linear probing: an entry sits at its
 * *home*, the slot that the low bits of its hash name, or in the first free slot after it. Redis's dict.c chains its
 * entries instead. Probing keeps the hashes side by side, so a lookup touches no record but the right one, and a
 * rehash touches none at all. Backward-shift deletion means that there are no tombstones.
 *
 * Invariants: no free slot lies between an entry and its home, and the load factor is at most 3/4.
 *
 * Rehashing is incremental, as in Redis. A second table is made, new entries go there, and each write moves a
 * few more across, so no command pays for the whole move. Reads move nothing.
 */

import { assert } from '../util/assert.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import type { Random } from '../util/random.ts';
import { type Arena, type Handle, NONE } from './arena.ts';
import { FrozenDict } from './frozen-dict.ts';

const KEY_LENGTH = 0;
const PAYLOAD_LENGTH = 1;
/** The top bit of the payload's length, with which a `FrozenDict` marks the entries that it has visited. */
const MARK = 1 << 31;
/** The first of the arena words that belong to the dict's owner. Being 8-byte aligned, it can start a double. */
export const FIRST_OWN_WORD = 2;

const MIN_SLOTS = 8;
const MAX_LOAD = 0.75;
const LARGE_SIZE = 8192;
const SLOTS_MOVED_PER_WRITE = 128;
const SLOTS_FREED_PER_STEP = 4096;
const NOT_FOUND = -1;
/** An odd multiplier that spreads a salted hash, and its inverse modulo 2^32. */
const MIX = 0x9e3779b1;
const UNMIX = 0x0e8b2f51;

/** Slot `i` keeps its hash at `2i` and its entry at `2i + 1`. */
type Table = Int32Array;
const NO_TABLE: Table = new Int32Array(0);

/**
 * One small table of each size that is out of use, by its slots' leading zeros. Allocating a typed array takes longer than
 * a small SUNION does. They hold no state of a server, so servers can share them.
 */
const SPARE_TABLES: (Table | undefined)[] = new Array(32).fill(undefined);
const MAX_SPARE_SLOTS = 1024;

export class Dict {
  size = 0;
  private table: Table = NO_TABLE;
  /** The table being emptied during a rehash. Its slots before `rehashIndex` are free. */
  private old: Table = NO_TABLE;
  private rehashIndex = 0;
  private readonly headerBytes: number;
  private salt = 0;
  /** The value of the mark bit that means "visited". */
  private mark = 0;
  private frozen: FrozenDict | undefined = undefined;

  constructor(
    private readonly arena: Arena,
    private readonly hasher: Hasher,
    ownWords = 0,
  ) {
    this.headerBytes = (FIRST_OWN_WORD + ownWords) * 4;
  }

  get tableBytes(): number {
    return this.table.byteLength + this.old.byteLength;
  }

  /** For drawing. The old table has no slots unless a rehash is under way. */
  get tables(): { readonly table: ArrayLike<number>; readonly old: ArrayLike<number>; readonly rehashIndex: number } {
    return { table: this.table, old: this.old, rehashIndex: this.rehashIndex };
  }

  entryBytes(entry: Handle): number {
    return this.arena.capacity(entry);
  }

  key(entry: Handle): Slice {
    const start = this.arena.offset(entry) + this.headerBytes;
    return new Slice(this.arena.bytes(entry), start, start + this.arena.word(entry, KEY_LENGTH));
  }

  payload(entry: Handle): Slice {
    const { arena } = this;
    const words = arena.wordsOf(entry);
    const at = arena.firstWord(entry);
    const start = at * 4 + this.headerBytes + words[at + KEY_LENGTH];
    return new Slice(arena.bytes(entry), start, start + (words[at + PAYLOAD_LENGTH] & ~MARK));
  }

  /** Where the payload starts in the entry's buffer. */
  payloadStart(entry: Handle): number {
    return this.arena.offset(entry) + this.headerBytes + this.arena.word(entry, KEY_LENGTH);
  }

  payloadLength(entry: Handle): number {
    return this.arena.word(entry, PAYLOAD_LENGTH) & ~MARK;
  }

  /** For a payload that has grown or shrunk within its record. */
  setPayloadLength(entry: Handle, length: number): void {
    this.arena.setWord(entry, PAYLOAD_LENGTH, length | this.mark);
  }

  /** The key's entry, or NONE. */
  find(key: Slice): Handle {
    if (this.size === 0) return NONE;
    const hash = this.hash(key);
    const entry = this.probe(this.table, hash, key);
    return entry !== NONE || this.old === NO_TABLE ? entry : this.probe(this.old, hash, key);
  }

  /** Whether it is too large to stay in the CPU cache. */
  get isLarge(): boolean {
    return this.size >= LARGE_SIZE;
  }

  /**
   * Reads the slots and entries of a batch of keys, in loops so short that the CPU overlaps their cache misses.
   * Leaves in `found` the entries that are probably theirs.
   */
  prefetch(keys: readonly Slice[], found: Int32Array): void {
    const { table, arena } = this;
    const mask = slotCount(table) - 1;
    const count = keys.length;
    let read = 0;
    for (let i = 0; i < count; i++) found[i] = this.hash(keys[i]);
    for (let i = 0; i < count; i++) read ^= table[(found[i] & mask) * 2];
    for (let i = 0; i < count; i++) found[i] = firstWith(table, found[i]);
    for (let i = 0; i < count; i++) if (found[i] !== NONE) read ^= arena.touch(found[i]);
    arena.keep(read);
  }

  /** Adds a key that is not there yet. The caller fills in the payload and its own words. */
  add(key: Slice, payloadLength = 0): Handle {
    if (globalThis.RESPLICA_DEBUG) assert(this.find(key) === NONE, 'a key has one entry');
    if (this.old !== NO_TABLE) this.rehashStep();
    else if (this.size >= slotCount(this.table) * MAX_LOAD) this.startRehash(slotCount(this.table) * 2);
    const { arena } = this;
    const entry = arena.allocate(this.headerBytes + key.length + payloadLength);
    const words = arena.wordsOf(entry);
    words[arena.firstWord(entry) + KEY_LENGTH] = key.length;
    words[arena.firstWord(entry) + PAYLOAD_LENGTH] = payloadLength | this.mark;
    key.copyTo(arena.bytes(entry), arena.offset(entry) + this.headerBytes);
    insertInto(this.table, this.hash(key), entry);
    this.size++;
    if (globalThis.RESPLICA_DEBUG)
      assert(this.size <= slotCount(this.table) * MAX_LOAD, 'the load factor is at most 3/4');
    return entry;
  }

  /** Gives the payload a new length, preserving its first `keep` bytes. The entry may move: use the one returned. */
  resizePayload(entry: Handle, key: Slice, length: number, keep = 0): Handle {
    this.beforeChange(entry);
    if (length === this.payloadLength(entry)) return entry;
    const hash = this.hash(key);
    const before = this.headerBytes + key.length;
    const moved = this.arena.resize(entry, before + length, before + keep);
    this.setPayloadLength(moved, length);
    if (moved !== entry) this.repoint(hash, entry, moved);
    return moved;
  }

  /** Moves the entry if the arena is evacuating its page. This may be done during a `scan`. */
  evacuate(entry: Handle): Handle {
    const moved = this.arena.evacuate(entry);
    if (moved !== entry) this.repoint(this.hash(this.key(moved)), entry, moved);
    return moved;
  }

  /** Removes the entry and frees its record. Passing the key that found it saves hashing it again. */
  remove(entry: Handle, key: Slice = this.key(entry)): void {
    this.beforeChange(entry);
    const hash = this.hash(key);
    const table = this.tableOf(hash, entry);
    backwardShiftDelete(table, slotOf(table, hash, entry));
    this.arena.free(entry);
    this.size--;
    const slots = slotCount(this.table);
    if (this.old !== NO_TABLE) this.rehashStep();
    else if (slots > MIN_SLOTS && this.size < slots / 8) this.startRehash(slots / 4);
  }

  /** Sizes an empty dict for `count` entries, so that loading them needs no rehash. */
  reserve(count: number): void {
    if (this.size === 0 && this.old === NO_TABLE) this.startRehash(1 << (32 - Math.clz32(Math.ceil(count / MAX_LOAD))));
  }

  /** Each entry is equally likely. NONE if there are none. */
  randomEntry(random: Random): Handle {
    const { table, old, rehashIndex } = this;
    const slots = slotCount(table);
    let entry = NONE;
    while (entry === NONE && this.size > 0) {
      const slot = random.below(slots + slotCount(old) - rehashIndex);
      entry = slot < slots ? table[slot * 2 + 1] : old[(slot - slots + rehashIndex) * 2 + 1];
    }
    return entry;
  }

  /** Visits every entry until `visit` returns false. The dict must not change meanwhile. */
  forEach(visit: (entry: Handle, hash: number) => unknown): void {
    if (visitSlots(this.table, visit)) visitSlots(this.old, visit);
  }

  /** The key, with the hash that `forEach` gave for it unsalted, so that no other dict has to hash it again. */
  hashedKey(entry: Handle, hash: number): Slice {
    const key = this.key(entry);
    key.hash = Math.imul(hash ^ (hash >>> 16), UNMIX) ^ this.salt;
    key.hashedBy = this.hasher;
    return key;
  }

  /**
   * Visits the entries of one home and returns the next cursor, or 0 after the last. `visit` must not add or remove.
   *
   * The cursor counts through the homes in reverse binary, as in Pieter Noordhuis's `dictScan`. Doubling a table
   * splits each home in two by a new *high* bit, and in reversed order those two are neighbours. So whatever size
   * the table has at the next call, the homes behind the cursor still hold only entries that it has passed.
   */
  scan(cursor: number, visit: (entry: Handle) => void): number {
    if (this.size === 0) return 0;
    const { table, old } = this;
    if (old === NO_TABLE) return visitHome(table, cursor, visit);
    const [small, large] = table.length < old.length ? [table, old] : [old, table];
    const splitBits = (slotCount(large) - 1) ^ (slotCount(small) - 1);
    visitHome(small, cursor, visit);
    let next = cursor;
    do next = visitHome(large, next, visit);
    while ((next & splitBits) !== 0);
    return next;
  }

  /** Begins to hand `visit` the entries as they are now, however they change later. The dict must not be empty. */
  freeze(visit: (entry: Handle) => void): FrozenDict {
    this.frozen?.finish();
    this.mark ^= MARK;
    this.frozen = new FrozenDict(this, visit, () => {
      this.frozen = undefined;
    });
    return this.frozen;
  }

  /** The owner calls this before it edits its own words in an entry, so that a snapshot can copy them first. */
  beforeChange(entry: Handle): void {
    this.frozen?.preserve(entry);
  }

  /** Marks the entry, and says whether it was unmarked. */
  claim(entry: Handle): boolean {
    const word = this.arena.word(entry, PAYLOAD_LENGTH);
    if ((word & MARK) === this.mark) return false;
    this.arena.setWord(entry, PAYLOAD_LENGTH, word ^ MARK);
    return true;
  }

  /** Moves a few entries to the new table. False if no rehash is under way. */
  rehashStep(): boolean {
    const { old, table } = this;
    if (old === NO_TABLE) return false;
    const end = slotCount(old);
    const enough = this.rehashIndex + SLOTS_MOVED_PER_WRITE;
    let slot = this.rehashIndex;
    // Stopping only at a free slot leaves no entry cut off from its home.
    for (; slot < end && (slot < enough || old[slot * 2 + 1] !== NONE); slot++) {
      if (old[slot * 2 + 1] === NONE) continue;
      insertInto(table, old[slot * 2], old[slot * 2 + 1]);
      old[slot * 2 + 1] = NONE;
    }
    this.rehashIndex = slot;
    if (slot === end) {
      if (globalThis.RESPLICA_DEBUG)
        assert(countReachable(table) === this.size, 'a rehash leaves every entry reachable from its home');
      releaseTable(this.arena, old);
      this.old = NO_TABLE;
      this.rehashIndex = 0;
    }
    return true;
  }

  /** Frees every entry, after `release` has seen it. A large dict is freed in the background. */
  dispose(release?: (entry: Handle) => void): void {
    this.frozen?.finish();
    const { arena, table, old } = this;
    this.table = this.old = NO_TABLE;
    this.size = this.rehashIndex = 0;
    if (old === NO_TABLE && slotCount(table) <= SLOTS_FREED_PER_STEP) {
      freeEntries(arena, table, 0, release);
      releaseTable(arena, table);
      return;
    }
    const steps = freeTables(arena, [table, old], release);
    if (!steps.next().done) arena.defer(steps);
  }

  /** Salted per table. With a shared hash, copying one table into another in slot order causes primary clustering. */
  private hash(key: Slice): number {
    const mixed = Math.imul(this.hasher.hash(key) ^ this.salt, MIX);
    return mixed ^ (mixed >>> 16);
  }

  private probe(table: Table, hash: number, key: Slice): Handle {
    const { arena } = this;
    const mask = slotCount(table) - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = table[slot * 2 + 1];
      if (entry === NONE) return NONE;
      if (table[slot * 2] !== hash || arena.word(entry, KEY_LENGTH) !== key.length) continue;
      if (key.isAt(arena.bytes(entry), arena.offset(entry) + this.headerBytes)) return entry;
    }
  }

  private repoint(hash: number, entry: Handle, moved: Handle): void {
    const table = this.tableOf(hash, entry);
    table[slotOf(table, hash, entry) * 2 + 1] = moved;
  }

  private tableOf(hash: number, entry: Handle): Table {
    return this.old !== NO_TABLE && slotOf(this.old, hash, entry) !== NOT_FOUND ? this.old : this.table;
  }

  private startRehash(slots: number): void {
    if (this.table === NO_TABLE) this.salt = this.hasher.salt();
    this.old = this.table;
    this.table = takeTable(Math.max(slots, MIN_SLOTS));
    this.arena.account(this.table.byteLength);
    this.rehashStep();
  }
}

function takeTable(slots: number): Table {
  const spare = SPARE_TABLES[Math.clz32(slots)];
  SPARE_TABLES[Math.clz32(slots)] = undefined;
  return spare?.fill(NONE) ?? new Int32Array(slots * 2);
}

function releaseTable(arena: Arena, table: Table): void {
  arena.account(-table.byteLength);
  if (table !== NO_TABLE && slotCount(table) <= MAX_SPARE_SLOTS) SPARE_TABLES[Math.clz32(slotCount(table))] = table;
}

function slotCount(table: Table): number {
  return table.length >>> 1;
}

function slotOf(table: Table, hash: number, entry: Handle): number {
  const mask = slotCount(table) - 1;
  for (let slot = hash & mask; table[slot * 2 + 1] !== NONE; slot = (slot + 1) & mask) {
    if (table[slot * 2 + 1] === entry) return slot;
  }
  return NOT_FOUND;
}

/** How many entries a probe from their home would find. */
function countReachable(table: Table): number {
  let count = 0;
  for (let i = 0; i < table.length; i += 2) if (slotOf(table, table[i], table[i + 1]) !== NOT_FOUND) count++;
  return count;
}

/** The first entry that has the hash, or NONE. */
function firstWith(table: Table, hash: number): Handle {
  const mask = slotCount(table) - 1;
  let slot = hash & mask;
  while (table[slot * 2 + 1] !== NONE && table[slot * 2] !== hash) slot = (slot + 1) & mask;
  return table[slot * 2 + 1];
}

function insertInto(table: Table, hash: number, entry: Handle): void {
  const mask = slotCount(table) - 1;
  let slot = hash & mask;
  while (table[slot * 2 + 1] !== NONE) slot = (slot + 1) & mask;
  table[slot * 2] = hash;
  table[slot * 2 + 1] = entry;
}

/** Frees a slot, and shifts back each later entry that the gap would cut off from its home. */
function backwardShiftDelete(table: Table, freed: number): void {
  if (globalThis.RESPLICA_DEBUG) assert(freed !== NOT_FOUND, 'no free slot lies between an entry and its home');
  const mask = slotCount(table) - 1;
  let gap = freed;
  for (let slot = (gap + 1) & mask; table[slot * 2 + 1] !== NONE; slot = (slot + 1) & mask) {
    const distanceFromHome = (slot - table[slot * 2]) & mask;
    if (distanceFromHome < ((slot - gap) & mask)) continue;
    table[gap * 2] = table[slot * 2];
    table[gap * 2 + 1] = table[slot * 2 + 1];
    gap = slot;
  }
  table[gap * 2 + 1] = NONE;
}

/** False if `visit` ended the walk. */
function visitSlots(table: Table, visit: (entry: Handle, hash: number) => unknown): boolean {
  for (let i = 1; i < table.length; i += 2)
    if (table[i] !== NONE && visit(table[i], table[i - 1]) === false) return false;
  return true;
}

/** Visits the entries whose home the cursor names, and returns the cursor after it. */
function visitHome(table: Table, cursor: number, visit: (entry: Handle) => void): number {
  const mask = slotCount(table) - 1;
  const home = cursor & mask;
  for (let slot = home; table[slot * 2 + 1] !== NONE; slot = (slot + 1) & mask) {
    if ((table[slot * 2] & mask) === home) visit(table[slot * 2 + 1]);
  }
  // Adding one in reverse: set the highest clear bit, and clear those above it.
  const clearBits = ~home & mask;
  if (clearBits === 0) return 0;
  const highest = 1 << (31 - Math.clz32(clearBits));
  return (home & (highest - 1)) | highest;
}

function* freeTables(arena: Arena, tables: Table[], release?: (entry: Handle) => void): Generator<void> {
  for (const table of tables) {
    for (let slot = 0; slot < slotCount(table); slot += SLOTS_FREED_PER_STEP) {
      if (slot > 0) yield;
      freeEntries(arena, table, slot, release);
    }
    releaseTable(arena, table);
  }
}

function freeEntries(arena: Arena, table: Table, from: number, release?: (entry: Handle) => void): void {
  const end = Math.min(from + SLOTS_FREED_PER_STEP, slotCount(table));
  for (let slot = from; slot < end; slot++) {
    const entry = table[slot * 2 + 1];
    if (entry === NONE) continue;
    release?.(entry);
    arena.free(entry);
  }
}
