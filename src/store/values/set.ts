/**
 * A set of strings, held in the most compact of three encodings that its members allow:
 *
 *     intset      only integers, at most `set-max-intset-entries` of them
 *     listpack    at most `set-max-listpack-entries` members, none longer than `set-max-listpack-value`
 *     hashtable   anything
 *
 * Adding a member can move the set down this list. Removing one never moves it back, so a set that hovers around a
 * threshold is not converted again and again. A small set that is a hashtable only for a long member stays
 * packed underneath: see `Form.outgrown`.
 *
 * A member is an `Element`: a string that spells an integer may be given, and may come back, as that integer.
 */
import type { Dict } from '../../structures/dict.ts';
import type { Steps } from '../../structures/frozen-dict.ts';
import { type Element, packed, textLength } from '../../structures/listpack-format.ts';
import { type Loan, MAX_INLINE_BYTES } from '../../structures/loan.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import type { Digest } from '../digest.ts';
import { EventClass } from '../events.ts';
import { asBytes, asItems, type Plain, plainBytes } from '../plain.ts';
import { build, Form, type Resources, TypeCode, Value, type ValueView } from '../value.ts';
import { IntegerMembers, type Members, MemberTable, type MemberVisitor, PackedMembers } from './set-encodings.ts';

export type SetEncoding = Members['encoding'];

export interface SetView
  extends ValueView,
    Readonly<Pick<SetValue, 'size' | 'has' | 'forEach' | 'scan' | 'visitRandom'>> {
  readonly encoding: SetEncoding;
}

export class SetValue extends Value {
  static readonly typeName = 'set';
  static readonly typeCode = TypeCode.set;
  static readonly eventClass = EventClass.set;
  declare readonly view: SetView;

  constructor(
    private readonly resources: Resources,
    private members: Members = new IntegerMembers(resources.arena, MAX_INLINE_BYTES),
    private isOutgrown = false,
  ) {
    super();
  }

  static open(resources: Resources, form: number, loan: Loan): SetValue {
    const { arena } = resources;
    const members = form & Form.integers ? new IntegerMembers(arena, loan) : new PackedMembers(arena, loan);
    return new SetValue(resources, members, (form & Form.outgrown) !== 0);
  }

  /** A copy of a well-formed intset. */
  static fromIntset(resources: Resources, bytes: Slice): SetValue {
    return new SetValue(resources, new IntegerMembers(resources.arena, bytes)).withinLimits();
  }

  /** A copy of a well-formed listpack of `count` distinct members. */
  static fromListpack(resources: Resources, bytes: Slice, count: number): SetValue {
    return new SetValue(resources, new PackedMembers(resources.arena, { bytes, count })).withinLimits();
  }

  /** A Set, or an array. */
  static fromPlain(resources: Resources, plain: unknown): SetValue {
    return build(new SetValue(resources), (set) => {
      for (const member of asItems(plain, 'a set')) set.add(asBytes(member, "a set's member"));
    });
  }

  get encoding(): SetEncoding {
    return this.isOutgrown ? 'hashtable' : this.members.encoding;
  }

