/**
 * A list. It is one listpack while that fits `list-max-listpack-size`, and a quicklist of them beyond. It turns back
 * only once a single block at half the limit is left. This hysteresis spares a list at the limit many conversions.
 */
import { FIRST, Listpack, type PackedBlock } from '../../structures/listpack.ts';
import { asSlice, type Element } from '../../structures/listpack-format.ts';
import { type Loan, MAX_INLINE_BYTES } from '../../structures/loan.ts';
import { byteLimit, type End, fitsBlock, Quicklist } from '../../structures/quicklist.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Digest } from '../digest.ts';
import { EventClass } from '../events.ts';
import { asBytes, asItems, type Plain, plainBytes } from '../plain.ts';
import { build, type Resources, TypeCode, Value, type ValueView } from '../value.ts';

export type { End };

export interface ListView
  extends ValueView,
    Readonly<Pick<List, 'size' | 'blockSizes' | 'get' | 'peek' | 'indexAt' | 'walk' | 'forEach' | 'search'>> {}

/** Indexes count from 0 at the left, and must be in range. No element given may be borrowed from the same list. */
export class List extends Value {
  static readonly typeName = 'list';
  static readonly typeCode = TypeCode.list;
  static readonly eventClass = EventClass.list;
  declare readonly view: ListView;

  constructor(
    private readonly resources: Resources,
    private readonly items: Quicklist = new Quicklist(resources.arena, new Listpack(resources.arena, MAX_INLINE_BYTES)),
  ) {
    super();
  }

  static open(resources: Resources, _form: number, loan: Loan): List {
    return new List(resources, new Quicklist(resources.arena, new Listpack(resources.arena, loan)));
  }

  /** A copy of a checked listpack. */
  static fromListpack(resources: Resources, source: PackedBlock): List {
    const block = new Listpack(resources.arena, source);
    const list = new List(resources, new Quicklist(resources.arena, block));
    if (block.byteLength > MAX_INLINE_BYTES || !list.isSmall(block, 1)) {
      list.items.chain(list.fill);
      list.compact();
    }
    return list;
  }

  /** An array, from left to right. */
  static fromPlain(resources: Resources, plain: unknown): List {
    return build(new List(resources), (list) => {
      for (const element of asItems(plain, 'a list')) list.append(asBytes(element, "a list's element"));
      list.compact();
    });
  }

  get encoding(): string {
    return this.items.isChained ? 'quicklist' : 'listpack';
  }

  get size(): number {
    return this.items.length;
  }

  get isEmpty(): boolean {
    return this.items.length === 0;
  }

  get memoryUsage(): number {
    return this.items.memoryUsage;
  }

  override get packing(): Listpack | undefined {
    return this.items.lone;
  }

  /** The blocks from left to right, each *plain* if it is one very large element, which an RDB file holds bare. */
  blocks(): { pack: Listpack; isPlain: boolean }[] {
    const { items } = this;
    return items.allBlocks().map((pack) => ({ pack, isPlain: items.isChained && items.isOversized(pack) }));
  }

  /** The bytes in each block, as DEBUG OBJECT counts them. */
  blockSizes(): number[] {
    return this.blocks().map(({ pack, isPlain }) => (isPlain ? pack.get(FIRST).length : pack.byteLength));
  }

  get(index: number): Element {
    return this.items.get(index);
  }

  peek(end: End): Element {
    return this.items.peek(end);
  }

  /** The index of the element at that end. */
  indexAt(end: End): number {
    return end === 'LEFT' ? 0 : this.size - 1;
  }

  /** Visits `count` elements, starting at `index`, until `visit` returns false. */
  walk(index: number, count: number, reverse: boolean, visit: (element: Element) => unknown): void {
    this.items.walk(index, count, reverse, visit);
  }

  forEach(visit: (element: Element) => unknown): void {
    this.items.walk(0, this.size, false, visit);
  }

