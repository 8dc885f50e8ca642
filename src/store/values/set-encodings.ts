/** The three ways to hold a set's members. They only store; `SetValue` decides which of them is in use. */
import { type Arena, NONE } from '../../structures/arena.ts';
import { Dict } from '../../structures/dict.ts';
import { Intset } from '../../structures/intset.ts';
import { ABSENT, FIRST, Listpack } from '../../structures/listpack.ts';
import { asBriefSlice, type Element, packed } from '../../structures/listpack-format.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Random } from '../../util/random.ts';
import type { Resources } from '../value.ts';

/** Returning false ends a `forEach`. The set must not change meanwhile. */
export type MemberVisitor = (member: Element) => unknown;

export type Members = IntegerMembers | PackedMembers | MemberTable;

/** In ascending order. */
export class IntegerMembers extends Intset {
  get encoding(): 'intset' {
    return 'intset';
  }

  contains(member: Element): boolean {
    const value = packed(member);
    return !(value instanceof Slice) && this.has(value);
  }

  exclude(member: Element): boolean {
    const value = packed(member);
    return !(value instanceof Slice) && this.delete(value);
  }

  forEach(visit: MemberVisitor): void {
    for (let i = 0; i < this.size; i++) if (visit(this.at(i)) === false) return;
  }

  randomMember(random: Random): Element {
    return this.at(random.below(this.size));
  }
}

/** In order of arrival. */
export class PackedMembers extends Listpack {
  get encoding(): 'listpack' {
    return 'listpack';
  }

  get size(): number {
    return this.count;
  }

  contains(member: Element): boolean {
    return this.find(member) !== ABSENT;
  }

  exclude(member: Element): boolean {
    const position = this.find(member);
    if (position === ABSENT) return false;
    this.remove(position);
    return true;
  }

  forEach(visit: MemberVisitor): void {
    for (let at = FIRST; at < this.end; at = this.next(at)) if (visit(this.element(at)) === false) return;
  }

  randomMember(random: Random): Element {
    return this.element(this.seek(random.below(this.count)));
  }
}

/** What the table and its dict take on the JavaScript heap. */
const TABLE_OBJECT_BYTES = 350;

/** In no particular order. */
export class MemberTable {
  private readonly arena: Arena;
  readonly dict: Dict;
  private entryBytes = 0;

  constructor({ arena, hasher }: Resources, expected: number) {
    this.dict = new Dict(arena, hasher);
    this.dict.reserve(expected);
    this.arena = arena;
    arena.account(TABLE_OBJECT_BYTES);
  }

  get encoding(): 'hashtable' {
    return 'hashtable';
  }

  get size(): number {
    return this.dict.size;
  }

  get memoryUsage(): number {
    return TABLE_OBJECT_BYTES + this.dict.tableBytes + this.entryBytes;
  }

  contains(member: Element): boolean {
    return this.dict.find(asBriefSlice(member)) !== NONE;
  }

  include(member: Element): boolean {
    const key = asBriefSlice(member);
    if (this.dict.find(key) !== NONE) return false;
    this.entryBytes += this.dict.entryBytes(this.dict.add(key));
    return true;
  }

  exclude(member: Element): boolean {
    const key = asBriefSlice(member);
    const entry = this.dict.find(key);
    if (entry === NONE) return false;
    this.entryBytes -= this.dict.entryBytes(entry);
    this.dict.remove(entry, key);
    return true;
  }

  forEach(visit: MemberVisitor): void {
    // biome-ignore lint/suspicious/useIterableCallbackReturn: returning false ends the walk of a dict
    this.dict.forEach((entry, hash) => visit(this.dict.hashedKey(entry, hash)));
  }

  scan(cursor: number, visit: MemberVisitor): number {
    return this.dict.scan(cursor, (entry) => visit(this.dict.key(entry)));
  }

  randomMember(random: Random): Element {
    return this.dict.key(this.dict.randomEntry(random));
  }

  dispose(): void {
    this.dict.dispose();
    this.arena.account(-TABLE_OBJECT_BYTES);
  }
}
