/**
 * The table of one database: keys, their values and their deadlines. It only stores; the rules (expiry, WATCH,
 * notifications, snapshots) are the business of `Database`.
 *
 * A key is one dict entry. A string is that entry's payload, so reading it follows no pointer. Any other value is an
 * *object*, and objects.ts says what its payload is. Two words of the entry belong to the keyspace:
 *
 *     META            | usage stamp: 28 bits | is text | snapshot mark | is raw | is object |
 *     HEAP_POSITION   where its deadline stands in `deadlines`, or NOT_QUEUED
 */

import { type Arena, type Handle, NONE } from '../structures/arena.ts';
import { DeadlineHeap, NOT_QUEUED } from '../structures/deadline-heap.ts';
import { Dict, FIRST_OWN_WORD } from '../structures/dict.ts';
import { Slice } from '../util/bytes/slice.ts';
import { ChurnMap, type ChurnSet } from '../util/churn-map.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { Objects } from './objects.ts';
import { STAMP_BITS, type Usage } from './usage.ts';
import type { Resources, Value } from './value.ts';

const META = FIRST_OWN_WORD;
const HEAP_POSITION = FIRST_OWN_WORD + 1;

const IS_OBJECT = 1;
const IS_RAW = 2;
const MARK = 4;
const IS_TEXT = 8;
const FORMS = IS_OBJECT | IS_RAW | IS_TEXT;
const STAMP_SHIFT = 32 - STAMP_BITS;
const FLAGS = (1 << STAMP_SHIFT) - 1;

const FAR_DEADLINE_BYTES = 120;

export class Keyspace {
  readonly dict: Dict;
  readonly deadlines: DeadlineHeap;
  /** The hashes that have expiring fields, by their earliest. */
  readonly fieldDeadlines: DeadlineHeap;
  private readonly arena: Arena;
  private readonly objects: Objects;
  /** Deadlines beyond 2^53 ms, which the heap's doubles only approximate. */
  private readonly farDeadlines = new ChurnMap<Handle, bigint>();
  private readonly secondaryIndexes = new Map<unknown, unknown>();
  /** The value of the mark bit that means "the snapshot is done with this entry". */
  private mark = 0;

  constructor(resources: Resources) {
    const { arena, hasher } = resources;
    this.arena = arena;
    this.dict = new Dict(arena, hasher, 2);
    this.deadlines = new DeadlineHeap(arena, (entry, position) => arena.setWord(entry, HEAP_POSITION, position));
    this.objects = new Objects(resources, this.dict);
    this.fieldDeadlines = this.objects.fieldDeadlines;
  }

  get versionedValues(): ChurnSet<Value> {
    return this.objects.versioned;
  }

  /** Whether any key or field has a deadline. */
  get hasDeadlines(): boolean {
    return this.deadlines.size + this.fieldDeadlines.size > 0;
  }

  /** The table's one index of this class, which values keep up to date themselves. See `Value.onPlaced`. */
  secondaryIndex<T>(type: new () => T): T {
    if (!this.secondaryIndexes.has(type)) this.secondaryIndexes.set(type, new type());
    return this.secondaryIndexes.get(type) as T;
  }

  /** Adds a key that is not there yet. */
  add(key: Slice, value: Slice | Value, stamp: number): Handle {
    const entry = this.dict.add(key, this.bytesFor(value));
    this.arena.setWord(entry, META, (stamp << STAMP_SHIFT) | this.mark);
    this.arena.setWord(entry, HEAP_POSITION, NOT_QUEUED);
    this.fill(entry, value);
    return entry;
  }