  get size(): number {
    return this.members.size;
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  get memoryUsage(): number {
    return this.members.memoryUsage;
  }

  override get index(): Dict | undefined {
    return this.members instanceof MemberTable ? this.members.dict : undefined;
  }

  override get packing(): IntegerMembers | PackedMembers | undefined {
    return this.members instanceof MemberTable ? undefined : this.members;
  }

  override get packingForm(): number {
    return this.members instanceof IntegerMembers ? Form.integers : this.isOutgrown ? Form.outgrown : 0;
  }

  /** The intset or the listpack, as Redis stores it. A hashtable has no such form. */
  serialized(): Slice | undefined {
    return this.isOutgrown ? undefined : this.packing?.serialized();
  }

  has(member: Element): boolean {
    return this.members.contains(member);
  }

  forEach(visit: MemberVisitor): void {
    this.members.forEach(visit);
  }

  /** Visits one step of a SCAN cursor and returns the next. A packed set is small, so it is all one step. */
  scan(cursor: number, visit: (member: Element) => void): number {
    if (this.members instanceof MemberTable) return this.members.scan(cursor, visit);
    this.members.forEach((member) => void visit(member));
    return 0;
  }

  /** Visits the members as they are now, in steps, however they change meanwhile. Only if it has an index. */
  freeze(visit: MemberVisitor): Steps {
    const { dict } = this.members as MemberTable;
    return dict.freeze((entry) => visit(dict.key(entry))).steps();
  }

  /** Each member is equally likely. The set must not be empty. */
  visitRandom(visit: (member: Element) => void): void {
    visit(this.members.randomMember(this.resources.random));
  }

  /** Says that `count` members are coming, starting with `first`, so that the set can skip encodings it would outgrow. */
  reserve(count: number, first: Element): void {
    if (this.members instanceof MemberTable) return;
    const { settings } = this.resources;
    if (this.isEmpty && (count > settings['set-max-intset-entries'] || packed(first) instanceof Slice)) {
      this.convert('listpack');
    }
    if (count > this.maxSize) this.convert('hashtable', count);
  }

  /** Says that it will have at least `count` members, so that it can start as the hashtable that it may have to be. */
  expect(count: number): void {
    const { settings } = this.resources;
    const mostPacked = Math.max(settings['set-max-intset-entries'], settings['set-max-listpack-entries']);
    if (count > mostPacked) this.convert('hashtable', count);
  }

  /** Whether the member is new. It must not be borrowed from this set. Knowing that it is spares a listpack's scan. */
  add(member: Element, isKnownNew = false): boolean {
    const isNew = this.include(member, isKnownNew);
    if (isNew) this.changes++;
    return isNew;
  }

  delete(member: Element): boolean {
    const wasThere = this.members.exclude(member);
    if (wasThere) this.changes++;
    return wasThere;
  }

  /** Removes a random member and returns a copy of it. The set must not be empty. */
  pop(): Element {
    const picked = this.members.randomMember(this.resources.random);
    const member = picked instanceof Slice ? picked.copy() : picked;
    this.delete(member);
    return member;
  }

  clear(): void {
    this.changes += this.size;
    this.members.dispose();
    this.members = new IntegerMembers(this.resources.arena);
    this.isOutgrown = false;
  }

  /** Changes the encoding, whatever the thresholds say. Only a set of integers can become an intset. */
  convert(encoding: SetEncoding, expectedSize: number = this.size): void {
    this.isOutgrown = false;
    if (encoding === this.members.encoding) return;
    const old = this.members;
    this.members = this.copyAs(encoding, expectedSize);
    old.dispose();
  }

  /** Becomes an intset if the members allow it. */
  preferIntset(): void {
    let fits = this.encoding !== 'intset' && this.size <= this.resources.settings['set-max-intset-entries'];
    if (!fits) return;
    this.forEach((member) => {
      fits &&= !(packed(member) instanceof Slice);
    });
    if (fits) this.convert('intset');
  }

  clone(): SetValue {
    return new SetValue(this.resources, this.copyAs(this.members.encoding, this.size), this.isOutgrown);
  }

  digest(digest: Digest): void {
    this.forEach((member) => void digest.add(member));
  }

  toPlain(): Plain {
    const members = new Set<Plain>();
    this.forEach((member) => void members.add(plainBytes(member)));
    return members;
  }

  dispose(): void {
    this.members.dispose();
  }

  /** How many members the present encoding may hold. */
  private get maxSize(): number {
    const { members, resources } = this;
    if (members instanceof MemberTable) return Infinity;
    return resources.settings[members instanceof PackedMembers ? 'set-max-listpack-entries' : 'set-max-intset-entries'];
  }

  private withinLimits(): this {
    if (this.size > this.maxSize) this.convert('hashtable');
    return this;
  }

  private include(member: Element, isKnownNew = false): boolean {
    const { members } = this;
    if (members instanceof MemberTable) return members.include(member);
    if (members instanceof PackedMembers) {
      if (!isKnownNew && members.contains(member)) return false;
      const isLong = this.isOutgrown || !this.isShort(member);
      if (this.size < this.maxSize && !(isLong && members.byteLength + textLength(member) > MAX_INLINE_BYTES)) {
        members.append(member);
        this.isOutgrown = isLong;
        return true;
      }
      this.convert('hashtable');
      return this.include(member);
    }
    const value = packed(member);
    if (value instanceof Slice) {
      // An intset's longest members are at its ends.
      const areShort = this.isEmpty || (this.isShort(members.at(0)) && this.isShort(members.at(members.size - 1)));
      const mayPack = this.size < this.resources.settings['set-max-listpack-entries'];
      this.convert(mayPack && areShort ? 'listpack' : 'hashtable');
      return this.include(member);
    }
    if (!members.add(value)) return false;
    this.withinLimits();
    return true;
  }

  private isShort(member: Element): boolean {
    return textLength(member) <= this.resources.settings['set-max-listpack-value'];
  }

  private copyAs(encoding: SetEncoding, expectedSize: number): Members {
    const { resources, members } = this;
    if (encoding === 'hashtable') {
      const table = new MemberTable(resources, expectedSize);
      members.forEach((member) => {
        table.include(member);
      });
      return table;
    }
    if (encoding === 'listpack') {
      if (members instanceof PackedMembers) {
        return new PackedMembers(resources.arena, members);
      }
      const listpack = new PackedMembers(resources.arena, MAX_INLINE_BYTES);
      members.forEach((member) => {
        listpack.append(member);
      });
      return listpack;
    }
    if (members instanceof IntegerMembers) return new IntegerMembers(resources.arena, members.serialized());
    const intset = new IntegerMembers(resources.arena);
    members.forEach((member) => {
      intset.add(packed(member) as Int64);
    });
    return intset;
  }
}
