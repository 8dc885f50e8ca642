/**
 * A sparse array: elements at any of 2^64 indexes, where an index that holds nothing costs nothing.
 *
 * A list finds its millionth element by walking, and a hash finds it at once but knows no order. An array does both,
 * because an index is its own address. The high bits choose a *chunk* of 4,096 neighbouring indexes, and the low bits
 * an offset in it. A chunk exists only while it holds an element, and takes the shape that suits its content: a short
 * sorted list for a few scattered elements, or a plain run of cells for many (see chunk.ts). An array that is filled
 * from the start thus costs eight bytes for each short element, and a scan skips any gap in one step.
 *
 * The *directory* finds a chunk. Here it is a B+ tree, with a shortcut to the chunk that was used last. Redis has a
 * table of pointers, and a second level of them for high indexes.
 */
import type { Resources } from '../../store/value.ts';
import { BTree } from '../../structures/btree.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { IntegerTotals } from './cells.ts';
import { Chunk, nextPowerOfTwo, offsetIn, type Visitor } from './chunk.ts';
import { compareIndexes, distance, type Index, plus } from './indexes.ts';

/** How many chunks one table of Redis's directory points to, and how many tables its second level starts with. */
const CHUNKS_PER_TABLE = 2048;
const FEWEST_TABLES = 4;
/** More cells than this are freed between commands. */
const LAZY_FREE_COUNT = 16_384;

export interface SparseArrayView {
  /** How many elements there are. */
  readonly count: number;
  /** The highest index that is in use, plus one. */
  readonly length: Index;
  readonly chunkSpan: number;
  readonly chunkCount: number;
  get(index: Index): Slice | undefined;
  /**
   * Visits the elements between two indexes, both included: backwards if `from` is the higher. A chunk's run of short
   * integers is first offered to `takesTotals`, which says whether that will do in place of the visits.
   */
  scan(from: Index, to: Index, visit: Visitor, takesTotals?: (totals: IntegerTotals) => boolean): void;
  chunks(): readonly Readonly<Pick<Chunk, 'count' | 'capacity' | 'isSparse'>>[];
  /** The size that Redis's directory would have, and the tables in its second level, which ARINFO tells. */
  directoryShape(): { size: number; tables: number };
}

export class SparseArray implements SparseArrayView {
  count = 0;
  private readonly directory = new BTree<Index, Chunk>(undefined, compareIndexes);
  private recent: Chunk | undefined = undefined;
  private highest: Chunk | undefined = undefined;
  private tableCount = 0;
  /** Zero until an index is beyond the first table. */
  private mostTables = 0;

  constructor(
    private readonly resources: Resources,
    readonly chunkSpan: number = resources.settings['array-slice-size'],
  ) {}

  get length(): Index {
    return this.highest === undefined ? 0 : plus(this.highest.highestIndex, 1);
  }

  get chunkCount(): number {
    return this.directory.size;
  }

  get(index: Index): Slice | undefined {
    const offset = offsetIn(index, this.chunkSpan);
    return this.find(plus(index, -offset))?.get(offset);
  }

  set(index: Index, element: Slice): void {
    const offset = offsetIn(index, this.chunkSpan);
    if (this.findOrAdd(plus(index, -offset)).set(offset, element, this.maxSparse)) this.count++;
  }

  /** Sets consecutive indexes. */
  setRun(start: Index, elements: readonly Slice[]): void {
    const { chunkSpan, maxSparse } = this;
    for (let done = 0; done < elements.length; ) {
      const index = plus(start, done);
      const first = offsetIn(index, chunkSpan);
      const last = Math.min(first + elements.length - done, chunkSpan) - 1;
      const chunk = this.findOrAdd(plus(index, -first));
      if (elements.length > 1) chunk.expect(first, last, maxSparse);
      for (let offset = first; offset <= last; offset++)
        if (chunk.set(offset, elements[done++], maxSparse)) this.count++;
    }
  }

  /** Deletes the elements from `low` to `high`, both included. */
  delete(low: Index, high: Index): void {
    if (low === high) {
      const offset = offsetIn(low, this.chunkSpan);
      const chunk = this.find(plus(low, -offset));
      if (chunk?.get(offset) !== undefined) this.deleteIn(chunk, offset, offset);
      return;
    }
    this.eachChunk(low, high, false, (chunk, first, last) => {
      this.deleteIn(chunk, first, last);
      return false;
    });
  }

