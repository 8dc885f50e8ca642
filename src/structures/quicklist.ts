/**
 * A sequence that is cheap to change at both ends: a deque of listpacks, here called *blocks* (nodes, in Redis).
 *
 * One listpack would be compact, but each edit could shift all of it. A linked list would shift nothing, but
 * spends two pointers on each element. Blocks of a few kilobytes have the merits of both: an edit shifts bytes
 * within one block at most, and finding an index skips whole blocks by their counts.
 *
 * A quicklist starts as a lone block without a deque, which takes whatever it is given. Its owner says when to
 * `chain` it, and when to `unchain` it again.
 *
 * Invariants: no block in a chain is empty, and an element too large for a block has one to itself. Blocks split and
 * merge at the points where Redis's do, because OBJECT ENCODING shows when a single one is left.
 */

import Denque from 'denque';
import { assert } from '../util/assert.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Arena } from './arena.ts';
import { FIRST, Listpack, type PackedBlock } from './listpack.ts';
import { asSlice, type Element, HEADER_BYTES, packed } from './listpack-format.ts';
import { MAX_INLINE_BYTES } from './loan.ts';

export type End = 'LEFT' | 'RIGHT';

/** An element's block, that block's number in the chain, and the element's index within it. */
interface ElementLocation {
  readonly block: Listpack;
  readonly number: number;
  readonly offset: number;
}

const SMALLEST_BYTE_LIMIT = 4096;
const BYTE_LIMIT_STEPS = 5;
/** A block that is limited by its count still keeps to this size. */
const SAFE_BYTES = 8192;
/** An allowance for an element's tag and back length. */
const ELEMENT_OVERHEAD = 8;
const EMPTY_BLOCK_BYTES = HEADER_BYTES + 1;
const BLOCKS_FREED_PER_STEP = 1024;
/** What a chained quicklist and its deque take on the JavaScript heap. */
const CHAIN_BYTES = 230;

/** A *fill* is `list-max-listpack-size`: a number of elements, or from -1 to -5 a size from 4 to 64 KB. */
export function byteLimit(fill: number): number {
  return fill >= 0 ? SAFE_BYTES : SMALLEST_BYTE_LIMIT << (Math.min(-fill, BYTE_LIMIT_STEPS) - 1);
}

export function fitsBlock(fill: number, bytes: number, count: number): boolean {
  return bytes <= byteLimit(fill) && (fill < 0 || count <= Math.max(fill, 1));
}

export class Quicklist {
  length = 0;
  isChained = false;
  private blocks: Listpack | Denque<Listpack>;
  private fill = 0;
  /** The most blocks that the deque has held, which its ring buffer still has room for. */
  private peak = 0;

  constructor(
    private readonly arena: Arena,
    lone: Listpack = new Listpack(arena),
  ) {
    this.blocks = lone;
    this.length = lone.count;
  }

  /** The only block, unless it is chained. */
  get lone(): Listpack | undefined {
    return this.isChained ? undefined : (this.blocks as Listpack);
  }

  get memoryUsage(): number {
    return this.allBlocks().reduce((bytes, block) => bytes + block.memoryUsage, this.objectBytes);
  }

  get blockCount(): number {
    return this.blocks instanceof Listpack ? 1 : this.blocks.length;
  }

  /** Undefined beyond either end. */
  block(number: number): Listpack | undefined {
    if (this.blocks instanceof Listpack) return number === 0 ? this.blocks : undefined;
    return number < 0 ? undefined : this.blocks.peekAt(number);
  }

  /** Whether the block is one element that no block has room for. */
  isOversized(block: Listpack): boolean {
    return block.count === 1 && !this.fitsAnyBlock(asSlice(block.element(FIRST)));
  }