  /** Swaps the value and keeps the rest. A string must not be borrowed from this entry, which may move. */
  replace(entry: Handle, key: Slice, value: Slice | Value): Handle {
    if (value instanceof Slice && (this.arena.word(entry, META) & FORMS) === 0) {
      const { buffer, start, end } = this.dict.payload(entry);
      // Fast path: a plain string is overwritten in place by another of its length.
      if (end - start === value.length) {
        value.copyTo(buffer, start);
        return entry;
      }
    }
    if (this.isObject(entry)) this.releaseObject(entry)?.dispose();
    const moved = this.resize(entry, key, this.bytesFor(value), 0);
    this.setFlag(moved, IS_RAW | IS_TEXT, 0);
    this.fill(moved, value);
    return moved;
  }

  /** Follows an edit of the object, which must not be used afterwards. The entry may move. */
  save(entry: Handle, key: Slice, value: Value): Handle {
    return this.objects.save(entry, value) ? entry : this.replace(entry, key, value);
  }

  /** Changes the length of the payload, preserving its first `keep` bytes. The entry may move. */
  resize(entry: Handle, key: Slice, length: number, keep: number): Handle {
    return this.follow(entry, this.dict.resizePayload(entry, key, length, keep));
  }

  /**
   * Moves the key's bytes out of the pages that the arena is evacuating. A packed value on the heap is moved by
   * copying it. A large one stays: its records were made together and go together, so they strand little.
   */
  evacuate(entry: Handle): void {
    const moved = this.follow(entry, this.dict.evacuate(entry));
    if (!this.isObject(moved)) return;
    this.objects.follow(moved);
    if (this.isInline(moved)) return;
    const value = this.object(moved);
    if (value.packing !== undefined) this.replace(moved, this.dict.key(moved), value.clone());
  }

  remove(entry: Handle, key: Slice): void {
    if (this.isObject(entry)) this.releaseObject(entry)?.dispose();
    this.setDeadline(entry, undefined);
    this.dict.remove(entry, key);
  }

  /** Prefetches what a lookup of the keys will read into the CPU's cache. See `Dict.prefetch`. */
  prefetch(keys: readonly Slice[], found: Int32Array): void {
    this.dict.prefetch(keys, found);
    if (this.deadlines.size === 0) return;
    for (let i = 0; i < keys.length; i++) {
      if (found[i] !== NONE) this.arena.keep(this.deadlines.deadlineAt(this.arena.word(found[i], HEAP_POSITION)));
    }
  }

  isObject(entry: Handle): boolean {
    return (this.arena.word(entry, META) & IS_OBJECT) !== 0;
  }

  value(entry: Handle): Slice | Value {
    return this.isObject(entry) ? this.object(entry) : this.dict.payload(entry);
  }

  /** Whether the object lies in the entry itself, so that `object` gives only a view of it. */
  isInline(entry: Handle): boolean {
    return this.objects.isInline(entry);
  }

  object(entry: Handle): Value {
    return this.objects.get(entry);
  }

  /** Takes the object out without disposing of it. The entry must then be refilled or removed, which ends a view. */
  takeObject(entry: Handle): Value {
    return this.releaseObject(entry) ?? this.object(entry);
  }

  /** Whether the string was edited in place. Redis calls that the `raw` encoding, however short the string is. */
  isRaw(entry: Handle): boolean {
    return (this.arena.word(entry, META) & IS_RAW) !== 0;
  }

  setRaw(entry: Handle): void {
    this.setFlag(entry, IS_RAW, IS_RAW);
  }

  /** Whether Redis would hold the string as text even if it spells an integer, as it does after INCRBYFLOAT. */
  isText(entry: Handle): boolean {
    return (this.arena.word(entry, META) & IS_TEXT) !== 0;
  }

  setText(entry: Handle): void {
    this.setFlag(entry, IS_TEXT, IS_TEXT);
  }

  stamp(entry: Handle): number {
    return this.arena.word(entry, META) >>> STAMP_SHIFT;
  }

  setStamp(entry: Handle, stamp: number): void {
    this.arena.setWord(entry, META, (stamp << STAMP_SHIFT) | (this.arena.word(entry, META) & FLAGS));
  }

