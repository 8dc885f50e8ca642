/**
 * A map from fields to values, in which each field may have a deadline of its own. It has three encodings:
 *
 *     listpack     at most `hash-max-listpack-entries` fields, no string longer than `hash-max-listpack-value`
 *     listpackex   the same with a deadline after each value, from the first time that a command asks for one
 *     hashtable    anything
 *
 * A hash only ever moves down this list. A small one that is a hashtable only for a long string, as a session often
 * is, stays packed underneath: see `Form.outgrown`.
 *
 * It keeps deadlines but never reads the clock. The database asks for `nextFieldDeadline` and has the expired
 * fields dropped before any command sees the hash, so nothing here needs to skip them.
 *
 * Fields and values are `Element`s: a string that spells an integer may be given, and may come back, as that integer.
 */
import type { Dict } from '../../structures/dict.ts';
import type { Steps } from '../../structures/frozen-dict.ts';
import { type Element, textLength } from '../../structures/listpack-format.ts';
import { type Loan, MAX_INLINE_BYTES } from '../../structures/loan.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { Digest } from '../digest.ts';
import { EventClass } from '../events.ts';
import {
  asBytes,
  asInteger,
  asPairs,
  asRecord,
  isRecord,
  type Plain,
  type PlainBytes,
  plainBytes,
  plainPairs,
} from '../plain.ts';
import { build, Form, type Resources, TypeCode, Value, type ValueView } from '../value.ts';
import { FieldTable, type FieldVisitor, NEVER, PackedFields, TimedPackedFields } from './hash-encodings.ts';

export { type FieldVisitor, NEVER };

/** The latest deadline that a field can have: Redis keeps 48 bits for it, and reserves two of those. */
export const MAX_FIELD_DEADLINE = 2 ** 46 - 1;

type Fields = PackedFields | FieldTable;

export interface HashView
  extends ValueView,
    Readonly<Pick<Hash, 'size' | 'nextFieldDeadline' | 'get' | 'deadline' | 'forEach' | 'scan' | 'visitRandom'>> {}

export class Hash extends Value {
  static readonly typeName = 'hash';
  static readonly typeCode = TypeCode.hash;
  static readonly eventClass = EventClass.hash;
  declare readonly view: HashView;

  constructor(
    private readonly resources: Resources,
    private fields: Fields = new PackedFields(resources.arena, MAX_INLINE_BYTES),
    private isOutgrown = false,
  ) {
    super();
  }

  static open(resources: Resources, form: number, loan: Loan): Hash {
    const { arena } = resources;
    const fields = form & Form.timed ? new TimedPackedFields(arena, loan) : new PackedFields(arena, loan);
    return new Hash(resources, fields, (form & Form.outgrown) !== 0);
  }

  /**
   * A copy of a well-formed listpack of `count` elements, with distinct fields. In a `listpackex` each value is
   * followed by its deadline, in ascending order, and then by 0 for the fields that have none.
   */
  static fromListpack(resources: Resources, bytes: Slice, count: number, encoding: PackedFields['encoding']): Hash {
    const Packed = encoding === 'listpack' ? PackedFields : TimedPackedFields;
    const hash = new Hash(resources, new Packed(resources.arena, { bytes, count }));
    hash.reserve(hash.size);
    return hash;
  }

  /** An object or a Map of values. A field with a deadline has `{ value, expiresAt }`, in Unix milliseconds. */
  static fromPlain(resources: Resources, plain: unknown): Hash {
    return build(new Hash(resources), (hash) => {
      for (const [field, content] of asPairs(plain, 'a hash')) {
        const { value, expiresAt } = isRecord(content)
          ? asRecord(content, 'a hash field', ['value', 'expiresAt'])
          : { value: content };
        const deadline = expiresAt === undefined ? NEVER : asInteger(expiresAt, 'expiresAt', 1, MAX_FIELD_DEADLINE);
        hash.set(asBytes(field, "a hash field's name"), asBytes(value, "a hash field's value"), deadline);
      }
    });
  }

  get encoding(): Fields['encoding'] {
    return this.isOutgrown ? 'hashtable' : this.fields.encoding;
  }

