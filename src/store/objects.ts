/**
 * How a keyspace holds the values that are not strings. The first byte of the entry's payload, its *form*, tells
 * which of two ways:
 *
 *     on the heap   | form | queue position | index into `onHeap` |
 *     inline        | form | queue position, if its fields may expire | listpack or intset |
 *
 * A hash of two short fields is twenty bytes, and the objects that describe it would be two hundred, all of them for
 * the garbage collector to trace. So a small collection is kept *inline*, beside its key as a string is, and has no
 * objects. Each lookup opens a *view*: a value of the usual class, on a loan of those bytes, that is thrown away after
 * the command. Like a slice, it lasts until its key next changes.
 *
 * An edit that fits the entry is made in place. One that does not takes the view to a record of its own, from which
 * the keyspace refills the entry. If the value has outgrown MAX_INLINE_BYTES, the view itself stays, on the heap.
 */
import type { Arena, Handle } from '../structures/arena.ts';
import { DeadlineHeap, NOT_QUEUED } from '../structures/deadline-heap.ts';
import type { Dict } from '../structures/dict.ts';
import { Loan, MAX_INLINE_BYTES, type Packing } from '../structures/loan.ts';
import type { WideBytes } from '../util/bytes/slice.ts';
import { ChurnSet } from '../util/churn-map.ts';
import { Form, type InlineType, type Resources, typeOf, type Value } from './value.ts';

/** What a value object and its place in `onHeap` take on the JavaScript heap. */
export const OBJECT_BYTES = 80;

/** An inline value's form has its type's code above the bits of `Form`. No collection's code is 0. */
const TYPE_SHIFT = 4;
const ON_HEAP = Form.timed;

/** Offsets in the payload. */
const QUEUE_POSITION = 1;
const INDEX = QUEUE_POSITION + 4;
const ON_HEAP_BYTES = INDEX + 4;

export class Objects {
  /** The hashes that have expiring fields, by their earliest. */
  readonly fieldDeadlines: DeadlineHeap;
  /** The values that may raise an RDB file's version, which must be known before the keys are walked. */
  readonly versioned = new ChurnSet<Value>();
  private readonly arena: Arena;
  private readonly onHeap: (Value | undefined)[] = [];
  private readonly vacantIndexes: number[] = [];
  /** By type code. Each is learnt from the first value of its type, so that an unused type's code is never loaded. */
  private readonly inlineTypes: InlineType[] = [];

  constructor(
    private readonly resources: Resources,
    private readonly dict: Dict,
  ) {
    const { arena } = resources;
    this.arena = arena;
    this.fieldDeadlines = new DeadlineHeap(arena, (entry, position) => {
      arena.view(entry).setInt32(dict.payloadStart(entry) + QUEUE_POSITION, position, true);
    });
  }

  /** The length of the payload that `put` needs. */
  bytesFor(value: Value): number {
    const packing = inlinePacking(value);
    return packing === undefined ? ON_HEAP_BYTES : prefixBytes(value.packingForm) + packing.inlineLength;
  }

  isInline(entry: Handle): boolean {
    return this.arena.bytes(entry)[this.dict.payloadStart(entry)] !== ON_HEAP;
  }

  get(entry: Handle): Value {
    const buffer = this.arena.bytes(entry);
    const start = this.dict.payloadStart(entry);
    if (buffer[start] === ON_HEAP) return this.onHeap[buffer.wide.getInt32(start + INDEX, true)] as Value;
    return this.open(entry, buffer, start);
  }

  /** Fills a payload of the right length. A value that goes inline is disposed of. */
  put(entry: Handle, value: Value): void {
    const buffer = this.arena.bytes(entry);
    const start = this.dict.payloadStart(entry);
    const packing = inlinePacking(value);
    const form = packing === undefined ? ON_HEAP : this.inlineForm(value);
    buffer[start] = form;
    if (packing === undefined) buffer.wide.setInt32(start + INDEX, this.keepOnHeap(value), true);
    else packing.inlineBytes().copyTo(buffer, start + prefixBytes(form));
    if (form & Form.timed) {
      buffer.wide.setInt32(start + QUEUE_POSITION, NOT_QUEUED, true);
      this.requeue(entry, value.nextFieldDeadline);
    }
    if (packing !== undefined) value.dispose();
  }