  chain(fill: number): void {
    const lone = this.blocks;
    if (!(lone instanceof Listpack)) return;
    lone.leaveLoan();
    this.blocks = new Denque();
    this.isChained = true;
    this.arena.account(CHAIN_BYTES);
    this.fill = fill;
    this.peak = 0;
    if (lone.count > 0) this.link(0, lone);
    else lone.dispose();
  }

  /** For a chain of one block. */
  unchain(): void {
    if (globalThis.RESPLICA_DEBUG)
      assert(this.isChained && this.blockCount === 1, 'only a chain of one block is unchained');
    this.blocks = this.blockAt(0);
    this.isChained = false;
    this.arena.account(-CHAIN_BYTES);
  }

  /** Adds a copy of a block at the right end of a chain. */
  adopt(source: PackedBlock): void {
    if (source.count > 0) this.link(this.blockCount, new Listpack(this.arena, source));
    this.length += source.count;
  }

  get(index: number): Element {
    const { block, offset } = this.locate(index);
    return block.element(block.seek(offset));
  }

  /** Visits `count` elements, starting at `index`, until `visit` returns false. They must all exist. */
  walk(index: number, count: number, reverse: boolean, visit: (element: Element) => unknown): void {
    if (count <= 0) return;
    let { block, number, offset } = this.locate(index);
    let position = block.seek(offset);
    for (let left = count; visit(block.element(position)) !== false && --left > 0; ) {
      if (reverse) {
        if (position === FIRST) {
          block = this.blockAt(--number);
          position = block.end;
        }
        position = block.previous(position);
      } else {
        position = block.next(position);
        if (position === block.end) {
          block = this.blockAt(++number);
          position = FIRST;
        }
      }
    }
  }

  /** Gives `found` the distance from `end` of each equal element among the `reach` nearest, until it returns false. */
  search(element: Slice, end: End, reach: number, found: (distance: number) => unknown): void {
    const wanted = packed(element);
    const reverse = end === 'RIGHT';
    const limit = Math.min(reach, this.length);
    for (let distance = 0, number = reverse ? this.blockCount - 1 : 0; distance < limit; number += reverse ? -1 : 1) {
      const block = this.blockAt(number);
      let position = reverse ? block.end : FIRST;
      for (const stop = Math.min(distance + block.count, limit); distance < stop; distance++) {
        if (reverse) position = block.previous(position);
        if (block.isAt(position, wanted) && found(distance) === false) return;
        if (!reverse) position = block.next(position);
      }
    }
  }

  /** Here and below, the element must not be borrowed from this list. */
  push(end: End, element: Slice): void {
    const outer = this.outerBlock(end);
    const block = outer !== undefined && this.hasRoom(outer, element) ? outer : this.extend(end, outer);
    block.insert(end === 'LEFT' ? FIRST : block.end, element);
    this.length++;
  }

  /** The element at that end, which must exist. */
  peek(end: End): Element {
    const block = this.outerBlock(end) as Listpack;
    if (globalThis.RESPLICA_DEBUG) assert(block.count > 0, 'no block in a chain is empty');
    return block.element(end === 'LEFT' ? FIRST : block.previous(block.end));
  }

  /** Puts the element beside the one at `index`. */
  insert(index: number, side: End, element: Slice): void {
    const { block, number, offset } = this.locate(index);
    const gap = side === 'LEFT' ? offset : offset + 1;
    this.length++;
    if (this.hasRoom(block, element)) {
      block.insert(block.seek(gap), element);
    } else if (gap === 0 || gap === block.count) {
      this.insertBetween(gap === 0 ? number : number + 1, element);
    } else {
      const tail = this.split(number, gap);
      if (!this.fitsAnyBlock(element)) {
        this.insertBetween(number + 1, element);
        return;
      }
      if (side === 'LEFT') block.append(element);
      else tail.insert(FIRST, element);
      this.mergeAround(side === 'LEFT' ? number + 1 : number);
    }
  }