  /** Gives the entry the stamp that it has after a lookup. */
  noteUse(entry: Handle, usage: Usage): void {
    const words = this.arena.wordsOf(entry);
    const at = this.arena.firstWord(entry) + META;
    words[at] = (usage.afterLookup(words[at] >>> STAMP_SHIFT) << STAMP_SHIFT) | (words[at] & FLAGS);
  }

  hasDeadline(entry: Handle): boolean {
    return this.arena.word(entry, HEAP_POSITION) !== NOT_QUEUED;
  }

  deadline(entry: Handle): Int64 | undefined {
    const position = this.arena.word(entry, HEAP_POSITION);
    if (position === NOT_QUEUED) return undefined;
    const deadline = this.deadlines.deadlineAt(position);
    return deadline > Number.MAX_SAFE_INTEGER ? this.farDeadlines.get(entry) : deadline;
  }

  setDeadline(entry: Handle, deadline: Int64 | undefined): void {
    if (deadline === undefined && this.deadlines.size === 0) return;
    const position = this.arena.word(entry, HEAP_POSITION);
    if (this.farDeadlines.size > 0) this.dropFarDeadline(entry);
    if (typeof deadline === 'bigint') {
      this.farDeadlines.set(entry, deadline);
      this.arena.account(FAR_DEADLINE_BYTES);
    }
    if (deadline !== undefined) this.deadlines.set(position, entry, Number(deadline));
    else if (position !== NOT_QUEUED) this.deadlines.remove(position);
  }

  nextFieldDeadline(entry: Handle): number {
    return this.isObject(entry) ? this.objects.nextFieldDeadline(entry) : Infinity;
  }

  /** Unmarks every entry at once, by changing what the bit means. All must be marked when this is called. */
  unmarkAll(): void {
    this.mark ^= MARK;
  }

  /** Marks the entry, and says whether it was unmarked. New entries start out marked. */
  claim(entry: Handle): boolean {
    if ((this.arena.word(entry, META) & MARK) === this.mark) return false;
    this.setFlag(entry, MARK, this.mark);
    return true;
  }

  dispose(): void {
    this.deadlines.dispose();
    this.fieldDeadlines.dispose();
    for (const entry of this.farDeadlines.keys()) this.dropFarDeadline(entry);
    this.dict.dispose((entry) => {
      // V8 may hold on to the table while it compiles, so the table must let go of each value.
      if (this.isObject(entry)) this.objects.release(entry)?.dispose();
    });
  }

  /** Updates the heap of deadlines after an entry has moved. */
  private follow(entry: Handle, moved: Handle): Handle {
    if (moved !== entry && this.hasDeadline(moved)) {
      this.setDeadline(moved, this.farDeadlines.get(entry) ?? this.deadline(moved));
      this.dropFarDeadline(entry);
    }
    return moved;
  }

  private dropFarDeadline(entry: Handle): void {
    if (this.farDeadlines.delete(entry)) this.arena.account(-FAR_DEADLINE_BYTES);
  }

  private bytesFor(value: Slice | Value): number {
    return value instanceof Slice ? value.length : this.objects.bytesFor(value);
  }

  private fill(entry: Handle, value: Slice | Value): void {
    if (value instanceof Slice) {
      value.copyTo(this.arena.bytes(entry), this.dict.payloadStart(entry));
      return;
    }
    this.setFlag(entry, IS_OBJECT, IS_OBJECT);
    value.onPlaced?.(this, this.dict.key(entry));
    this.objects.put(entry, value);
  }

  private releaseObject(entry: Handle): Value | undefined {
    this.setFlag(entry, IS_OBJECT, 0);
    const value = this.objects.release(entry);
    value?.onRemoved?.();
    return value;
  }

  private setFlag(entry: Handle, flag: number, bits: number): void {
    this.arena.setWord(entry, META, (this.arena.word(entry, META) & ~flag) | bits);
  }
}