  /** Takes note of an edit. False if the value is a view that has left the entry, which must then be refilled. */
  save(entry: Handle, value: Value): boolean {
    const buffer = this.arena.bytes(entry);
    const start = this.dict.payloadStart(entry);
    const form = buffer[start];
    if (form !== ON_HEAP) {
      const { packing } = value;
      if (packing === undefined || !packing.isOnLoan) return false;
      buffer[start] = ((form >> TYPE_SHIFT) << TYPE_SHIFT) | value.packingForm;
      this.dict.setPayloadLength(entry, packing.inlineBytes().end - start);
    }
    if (form & Form.timed) this.requeue(entry, value.nextFieldDeadline);
    return true;
  }

  /** Lets go of the value, and returns it if it was on the heap. The entry must then be refilled or removed. */
  release(entry: Handle): Value | undefined {
    this.requeue(entry, Infinity);
    if (this.isInline(entry)) return undefined;
    const index = this.arena.view(entry).getInt32(this.dict.payloadStart(entry) + INDEX, true);
    const value = this.onHeap[index] as Value;
    this.onHeap[index] = undefined;
    this.vacantIndexes.push(index);
    if (value.mayRaiseRdbVersion) this.versioned.delete(value);
    this.arena.account(-OBJECT_BYTES);
    return value;
  }

  /** When the first of the value's fields expires. */
  nextFieldDeadline(entry: Handle): number {
    const position = this.queuePosition(entry);
    return position === NOT_QUEUED ? Infinity : this.fieldDeadlines.deadlineAt(position);
  }

  /** Tells the heap of field deadlines where an entry has moved to. */
  follow(moved: Handle): void {
    this.requeue(moved, this.nextFieldDeadline(moved));
  }

  private open(entry: Handle, buffer: WideBytes, start: number): Value {
    const { arena } = this;
    const form = buffer[start];
    const at = start + prefixBytes(form);
    const room = Math.min(arena.offset(entry) + arena.capacity(entry) - at, MAX_INLINE_BYTES);
    const loan = new Loan(buffer, at, start + this.dict.payloadLength(entry) - at, room);
    return this.inlineTypes[form >> TYPE_SHIFT].open(this.resources, form, loan);
  }

  private inlineForm(value: Value): number {
    const type = typeOf(value) as InlineType;
    this.inlineTypes[type.typeCode] = type;
    return (type.typeCode << TYPE_SHIFT) | value.packingForm;
  }

  /** Returns its index. */
  private keepOnHeap(value: Value): number {
    const index = this.vacantIndexes.pop() ?? this.onHeap.length;
    this.onHeap[index] = value;
    if (value.mayRaiseRdbVersion) this.versioned.add(value);
    this.arena.account(OBJECT_BYTES);
    return index;
  }

  private queuePosition(entry: Handle): number {
    if (this.fieldDeadlines.size === 0) return NOT_QUEUED;
    const buffer = this.arena.bytes(entry);
    const start = this.dict.payloadStart(entry);
    return buffer[start] & Form.timed ? buffer.wide.getInt32(start + QUEUE_POSITION, true) : NOT_QUEUED;
  }

  private requeue(entry: Handle, deadline: number): void {
    const position = this.queuePosition(entry);
    if (deadline !== Infinity) this.fieldDeadlines.set(position, entry, deadline);
    else if (position !== NOT_QUEUED) this.fieldDeadlines.remove(position);
  }
}

function inlinePacking({ packing }: Value): Packing | undefined {
  return packing !== undefined && packing.inlineLength <= MAX_INLINE_BYTES ? packing : undefined;
}

function prefixBytes(form: number): number {
  return form & Form.timed ? INDEX : QUEUE_POSITION;
}