  replace(index: number, element: Slice): void {
    const { block, offset } = this.locate(index);
    if (!this.isChained || (this.fitsAnyBlock(element) && !this.isOversized(block))) {
      block.replace(block.seek(offset), element);
    } else {
      this.insert(index, 'RIGHT', element);
      this.removeAt(index);
    }
  }

  /** Removes `count` elements from one end. Only the last block that it touches is edited, and only once. */
  drop(end: End, count: number): void {
    this.length -= count;
    for (let left = count; left > 0; ) {
      const block = this.outerBlock(end) as Listpack;
      const taken = Math.min(left, block.count);
      if (taken === block.count && this.isChained) this.unlink(end === 'LEFT' ? 0 : this.blockCount - 1);
      else if (end === 'LEFT') block.remove(FIRST, taken);
      else block.truncate(taken);
      left -= taken;
    }
  }

  /** Removes up to `limit` elements that equal `element`, those nearest to `end` first. Returns how many. */
  removeEqual(element: Slice, end: End, limit: number): number {
    const wanted = packed(element);
    const step = end === 'LEFT' ? 1 : -1;
    const emptied: number[] = [];
    let removed = 0;
    for (let number = step > 0 ? 0 : this.blockCount - 1; removed < limit; number += step) {
      const block = this.block(number);
      if (block === undefined) break;
      removed += removeFromBlock(block, wanted, end, limit - removed);
      if (block.count === 0 && this.isChained) emptied.push(number);
    }
    if (emptied.length === 1) this.unlink(emptied[0]);
    else if (emptied.length > 1) this.sweep();
    this.length -= removed;
    return removed;
  }

  clone(): Quicklist {
    const copy = new Quicklist(this.arena, this.lone?.clone());
    if (!this.isChained) return copy;
    copy.chain(this.fill);
    for (const block of this.allBlocks()) copy.link(copy.blockCount, block.clone());
    copy.length = this.length;
    return copy;
  }

  allBlocks(): Listpack[] {
    return this.blocks instanceof Listpack ? [this.blocks] : this.blocks.toArray();
  }

  /** A long chain is freed in the background. */
  dispose(): void {
    this.arena.account(-this.objectBytes);
    if (this.blocks instanceof Listpack) {
      this.blocks.dispose();
      return;
    }
    const steps = freeBlocks(this.blocks);
    if (!steps.next().done) this.arena.defer(steps);
  }

  private get objectBytes(): number {
    return this.isChained ? CHAIN_BYTES : 0;
  }

  private blockAt(number: number): Listpack {
    return this.block(number) as Listpack;
  }

  private outerBlock(end: End): Listpack | undefined {
    if (!this.isChained) return this.blocks as Listpack;
    const blocks = this.blocks as Denque<Listpack>;
    return end === 'LEFT' ? blocks.peekFront() : blocks.peekBack();
  }

  /** Adds a block at one end, beside the full one. */
  private extend(end: End, full: Listpack | undefined): Listpack {
    const block = this.link(end === 'LEFT' ? 0 : this.blockCount, new Listpack(this.arena, MAX_INLINE_BYTES));
    if (full !== undefined) block.presizeAfter(full, byteLimit(this.fill));
    return block;
  }

  /** Skips whole blocks by their counts, starting from the nearer end. */
  private locate(index: number): ElementLocation {
    const fromLeft = index < this.length / 2;
    let number = fromLeft ? 0 : this.blockCount - 1;
    let distance = fromLeft ? index : this.length - 1 - index;
    let block = this.blockAt(number);
    while (distance >= block.count) {
      if (globalThis.RESPLICA_DEBUG) assert(block.count > 0, 'no block in a chain is empty');
      distance -= block.count;
      number += fromLeft ? 1 : -1;
      block = this.blockAt(number);
    }
    return { block, number, offset: fromLeft ? distance : block.count - 1 - distance };
  }

  private fitsAnyBlock(element: Slice): boolean {
    return element.length <= byteLimit(this.fill);
  }

