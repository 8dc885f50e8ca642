/**
 * A stream's entries: packed blocks of about a hundred, in a B+ tree by the id of their first entry.
 *
 * A stream grows at one end and is trimmed at the other, so nearly all work is on the outermost blocks, and the
 * tree is there for reading from an id. Trimming by whole blocks never looks inside one, which is why approximate
 * trimming is so cheap. (Redis indexes the same blocks with a radix tree.)
 *
 * Invariants: every block has an entry, live or deleted. Live ids rise, and each lies between its block's base id and
 * the next block's. A deleted entry's id may be out of order, because XSETID can lower the last id past it.
 */
import { assert } from '../util/assert.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Arena } from './arena.ts';
import { BTree } from './btree.ts';
import { StreamBlock, type StreamEntry } from './stream-block.ts';
import { compareIds, MAX_ID, MIN_ID, StreamId } from './stream-id.ts';

/** The most that a block, and so an entry, may hold. */
export const MAX_BLOCK_BYTES = 2 ** 30;

const MAX_RESERVED_BYTES = 4096;
/** A block's object and id, and its share of the tree. */
const BLOCK_OVERHEAD = 128;
const BLOCKS_FREED_AT_ONCE = 1024;

export interface Trim {
  /** The length to come down to, or the lowest id to keep. */
  readonly threshold: number | StreamId;
  /** Only whole blocks are removed. */
  readonly isApproximate: boolean;
  /** Trimming stops before any block that could take the number of removed entries past this. */
  readonly limit: number;
}

export class StreamLog {
  length = 0;
  private readonly tree = new BTree<StreamId, StreamBlock>(undefined, compareIds);
  private tail: StreamBlock | undefined = undefined;

  constructor(private readonly arena: Arena) {}

  get blockCount(): number {
    return this.tree.size;
  }

  get memoryUsage(): number {
    return this.blocks().reduce((sum, block) => sum + BLOCK_OVERHEAD + block.pack.memoryUsage, 0);
  }

  blocks(): StreamBlock[] {
    return this.tree.valuesArray();
  }

  /** Whether a block that starts at `id` may come next. */
  isPastEnd(id: StreamId): boolean {
    const { tail } = this;
    if (tail === undefined) return true;
    return tail.baseId.isBefore(id) && (tail.liveCount === 0 || (this.last() as StreamEntry).id.isBefore(id));
  }

  /** The id must be past all live ones. A limit of zero is none. */
  append(id: StreamId, words: readonly Slice[], maxBytes: number, maxEntries: number): void {
    if (globalThis.RESPLICA_DEBUG) assert(this.last()?.id.isBefore(id) ?? true, 'live ids rise');
    while (this.tail?.liveCount === 0 && !this.isPastEnd(id)) this.remove(this.tail);
    const textBytes = totalLength(words);
    let block = this.tail;
    if (
      block === undefined ||
      block.pack.byteLength + textBytes >= Math.min(maxBytes || Infinity, MAX_BLOCK_BYTES) ||
      block.liveCount + block.deletedCount >= (maxEntries || Infinity)
    ) {
      block = StreamBlock.startingWith(this.arena, id, words, textBytes);
      if (this.tail !== undefined) block.pack.presizeAfter(this.tail.pack, MAX_RESERVED_BYTES);
      this.appendBlock(block);
    }
    block.append(id, words, textBytes);
    this.length++;
  }

  appendBlock(block: StreamBlock): void {
    if (globalThis.RESPLICA_DEBUG) assert(!this.tree.has(block.baseId), 'no two blocks have one base id');
    this.tree.set(block.baseId, block);
    this.tail = block;
    this.length += block.liveCount;
    this.arena.account(BLOCK_OVERHEAD);
  }

  /** The live entries from `start` to `end`, both included. The log must not change meanwhile. */
  *range(start: StreamId = MIN_ID, end: StreamId = MAX_ID): Generator<StreamEntry, void> {
    for (let entry = this.seek(start); entry !== undefined; entry = this.after(entry)) {
      if (entry.isDeleted) continue;
      if (end.isBefore(entry.id)) return;
      yield entry;
    }
  }

  *reverseRange(start: StreamId = MIN_ID, end: StreamId = MAX_ID): Generator<StreamEntry, void> {
    for (let block = this.blockFor(end); block !== undefined; block = this.tree.nextLowerPair(block.baseId)?.[1]) {
      for (let entry = block.last(); entry !== undefined; entry = block.before(entry)) {
        if (entry.isDeleted || end.isBefore(entry.id)) continue;
        if (entry.id.isBefore(start)) return;
        yield entry;
      }
    }
  }

