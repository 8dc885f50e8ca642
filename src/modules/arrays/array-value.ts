/** The value type: a sparse array at a key, and the cursor at which ARINSERT and ARRING write. */
import { ModuleValue, type NativeForm } from '../../rdb/module-value.ts';
import type { Digest } from '../../store/digest.ts';
import { EventClass } from '../../store/events.ts';
import { asBytes, asPairs, asRecord, checkPlain, type Plain, plainBytes } from '../../store/plain.ts';
import { build, type Resources, type ValueView } from '../../store/value.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { distance, END, type Index, modulo, parseIndex, plus } from './indexes.ts';
import { beginArray, saveArray } from './rdb.ts';
import { SparseArray, type SparseArrayView } from './sparse-array.ts';

/** What the objects of an array and of each chunk take. */
const ARRAY_OBJECT_BYTES = 560;
const CHUNK_OBJECT_BYTES = 150;
/** Redis digests every empty index, which could take for ever. A longer gap counts here by its end alone. */
const LONGEST_DIGESTED_GAP = 1024;

export interface ArrayView extends ValueView {
  readonly elements: SparseArrayView;
  /** The index after the one that was last inserted at. */
  readonly cursor: Index;
}

export class ArrayValue extends ModuleValue {
  static readonly typeName = 'array';
  static override readonly typeCode = 7;
  static override readonly eventClass = EventClass.array;
  static readonly rdb: NativeForm<ArrayValue> = {
    rdbType: 28,
    save: (writer, array) => saveArray(writer, array.structure, array.cursor),
    load: (reader, resources) => beginArray(reader, () => new ArrayValue(resources)),
  };

  declare readonly view: ArrayView;
  cursor: Index = 0;
  private structure: SparseArray;
  private arenaBytes = 0;
  private accountedChunks = -1;

  constructor(resources: Resources) {
    super(resources);
    this.structure = new SparseArray(resources);
  }

  /** The plain form is `{ elements, next }`: a Map or an object from indexes to values, and the cursor. */
  static fromPlain(resources: Resources, plain: unknown): ArrayValue {
    const { elements, next = 0 } = asRecord(plain, 'an array', ['elements', 'next']);
    return build(new ArrayValue(resources), (array) => {
      for (const [index, element] of asPairs(elements, 'the elements of an array')) {
        array.set(asIndex(index, 'an index', END - 1n), asBytes(element, 'an element'));
      }
      array.seek(asIndex(next, 'next', END));
    });
  }

  get elements(): SparseArrayView {
    return this.structure;
  }

  override get encoding(): string {
    return 'sliced-array';
  }

  override get isEmpty(): boolean {
    return this.structure.count === 0;
  }

  override get heapBytes(): number {
    return ARRAY_OBJECT_BYTES + this.structure.chunkCount * CHUNK_OBJECT_BYTES;
  }

  get memoryUsage(): number {
    return this.heapBytes + this.arenaBytes;
  }

  set(index: Index, element: Slice): void {
    const before = this.resources.arena.usedBytes;
    this.structure.set(index, element);
    this.edited(1, before);
  }

  setRun(start: Index, elements: readonly Slice[]): void {
    const before = this.resources.arena.usedBytes;
    this.structure.setRun(start, elements);
    this.edited(elements.length, before);
  }

  /** Returns how many elements there were from `low` to `high`. */
  delete(low: Index, high: Index): number {
    const before = this.resources.arena.usedBytes;
    const { count } = this.structure;
    this.structure.delete(low, high);
    this.edited(count - this.structure.count, before);
    return count - this.structure.count;
  }

  seek(cursor: Index): void {
    this.cursor = cursor;
    this.changes++;
  }

  /** Writes at the cursor, and moves it on. */
  append(elements: readonly Slice[]): void {
    this.setRun(this.cursor, elements);
    this.cursor = plus(this.cursor, elements.length);
  }

  /** As `append`, but the cursor wraps around at `size`. A ring that shrinks, or grows after wrapping, is unrolled. */
  appendToRing(size: Index, elements: readonly Slice[]): void {
    const { length } = this.structure;
    if (size < length) this.unroll(size);
    else if (size > length && this.cursor > 0 && this.cursor < length) this.unroll(length);
    for (const element of elements) {
      const index = this.cursor === size ? 0 : modulo(this.cursor, size);
      this.set(index, element);
      this.cursor = plus(index, 1);
    }
  }

  clone(): ArrayValue {
    const copy = new ArrayValue(this.resources);
    const before = this.resources.arena.usedBytes;
    copy.structure = this.structure.clone();
    copy.cursor = this.cursor;
    copy.edited(0, before);
    return copy;
  }

  digest(digest: Digest): void {
    let expected: Index = 0;
    this.structure.scan(0, END, (index, element) => {
      const gap = distance(expected, index);
      if (gap > LONGEST_DIGESTED_GAP) digest.append(`(null until ${index})`);
      else for (let i = 0; i < gap; i++) digest.append('(null)');
      digest.append(element);
      expected = plus(index, 1);
    });
  }

  toPlain(): Plain {
    const elements: Record<string, Plain> = {};
    this.structure.scan(0, END, (index, element) => {
      elements[String(index)] = plainBytes(element);
    });
    return { elements, next: this.cursor };
  }

  override dispose(): void {
    this.structure.dispose();
    super.dispose();
  }

  /** Keeps only the latest unbroken run of at most `limit` elements, and puts it at index 0, the oldest first. */
  private unroll(limit: Index): void {
    const old = this.structure;
    const { length } = old;
    let index = this.cursor === 0 ? plus(length, -1) : modulo(plus(this.cursor, -1), length);
    let kept = 0;
    for (; kept < limit && old.get(index) !== undefined; kept++) index = plus(index === 0 ? length : index, -1);
    this.structure = new SparseArray(this.resources);
    this.arenaBytes = 0;
    const before = this.resources.arena.usedBytes;
    for (let target = 0; target < kept; target++) {
      index = modulo(plus(index, 1), length);
      this.structure.set(target, old.get(index) as Slice);
    }
    this.cursor = kept;
    this.edited(0, before);
    old.dispose();
  }

  /** What the arena gained or lost during an edit is this array's. */
  private edited(changes: number, usedBytesBefore: number): void {
    this.changes += changes;
    this.arenaBytes += this.resources.arena.usedBytes - usedBytesBefore;
    if (this.accountedChunks === this.structure.chunkCount) return;
    this.accountedChunks = this.structure.chunkCount;
    this.account(this.heapBytes);
  }
}

function asIndex(plain: unknown, what: string, max: Index): Index {
  const index = parseIndex(asBytes(plain, what));
  checkPlain(index !== undefined && index <= max, what, `a whole number from 0 to ${max}`);
  return index;
}