  scan(from: Index, to: Index, visit: Visitor, takesTotals?: (totals: IntegerTotals) => boolean): void {
    const isReversed = from > to;
    this.eachChunk(isReversed ? to : from, isReversed ? from : to, isReversed, (chunk, first, last) => {
      const totals = takesTotals && chunk.integerTotals(first, last);
      return !(totals && takesTotals?.(totals)) && chunk.scan(first, last, isReversed, visit);
    });
  }

  chunks(): Chunk[] {
    return this.directory.valuesArray();
  }

  directoryShape(): { size: number; tables: number } {
    return this.mostTables === 0
      ? { size: nextPowerOfTwo(Number(this.highest?.base ?? 0) / this.chunkSpan + 1), tables: 0 }
      : { size: Math.max(nextPowerOfTwo(this.mostTables), FEWEST_TABLES), tables: this.tableCount };
  }

  clone(): SparseArray {
    const copy = new SparseArray(this.resources, this.chunkSpan);
    for (const chunk of this.chunks()) copy.add(chunk.clone());
    copy.count = this.count;
    copy.mostTables = this.mostTables;
    return copy;
  }

  dispose(): void {
    const steps = this.freeChunks();
    if (this.count > LAZY_FREE_COUNT) this.resources.arena.defer(steps);
    else while (!steps.next().done);
  }

  private get maxSparse(): number {
    return this.resources.settings['array-sparse-kmax'];
  }

  private deleteIn(chunk: Chunk, first: number, last: number): void {
    this.count -= chunk.delete(first, last);
    if (chunk.count === 0) this.remove(chunk);
    else chunk.shrinkTo(Math.min(this.resources.settings['array-sparse-kmin'], this.maxSparse));
  }

  private *freeChunks(): Generator<void> {
    for (const chunk of this.directory.values()) yield chunk.free();
  }

  /** Calls `visit` with each chunk that overlaps the range, and the offsets of the overlap, until it returns true. */
  private eachChunk(
    low: Index,
    high: Index,
    isReversed: boolean,
    visit: (chunk: Chunk, first: number, last: number) => boolean,
  ): void {
    const { directory, chunkSpan } = this;
    const first = offsetIn(low, chunkSpan);
    const last = offsetIn(high, chunkSpan);
    const lowBase = plus(low, -first);
    const highBase = plus(high, -last);
    const finalBase = isReversed ? lowBase : highBase;
    const after = (base: Index): Chunk | undefined =>
      base === finalBase
        ? undefined
        : (isReversed ? directory.nextLowerPair(base) : directory.nextHigherPair(base))?.[1];
    const firstBase = isReversed ? highBase : lowBase;
    for (let chunk = this.find(firstBase) ?? after(firstBase); chunk !== undefined; chunk = after(chunk.base)) {
      const { base } = chunk;
      if (base < lowBase || base > highBase) return;
      if (visit(chunk, base === lowBase ? first : 0, base === highBase ? last : chunkSpan - 1)) return;
    }
  }

  private find(base: Index): Chunk | undefined {
    if (this.recent?.base !== base) this.recent = this.directory.get(base);
    return this.recent;
  }

  private findOrAdd(base: Index): Chunk {
    return this.find(base) ?? this.add(new Chunk(this.resources.arena, base, this.chunkSpan));
  }

  private add(chunk: Chunk): Chunk {
    if (this.isTableEmpty(chunk.base)) this.tableCount++;
    if (this.mostTables > 0 || chunk.base >= CHUNKS_PER_TABLE * this.chunkSpan) {
      this.mostTables = Math.max(this.mostTables, this.tableCount);
    }
    this.directory.set(chunk.base, chunk);
    if (this.highest === undefined || chunk.base > this.highest.base) this.highest = chunk;
    return chunk;
  }

  private remove(chunk: Chunk): void {
    chunk.free();
    this.directory.delete(chunk.base);
    this.recent = undefined;
    if (chunk === this.highest) this.highest = this.directory.nextLowerPair(chunk.base)?.[1];
    if (this.isTableEmpty(chunk.base)) this.tableCount--;
  }

  private isTableEmpty(index: Index): boolean {
    const tableSpan = CHUNKS_PER_TABLE * this.chunkSpan;
    const start = plus(index, -offsetIn(index, tableSpan));
    const next = this.directory.getPairOrNextHigher(start);
    return next === undefined || distance(start, next[0]) >= tableSpan;
  }
}