  /** Gives `found` the index of each equal element among the `reach` nearest to `end`, until it returns false. */
  search(element: Slice, end: End, reach: number, found: (index: number) => unknown): void {
    this.items.search(element, end, reach, (distance) => found(end === 'LEFT' ? distance : this.size - 1 - distance));
  }

  /** Converts now if the elements from `first` on would not fit. Like Redis, it judges by their length as text. */
  makeRoom(elements: readonly Slice[], first = 0): void {
    const { items } = this;
    const { lone } = items;
    if (lone === undefined) return;
    const { fill } = this;
    let bytes = lone.byteLength;
    for (let i = first; i < elements.length; i++) bytes += elements[i].length;
    if (!fitsBlock(fill, bytes, lone.count + elements.length - first)) items.chain(fill);
  }

  /** Pushes the elements from `first` on, one after another. */
  push(end: End, elements: readonly Slice[], first = 0): void {
    this.makeRoom(elements, first);
    for (let i = first; i < elements.length; i++) this.items.push(end, elements[i]);
    this.changes += elements.length - first;
  }

  drop(end: End, count: number): void {
    this.items.drop(end, count);
    this.afterRemoving(count);
  }

  /** Pops an element and pushes it again. */
  rotate(from: End, to: End): void {
    const element = asSlice(this.peek(from)).copy();
    this.items.drop(from, 1);
    this.push(to, [element]);
    this.shrink();
  }

  insert(index: number, side: End, element: Slice): void {
    this.makeRoom([element]);
    this.items.insert(index, side, element);
    this.changes++;
  }

  set(index: number, element: Slice): void {
    this.makeRoom([element]);
    this.items.replace(index, element);
    this.afterRemoving(1);
  }

  /** Removes up to `limit` equal elements, those nearest to `end` first, and returns how many. */
  remove(element: Slice, end: End, limit: number): number {
    const removed = this.items.removeEqual(element, end, limit);
    if (removed > 0) this.afterRemoving(removed);
    return removed;
  }

  /** Keeps the indexes from `from` up to `to`. To WATCH and to subscribers it is a change even if that is all of them. */
  trim(from: number, to: number): void {
    const { items, size } = this;
    items.drop('RIGHT', size - to);
    items.drop('LEFT', from);
    this.afterRemoving(Math.max(size - items.length, 1));
  }

  /** For building a list: adds a copy of a checked listpack at the right. Call `compact` after the last. */
  adopt(block: PackedBlock): void {
    this.items.chain(this.fill);
    this.items.adopt(block);
    this.changes += block.count;
  }

  /** For building a list: adds an element at the right. Call `compact` after the last. */
  append(element: Element): void {
    this.items.chain(this.fill);
    this.items.push('RIGHT', asSlice(element));
    this.changes++;
  }

  /** Becomes a listpack again if it is a single block within that share of the limit. */
  compact(share = 1): void {
    const { items } = this;
    const block = items.isChained && items.blockCount === 1 ? items.block(0) : undefined;
    if (block !== undefined && this.isSmall(block, share) && !items.isOversized(block)) items.unchain();
  }

  clone(): List {
    return new List(this.resources, this.items.clone());
  }

  digest(digest: Digest): void {
    this.forEach((element) => void digest.append(element));
  }

  toPlain(): Plain {
    const elements: Plain[] = [];
    this.forEach((element) => void elements.push(plainBytes(element)));
    return elements;
  }

  dispose(): void {
    this.items.dispose();
  }

  private get fill(): number {
    return this.resources.settings['list-max-listpack-size'];
  }

  private isSmall(block: Listpack, share: number): boolean {
    const { fill } = this;
    return fill < 0 ? block.byteLength <= byteLimit(fill) * share : block.count <= Math.max(fill, 1) * share;
  }

  private shrink(): void {
    this.compact(1 / 2);
  }

  private afterRemoving(count: number): void {
    this.changes += count;
    this.shrink();
  }
}