  /** The first `count` live entries that are not before `start`. */
  from(start: StreamId, count: number): StreamEntry[] {
    const entries: StreamEntry[] = [];
    for (let entry = count > 0 ? this.seek(start) : undefined; entry !== undefined; entry = this.after(entry)) {
      if (!entry.isDeleted && entries.push(entry) === count) break;
    }
    return entries;
  }

  first(): StreamEntry | undefined {
    return this.seek(MIN_ID);
  }

  last(): StreamEntry | undefined {
    const last = this.tail?.last();
    return last?.isDeleted ? (this.reverseRange().next().value ?? undefined) : last;
  }

  find(id: StreamId): StreamEntry | undefined {
    const entry = this.seek(id);
    return entry?.id.equals(id) ? entry : undefined;
  }

  delete(id: StreamId): boolean {
    const entry = this.find(id);
    if (entry === undefined) return false;
    const { block } = entry;
    block.markDeleted(entry);
    this.length--;
    if (block.liveCount === 0) this.remove(block);
    else block.recount();
    return true;
  }

  /** Removes old entries and says how many. An entry for which `mayRemove` returns false is kept. */
  trim({ threshold, isApproximate, limit }: Trim, mayRemove?: (id: StreamId) => boolean): number {
    const before = this.length;
    for (let block = this.blockAfter(undefined); block !== undefined; block = this.blockAfter(block)) {
      if (before - this.length + block.liveCount > limit) break;
      const isWhollyDue =
        threshold instanceof StreamId
          ? (block.last() as StreamEntry).id.isBefore(threshold)
          : this.length > threshold && this.length - block.liveCount >= threshold;
      if (isWhollyDue && mayRemove === undefined) {
        this.remove(block);
        continue;
      }
      if (isApproximate && mayRemove === undefined) break;
      this.trimInside(block, threshold, mayRemove);
      if (!isWhollyDue) break;
      if (block.liveCount === 0) this.remove(block);
    }
    return before - this.length;
  }

  copyInto(target: StreamLog): void {
    for (const { baseId, pack } of this.blocks()) target.appendBlock(new StreamBlock(baseId, pack.clone()));
  }

  dispose(): void {
    const steps = this.freeBlocks();
    if (!steps.next().done) this.arena.defer(steps);
  }

  private *freeBlocks(): Generator<void, void> {
    let freed = 0;
    for (const block of this.blocks()) {
      this.free(block);
      if (++freed % BLOCKS_FREED_AT_ONCE === 0) yield;
    }
  }

  private trimInside(block: StreamBlock, threshold: number | StreamId, mayRemove?: (id: StreamId) => boolean): void {
    for (let entry: StreamEntry | undefined = block.first(); entry !== undefined; entry = block.after(entry)) {
      if (threshold instanceof StreamId ? !entry.id.isBefore(threshold) : this.length <= threshold) break;
      if (entry.isDeleted || mayRemove?.(entry.id) === false) continue;
      block.markDeleted(entry);
      this.length--;
    }
    block.recount();
  }

  /** The first live entry that is not before `id`. */
  private seek(id: StreamId): StreamEntry | undefined {
    const block = this.blockCount === 1 ? this.tail : (this.blockFor(id) ?? this.blockAfter(undefined));
    if (block === this.tail && block?.baseId.isBefore(id)) {
      // Readers that keep up want the newest entries, so the last block is searched from its end.
      let found: StreamEntry | undefined;
      for (let entry = block.last(); entry !== undefined; entry = block.before(entry)) {
        if (entry.isDeleted) continue;
        if (entry.id.isBefore(id)) break;
        found = entry;
      }
      return found;
    }
    let entry = block?.first();
    while (entry !== undefined && (entry.isDeleted || entry.id.isBefore(id))) entry = this.after(entry);
    return entry;
  }

  private after(entry: StreamEntry): StreamEntry | undefined {
    return entry.block.after(entry) ?? this.blockAfter(entry.block)?.first();
  }

  private blockFor(id: StreamId): StreamBlock | undefined {
    const { tail } = this;
    return tail === undefined || !id.isBefore(tail.baseId) ? tail : this.tree.getPairOrNextLower(id)?.[1];
  }

  private blockAfter(block: StreamBlock | undefined): StreamBlock | undefined {
    return block === this.tail ? undefined : this.tree.nextHigherPair(block?.baseId)?.[1];
  }

  private remove(block: StreamBlock): void {
    this.length -= block.liveCount;
    this.tree.delete(block.baseId);
    if (block === this.tail) this.tail = this.tree.nextLowerPair(undefined)?.[1];
    this.free(block);
  }

  private free(block: StreamBlock): void {
    block.pack.dispose();
    this.arena.account(-BLOCK_OVERHEAD);
  }
}

export function totalLength(words: readonly Slice[]): number {
  let length = 0;
  for (let i = 0; i < words.length; i++) length += words[i].length;
  return length;
}