  get size(): number {
    return this.fields.size;
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  get memoryUsage(): number {
    return this.fields.memoryUsage;
  }

  override get index(): Dict | undefined {
    return this.fields instanceof FieldTable ? this.fields.dict : undefined;
  }

  override get packing(): PackedFields | undefined {
    return this.fields instanceof FieldTable ? undefined : this.fields;
  }

  override get packingForm(): number {
    return (this.fields instanceof TimedPackedFields ? Form.timed : 0) | (this.isOutgrown ? Form.outgrown : 0);
  }

  override get nextFieldDeadline(): number {
    return this.fields.earliestDeadline;
  }

  /** The listpack, as Redis stores it. A hashtable has no such form. */
  serialized(): Slice | undefined {
    return this.isOutgrown ? undefined : this.packing?.serialized();
  }

  get(field: Element): Element | undefined {
    return this.fields.value(field);
  }

  /** NEVER for a field without one, and undefined if there is no such field. */
  deadline(field: Element): number | undefined {
    return this.fields.deadline(field);
  }

  forEach(visit: FieldVisitor): void {
    this.fields.forEach(visit);
  }

  /** Visits one step of a SCAN cursor and returns the next. A packed hash is small, so it is all one step. */
  scan(cursor: number, visit: FieldVisitor): number {
    if (this.fields instanceof FieldTable) return this.fields.scan(cursor, visit);
    this.fields.forEach((field, value, deadline) => void visit(field, value, deadline));
    return 0;
  }

  /** Visits the fields as they are now, in steps, however they change meanwhile. Only if it has an index. */
  freeze(visit: FieldVisitor): Steps {
    return (this.fields as FieldTable).freeze(visit);
  }

  /** Each field is equally likely. The hash must not be empty. */
  visitRandom(visit: FieldVisitor): void {
    this.fields.visitRandom(this.resources.random, visit);
  }

  /** Says that `count` fields are coming, so that the hash can skip an encoding that it would outgrow. */
  reserve(count: number): void {
    if (this.fields instanceof FieldTable) return;
    if (count > this.resources.settings['hash-max-listpack-entries']) this.becomeTable(count);
  }

  /** As `reserve`, given the `field value` pairs themselves. */
  reserveFor(pairs: readonly Slice[]): void {
    this.reserve(Math.floor(pairs.length / 2));
    for (const word of pairs) this.admit(word);
  }

  /** Whether the field is new. Any deadline it had is replaced. Nothing given may be borrowed from this hash. */
  set(field: Element, value: Element, deadline: number = NEVER): boolean {
    const isNew = this.setKeepingDeadline(field, value);
    if (deadline !== NEVER || (!isNew && this.nextFieldDeadline !== NEVER)) {
      this.timedFields().setDeadline(field, deadline);
    }
    return isNew;
  }

  setKeepingDeadline(field: Element, value: Element): boolean {
    this.admit(field);
    this.admit(value);
    const isNew = this.fields.put(field, value);
    this.reserve(this.size);
    if (this.isOutgrown && (this.packing?.byteLength ?? 0) > MAX_INLINE_BYTES) this.becomeTable(this.size);
    this.changes++;
    return isNew;
  }

  delete(field: Element): boolean {
    const wasThere = this.fields.delete(field);
    if (wasThere) this.changes++;
    return wasThere;
  }

  /** Gives a field that exists a deadline, or takes it away with NEVER. */
  setDeadline(field: Element, deadline: number): void {
    this.timedFields().setDeadline(field, deadline);
    this.changes++;
  }

  /** Moves to an encoding that has room for deadlines. */
  allowDeadlines(): void {
    this.timedFields();
  }

  override dropExpiredFields(now: number, limit: number): Slice[] {
    const dropped: Slice[] = [];
    while (dropped.length < limit && this.nextFieldDeadline < now) {
      const field = this.fields.earliestField().copy();
      this.fields.delete(field);
      dropped.push(field);
    }
    return dropped;
  }

  clone(): Hash {
    const { fields, resources } = this;
    if (fields instanceof FieldTable) return new Hash(resources, this.copyInto(new FieldTable(resources, fields.size)));
    const Packed = fields instanceof TimedPackedFields ? TimedPackedFields : PackedFields;
    const copy = new Packed(resources.arena, fields);
    return new Hash(resources, copy, this.isOutgrown);
  }

  digest(digest: Digest): void {
    this.forEach((field, value, deadline) => {
      const pair = new Digest().append(field).append(value);
      digest.add(deadline === NEVER ? pair : pair.add('!!hexpire!!'));
    });
  }

  toPlain(): Plain {
    const pairs: [PlainBytes, Plain][] = [];
    this.forEach((field, content, expiresAt) => {
      const value = plainBytes(content);
      pairs.push([plainBytes(field), expiresAt === NEVER ? value : { value, expiresAt }]);
    });
    return plainPairs(pairs);
  }

  dispose(): void {
    this.fields.dispose();
  }

  /** Takes the encoding that a field or a value of this length calls for. */
  private admit(element: Element): void {
    if (this.fields instanceof FieldTable) return;
    const length = textLength(element);
    if (length <= this.resources.settings['hash-max-listpack-value']) return;
    if (length > MAX_INLINE_BYTES) this.becomeTable(this.size);
    else this.isOutgrown = true;
  }

  private timedFields(): TimedPackedFields | FieldTable {
    const { fields } = this;
    if (fields instanceof FieldTable || fields instanceof TimedPackedFields) return fields;
    return this.moveInto(new TimedPackedFields(this.resources.arena, MAX_INLINE_BYTES));
  }

  private becomeTable(expectedSize: number): void {
    this.moveInto(new FieldTable(this.resources, expectedSize));
  }

  private moveInto<F extends Fields>(target: F): F {
    this.copyInto(target);
    this.fields.dispose();
    this.fields = target;
    return target;
  }

  private copyInto<F extends Fields>(target: F): F {
    this.fields.forEach((field, value, deadline) => {
      target.add(field, value, deadline);
    });
    return target;
  }
}
