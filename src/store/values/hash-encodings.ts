/** The three ways to hold a hash's fields. They only store; `Hash` decides which of them is in use. */
import { type Arena, type Handle, NONE } from '../../structures/arena.ts';
import { DeadlineHeap, EARLIEST, NOT_QUEUED } from '../../structures/deadline-heap.ts';
import { Dict, FIRST_OWN_WORD } from '../../structures/dict.ts';
import type { Steps } from '../../structures/frozen-dict.ts';
import { ABSENT, FIRST, Listpack } from '../../structures/listpack.ts';
import { asBriefSlice, asSlice, type Element } from '../../structures/listpack-format.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Random } from '../../util/random.ts';
import type { Resources } from '../value.ts';

/** The deadline of a field that has none. It compares as later than any other, which is what GT and LT want. */
export const NEVER = Infinity;

/** Returning false ends a `forEach`. The hash must not change meanwhile. */
export type FieldVisitor = (field: Element, value: Element, deadline: number) => unknown;

/** `field value field value ...`, in order of arrival. */
export class PackedFields extends Listpack {
  get encoding(): 'listpack' | 'listpackex' {
    return 'listpack';
  }

  get size(): number {
    return this.count / this.stride;
  }

  get earliestDeadline(): number {
    return this.count === 0 ? NEVER : this.deadlineAt(FIRST);
  }

  earliestField(): Slice {
    return this.get(FIRST);
  }

  value(field: Element): Element | undefined {
    const position = this.find(field, this.stride);
    return position === ABSENT ? undefined : this.element(this.next(position));
  }

  deadline(field: Element): number | undefined {
    const position = this.find(field, this.stride);
    return position === ABSENT ? undefined : this.deadlineAt(position);
  }

  /** Whether the field is new. One that was there keeps its deadline. */
  put(field: Element, value: Element): boolean {
    const position = this.find(field, this.stride);
    if (position === ABSENT) this.add(field, value, NEVER);
    else this.replace(this.next(position), value);
    return position === ABSENT;
  }

  /** Adds a field that is not there yet. */
  add(field: Element, value: Element, _deadline: number): void {
    this.insertPair(this.end, field, value);
  }

  delete(field: Element): boolean {
    const position = this.find(field, this.stride);
    if (position === ABSENT) return false;
    this.remove(position, this.stride);
    return true;
  }

  forEach(visit: FieldVisitor): void {
    for (let at = FIRST; at < this.end; at = this.next(at, this.stride)) if (this.visitAt(at, visit) === false) return;
  }

  visitRandom(random: Random, visit: FieldVisitor): void {
    this.visitAt(this.seek(random.below(this.size) * this.stride), visit);
  }

  /** The elements that each field takes. */
  protected get stride(): number {
    return 2;
  }

  protected deadlineAt(_position: number): number {
    return NEVER;
  }

  private visitAt(position: number, visit: FieldVisitor): unknown {
    return visit(this.element(position), this.element(this.next(position)), this.deadlineAt(position));
  }
}

/** How a listpack spells NEVER. */
const PACKED_NEVER = 0;

/**
 * `field value deadline ...`, ordered by deadline, so the next field to expire is always the first. That is why a
 * field changes its place in HGETALL when it gains or loses a deadline.
 */
export class TimedPackedFields extends PackedFields {
  override get encoding(): 'listpackex' {
    return 'listpackex';
  }

  override add(field: Element, value: Element, deadline: number): void {
    this.insert(this.insertPair(this.placeFor(deadline), field, value), packedDeadline(deadline));
  }

  setDeadline(field: Element, deadline: number): void {
    const position = this.find(field, this.stride);
    if (deadline === NEVER && this.deadlineAt(position) === NEVER) return;
    const moved = this.move(position, this.stride, this.placeFor(deadline));
    this.replace(this.next(moved, 2), packedDeadline(deadline));
  }

  protected override get stride(): number {
    return 3;
  }

  protected override deadlineAt(position: number): number {
    const stored = this.number(this.next(position, 2));
    return stored === PACKED_NEVER ? NEVER : stored;
  }

  /** A field goes before others with the same deadline, but after others without one. */
  private placeFor(deadline: number): number {
    const { end } = this;
    let at = deadline === NEVER ? end : FIRST;
    while (at < end) {
      const last = this.next(at, 2);
      const stored = this.number(last);
      if (stored === PACKED_NEVER || stored >= deadline) break;
      at = this.next(last);
    }
    return at;
  }
}

/** A deadline of 0, which a replica may be told to keep, must not pass for none. */
function packedDeadline(deadline: number): number {
  return deadline === NEVER ? PACKED_NEVER : Math.max(deadline, 1);
}