  private hasRoom(block: Listpack, element: Slice): boolean {
    return (
      !this.isChained || fitsBlock(this.fill, block.byteLength + element.length + ELEMENT_OVERHEAD, block.count + 1)
    );
  }

  /** Puts the element just before block `number`: in either neighbour that has room, or else in a new block. */
  private insertBetween(number: number, element: Slice): void {
    const before = this.block(number - 1);
    const after = this.block(number);
    if (before !== undefined && this.hasRoom(before, element)) before.append(element);
    else if (after !== undefined && this.hasRoom(after, element)) after.insert(FIRST, element);
    else this.link(number, new Listpack(this.arena)).append(element);
  }

  private removeAt(index: number): void {
    const { block, number, offset } = this.locate(index);
    block.remove(block.seek(offset));
    this.length--;
    if (block.count === 0) this.unlink(number);
    else this.mergeAround(number);
  }

  /** Moves the elements from `offset` on to a new block, and returns it. */
  private split(number: number, offset: number): Listpack {
    const head = this.blockAt(number);
    const tail = this.link(number + 1, head.clone());
    tail.remove(FIRST, offset);
    head.remove(head.seek(offset), tail.count);
    return tail;
  }

  /** Repeated splits would leave many small blocks, so each is followed by joining what fits among five neighbours. */
  private mergeAround(number: number): void {
    let centre = number;
    if (this.mergeWithNext(centre - 2)) centre--;
    this.mergeWithNext(centre + 1);
    if (this.mergeWithNext(centre - 1)) centre--;
    this.mergeWithNext(centre);
  }

  private mergeWithNext(number: number): boolean {
    const block = this.block(number);
    const next = this.block(number + 1);
    if (block === undefined || next === undefined) return false;
    const bytes = block.byteLength + next.byteLength - EMPTY_BLOCK_BYTES;
    if (!fitsBlock(this.fill, bytes, block.count + next.count)) return false;
    for (let position = FIRST; position < next.end; position = next.next(position))
      block.append(next.element(position));
    this.unlink(number + 1);
    return true;
  }

  private link(number: number, block: Listpack): Listpack {
    const blocks = this.blocks as Denque<Listpack>;
    if (number === 0) blocks.unshift(block);
    else if (number === blocks.length) blocks.push(block);
    else blocks.splice(number, 0, block);
    this.peak = Math.max(this.peak, blocks.length);
    return block;
  }

  /** Denque's `remove` of several and `removeOne` from the back corrupt a wrapped ring, so neither is used. */
  private unlink(number: number): void {
    const blocks = this.blocks as Denque<Listpack>;
    this.blockAt(number).dispose();
    if (number === 0) blocks.shift();
    else if (number === blocks.length - 1) blocks.pop();
    else blocks.removeOne(number);
    if (blocks.length < this.peak >> 3) this.sweep();
  }

  /** Makes a new deque without the empty blocks. That also frees the ring buffer, which Denque never shrinks. */
  private sweep(): void {
    const kept = new Denque<Listpack>();
    for (const block of this.allBlocks()) {
      if (block.count > 0) kept.push(block);
      else block.dispose();
    }
    this.blocks = kept;
    this.peak = kept.length;
  }
}

function removeFromBlock(block: Listpack, wanted: Element, end: End, limit: number): number {
  const before = block.count;
  let position = end === 'LEFT' ? FIRST : block.end;
  for (let unseen = before; unseen > 0 && before - block.count < limit; unseen--) {
    if (end === 'RIGHT') position = block.previous(position);
    if (block.isAt(position, wanted)) block.remove(position);
    else if (end === 'LEFT') position = block.next(position);
  }
  return before - block.count;
}

function* freeBlocks(blocks: Denque<Listpack>): Generator<void> {
  for (let block = blocks.pop(); block !== undefined; block = blocks.pop()) {
    block.dispose();
    if (blocks.length > 0 && blocks.length % BLOCKS_FREED_PER_STEP === 0) yield;
  }
}