/** The entry's own word: where it stands in the heap of deadlines. */
const HEAP_POSITION = FIRST_OWN_WORD;
/** What the table, its dict and its heap take on the JavaScript heap. */
const TABLE_OBJECT_BYTES = 540;

/** A dict from field to value, and a heap of the entries that have a deadline. */
export class FieldTable {
  private readonly arena: Arena;
  readonly dict: Dict;
  private readonly deadlines: DeadlineHeap;
  private entryBytes = 0;

  constructor({ arena, hasher }: Resources, expected: number) {
    this.arena = arena;
    this.dict = new Dict(arena, hasher, 1);
    this.dict.reserve(expected);
    this.deadlines = new DeadlineHeap(arena, (entry, position) => arena.setWord(entry, HEAP_POSITION, position));
    arena.account(TABLE_OBJECT_BYTES);
  }

  get encoding(): 'hashtable' {
    return 'hashtable';
  }

  get size(): number {
    return this.dict.size;
  }

  get memoryUsage(): number {
    return TABLE_OBJECT_BYTES + this.dict.tableBytes + this.entryBytes + this.deadlines.memoryUsage;
  }

  get earliestDeadline(): number {
    return this.deadlines.earliest;
  }

  earliestField(): Slice {
    return this.dict.key(this.deadlines.entryAt(EARLIEST));
  }

  value(field: Element): Element | undefined {
    const entry = this.dict.find(asSlice(field));
    return entry === NONE ? undefined : this.dict.payload(entry);
  }

  deadline(field: Element): number | undefined {
    const entry = this.dict.find(asSlice(field));
    return entry === NONE ? undefined : this.deadlineOf(entry);
  }

  put(field: Element, value: Element): boolean {
    const { dict } = this;
    const key = asSlice(field);
    const found = dict.find(key);
    if (found === NONE) {
      this.add(key, value, NEVER);
      return true;
    }
    const bytes = asBriefSlice(value);
    this.entryBytes -= dict.entryBytes(found);
    const entry = dict.resizePayload(found, key, bytes.length);
    this.fill(entry, bytes);
    // The heap must follow the entry to its new record.
    if (entry !== found) this.schedule(entry, this.deadlineOf(entry));
    return false;
  }

  add(field: Element, value: Element, deadline: number): void {
    const bytes = asBriefSlice(value);
    const entry = this.dict.add(asSlice(field), bytes.length);
    this.fill(entry, bytes);
    this.arena.setWord(entry, HEAP_POSITION, NOT_QUEUED);
    if (deadline !== NEVER) this.schedule(entry, deadline);
  }

  setDeadline(field: Element, deadline: number): void {
    this.schedule(this.dict.find(asSlice(field)), deadline);
  }

  delete(field: Element): boolean {
    const key = asSlice(field);
    const entry = this.dict.find(key);
    if (entry === NONE) return false;
    this.schedule(entry, NEVER);
    this.entryBytes -= this.dict.entryBytes(entry);
    this.dict.remove(entry, key);
    return true;
  }

  forEach(visit: FieldVisitor): void {
    // biome-ignore lint/suspicious/useIterableCallbackReturn: returning false ends the walk of a dict
    this.dict.forEach((entry, hash) => this.visitEntry(entry, visit, this.dict.hashedKey(entry, hash)));
  }

  scan(cursor: number, visit: FieldVisitor): number {
    return this.dict.scan(cursor, (entry) => this.visitEntry(entry, visit));
  }

  freeze(visit: FieldVisitor): Steps {
    return this.dict.freeze((entry) => this.visitEntry(entry, visit)).steps();
  }

  visitRandom(random: Random, visit: FieldVisitor): void {
    this.visitEntry(this.dict.randomEntry(random), visit);
  }

  dispose(): void {
    this.deadlines.dispose();
    this.dict.dispose();
    this.arena.account(-TABLE_OBJECT_BYTES);
  }

  private visitEntry(entry: Handle, visit: FieldVisitor, field: Slice = this.dict.key(entry)): unknown {
    return visit(field, this.dict.payload(entry), this.deadlineOf(entry));
  }

  private fill(entry: Handle, value: Slice): void {
    const { buffer, start } = this.dict.payload(entry);
    value.copyTo(buffer, start);
    this.entryBytes += this.dict.entryBytes(entry);
  }

  private deadlineOf(entry: Handle): number {
    const position = this.arena.word(entry, HEAP_POSITION);
    return position === NOT_QUEUED ? NEVER : this.deadlines.deadlineAt(position);
  }

  private schedule(entry: Handle, deadline: number): void {
    this.dict.beforeChange(entry);
    const position = this.arena.word(entry, HEAP_POSITION);
    if (deadline !== NEVER) this.deadlines.set(position, entry, deadline);
    else if (position !== NOT_QUEUED) this.deadlines.remove(position);
  }
}
