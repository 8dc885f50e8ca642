/**
 * A slab allocator that keeps the data outside the JavaScript heap. It does the job that jemalloc does for Redis.
 *
 * A million keys held as objects are a million things for the garbage collector to trace, and several pointers to
 * chase on each read. Here they are records in a few large buffers, which the collector does not look into.
 *
 * Memory comes in 64 KB pages. Each is a *slab*: it is cut into equal slots of one *size class*, and its *free list*
 * is threaded through the free slots themselves. A record too big for any class gets a page of its own, of its size.
 * A record is named by a *handle*, a 32-bit integer that packs its page and its offset.
 *
 * Pages of one class are no use to another, so when sizes shift, a few survivors can pin many pages. The cure for
 * this fragmentation is *evacuation*, like Redis's active defragmentation: the sparse pages take no new records for a
 * while, and the owners of the old records move them out.
 *
 * Invariants: a record is aligned to 8 bytes, its bytes start out arbitrary, and it stays where it is until it is
 * freed or resized. A page with no record left is given back. `usedBytes` is exact. A record's own page
 * is never reused or overwritten once freed, so a snapshot can go on reading a long string that has been deleted.
 */
import { assert } from '../util/assert.ts';
import { copyBytes, type WideBytes, widen } from '../util/bytes/slice.ts';
import { markAllocated, markFreed } from './arena-sanitizer.ts';

export type Handle = number;

/** No record. Page 0 is never used, so no real handle is zero. */
export const NONE: Handle = 0;

const PAGE_BYTES = 65536;
const ALIGNMENT_BITS = 3;
const OFFSET_BITS = 13;
const OFFSET_MASK = (1 << OFFSET_BITS) - 1;
const MAX_PAGES = 2 ** (32 - OFFSET_BITS);
const LARGEST_CLASS = PAGE_BYTES / 2;
const OWN_PAGE = -1;
/** Empty pages kept for reuse, so that values that grow through the size classes and go do not churn buffers. */
const SPARE_PAGES = 64;
/** Enough for any inline listpack, with its framing. */
const SCRATCH_BYTES = 1040;
const GROWTH_STEP_BYTES = 512 * 1024;

const CLASS_BYTES: readonly number[] = sizeClasses();
const CLASS_BY_UNITS: Uint8Array = classLookup();

/** Classes are 8 bytes apart at first, then an eighth apart. Each is rounded up so that its slots fill a page. */
function sizeClasses(): number[] {
  const sizes: number[] = [];
  for (let size = 8; size <= LARGEST_CLASS; size += Math.max(8, (size >> 6) << 3)) {
    size = Math.floor(PAGE_BYTES / Math.floor(PAGE_BYTES / size)) & ~7;
    sizes.push(size);
  }
  return sizes;
}

function classLookup(): Uint8Array {
  const lookup = new Uint8Array((LARGEST_CLASS >> ALIGNMENT_BITS) + 1);
  CLASS_BYTES.forEach((size, index) => {
    lookup.fill(index, index === 0 ? 0 : (CLASS_BYTES[index - 1] >> ALIGNMENT_BITS) + 1, (size >> ALIGNMENT_BITS) + 1);
  });
  return lookup;
}

function classOf(size: number): number {
  return size > LARGEST_CLASS ? OWN_PAGE : CLASS_BY_UNITS[(size + 7) >> ALIGNMENT_BITS];
}

class Page {
  id = 0;
  sizeClass = OWN_PAGE;
  slotBytes = 0;
  records = 0;
  /** The bump pointer: slots from this offset on have never been allocated, so they need no physical memory yet. */
  untouched = 0;
  firstFree: Handle = NONE;
  /** Its index in `openPages`, the partial slabs of its size class. */
  openIndex = 0;
  isEvacuating = false;

  readonly words: Int32Array;

  constructor(readonly bytes: WideBytes) {
    this.words = new Int32Array(bytes.buffer, 0, bytes.length >>> 2);
  }

  get isFull(): boolean {
    return this.firstFree === NONE && this.untouched + this.slotBytes > PAGE_BYTES;
  }
}

const NO_PAGE = new Page(widen(Buffer.alloc(0)));

export class Arena {
  /** Bytes in live records, rounded up to their slots, plus what was declared through `account`. */
  usedBytes = Number.NaN;
  /** Bytes in pages, free slots included. */
  pageBytes = Number.NaN;
  /** The part of `usedBytes` that was declared through `account`. Most of it is on the JavaScript heap. */
  accountedBytes = Number.NaN;
  private lastGrowthStep = Number.NaN;
  kept = 0;
  private readonly pages: Page[] = [NO_PAGE];
  /** Each page's views, indexed directly. Going through the `Page` would follow one more pointer, a cache miss. */
  private readonly buffers: WideBytes[] = [NO_PAGE.bytes];
  private readonly views: DataView[] = [NO_PAGE.bytes.wide];
  private readonly words: Int32Array[] = [NO_PAGE.words];
  private readonly vacantIds: number[] = [];
  private readonly spares: Page[] = [];
  /** The slab that was emptied last keeps its id, since a record that lasts for one command empties it every time. */
  private retired: Page = NO_PAGE;
  private readonly openPages: Page[][] = CLASS_BYTES.map(() => []);
  private readonly deferred: Iterator<void>[] = [];
  private readonly scratchBytes: WideBytes = widen(Buffer.allocUnsafe(SCRATCH_BYTES));
  /** How many lazy frees have finished. */
  reclaimedCount = 0;

  /** `onGrowth` is called each time that `accountedBytes` has risen by another step. */
  constructor(private readonly onGrowth?: () => void) {
    // Having held NaN, these are doubles to V8 from the start. If they became so later the arena would change its hidden
    // class, and V8 would then try and fail, again and again, to optimise code that had seen the old one.
    this.usedBytes = this.pageBytes = this.accountedBytes = this.lastGrowthStep = 0;
  }

  /** Fragmentation: the bytes in free slots, which are taken from the system but hold nothing. */
  get strandedBytes(): number {
    return this.pageBytes - (this.usedBytes - this.accountedBytes);
  }

  /** The buffer that holds the record. */
  bytes(handle: Handle): WideBytes {
    return this.buffers[handle >>> OFFSET_BITS];
  }

  /** The same buffer, for reading and writing numbers. */
  view(handle: Handle): DataView {
    return this.views[handle >>> OFFSET_BITS];
  }

  /** Where the record starts in its buffer. */
  offset(handle: Handle): number {
    return (handle & OFFSET_MASK) << ALIGNMENT_BITS;
  }

  /** `wordsOf` and `firstWord` are `bytes` and `offset` in 32-bit words, for a loop that reads several. */
  wordsOf(handle: Handle): Int32Array {
    return this.words[handle >>> OFFSET_BITS];
  }

  firstWord(handle: Handle): number {
    return (handle & OFFSET_MASK) << 1;
  }

  /** How many bytes the record may use. */
  capacity(handle: Handle): number {
    return this.pages[handle >>> OFFSET_BITS].slotBytes;
  }

  /** The record's `index`th word. */
  word(handle: Handle, index: number): number {
    return this.words[handle >>> OFFSET_BITS][((handle & OFFSET_MASK) << 1) + index];
  }

  setWord(handle: Handle, index: number, value: number): void {
    this.words[handle >>> OFFSET_BITS][((handle & OFFSET_MASK) << 1) + index] = value;
  }

  addToWord(handle: Handle, index: number, amount: number): void {
    this.words[handle >>> OFFSET_BITS][((handle & OFFSET_MASK) << 1) + index] += amount;
  }

  /** The record's `index`th double, which covers words `2 * index` and `2 * index + 1`. */
  float(handle: Handle, index: number): number {
    return this.views[handle >>> OFFSET_BITS].getFloat64(((handle & OFFSET_MASK) + index) << ALIGNMENT_BITS, true);
  }

  setFloat(handle: Handle, index: number, value: number): void {
    this.views[handle >>> OFFSET_BITS].setFloat64(((handle & OFFSET_MASK) + index) << ALIGNMENT_BITS, value, true);
  }

  /** A software prefetch: reads a word from each end of the record's first 64 bytes, which may span two cache lines. */
  touch(handle: Handle): number {
    const words = this.words[handle >>> OFFSET_BITS];
    const first = (handle & OFFSET_MASK) << 1;
    return words[first] ^ words[Math.min(first + 15, words.length - 1)];
  }

  /** Consumes a prefetched value, so that the compiler does not eliminate the read as dead code. */
  keep(value: number): void {
    this.kept ^= value;
  }

  /** A buffer in which to put bytes aside, until the next call. */
  scratch(size: number): WideBytes {
    return size <= SCRATCH_BYTES ? this.scratchBytes : widen(Buffer.allocUnsafe(size));
  }

  allocate(size: number): Handle {
    const sizeClass = classOf(size);
    const page = sizeClass === OWN_PAGE ? this.addPage(OWN_PAGE, size) : this.pageWithRoom(sizeClass);
    let handle = page.firstFree;
    if (handle === NONE) {
      handle = (page.id << OFFSET_BITS) | (page.untouched >> ALIGNMENT_BITS);
      page.untouched += page.slotBytes;
    } else {
      page.firstFree = page.words[this.firstWord(handle)];
    }
    if (globalThis.RESPLICA_DEBUG) markAllocated(page.bytes, this.offset(handle), page.slotBytes);
    page.records++;
    this.usedBytes += page.slotBytes;
    if (sizeClass !== OWN_PAGE && page.isFull) this.close(page);
    return handle;
  }

  free(handle: Handle): void {
    const page = this.pages[handle >>> OFFSET_BITS];
    if (globalThis.RESPLICA_DEBUG) markFreed(page.bytes, this.offset(handle), page.slotBytes);
    this.usedBytes -= page.slotBytes;
    if (page.sizeClass !== OWN_PAGE && page.isFull) this.open(page);
    page.words[this.firstWord(handle)] = page.firstFree;
    page.firstFree = handle;
    if (--page.records === 0) this.retire(page);
  }

  /** Makes the record hold `size` bytes, of which the first `keep` are preserved. It may move. */
  resize(handle: Handle, size: number, keep: number): Handle {
    const { sizeClass, slotBytes } = this.pages[handle >>> OFFSET_BITS];
    const isLarge = size > LARGEST_CLASS;
    if (isLarge ? size <= slotBytes && size > slotBytes / 2 : classOf(size) === sizeClass) return handle;
    // A large record that is being extended gets headroom, which makes appends amortised O(1).
    return this.move(handle, isLarge && size > slotBytes ? Math.max(size, Math.ceil(keep * 1.25)) : size, keep);
  }

  /** Counts memory that is held elsewhere, in objects or typed arrays. Negative to give it back. */
  account(bytes: number): void {
    this.usedBytes += bytes;
    this.accountedBytes += bytes;
    if (globalThis.RESPLICA_DEBUG) assert(this.accountedBytes >= 0, 'no more is given back than was accounted');
    const hasGrown = this.accountedBytes > this.lastGrowthStep + GROWTH_STEP_BYTES;
    if (hasGrown || this.accountedBytes < this.lastGrowthStep) this.lastGrowthStep = this.accountedBytes;
    if (hasGrown) this.onGrowth?.();
  }

  /** Closes the pages that are less than half full to new records. */
  beginEvacuation(): void {
    for (const page of this.openPages.flat()) {
      if (page.records * page.slotBytes >= PAGE_BYTES / 2) continue;
      page.isEvacuating = true;
      this.close(page);
    }
  }

  /** Moves the record if its page is being evacuated. */
  evacuate(handle: Handle): Handle {
    const { isEvacuating, slotBytes } = this.pages[handle >>> OFFSET_BITS];
    return isEvacuating ? this.move(handle, slotBytes, slotBytes) : handle;
  }

  endEvacuation(): void {
    for (const page of this.pages) {
      if (page.isEvacuating) this.open(page);
      page.isEvacuating = false;
    }
  }

  /** Lazy free: queues something big to be freed a step at a time, so that no client waits for it. */
  defer(steps: Iterator<void>): void {
    this.deferred.push(steps);
  }

  get deferredCount(): number {
    return this.deferred.length;
  }

  /** Does one short step of the deferred freeing. False if there was none to do. */
  reclaim(): boolean {
    const steps = this.deferred.pop();
    if (steps === undefined) return false;
    if (steps.next().done) this.reclaimedCount++;
    else this.deferred.push(steps);
    return true;
  }

  private move(handle: Handle, size: number, keep: number): Handle {
    const moved = this.allocate(size);
    const from = this.offset(handle);
    copyBytes(this.bytes(handle), from, from + keep, this.bytes(moved), this.offset(moved));
    this.free(handle);
    return moved;
  }

  private pageWithRoom(sizeClass: number): Page {
    const open = this.openPages[sizeClass];
    if (open.length === 0) this.open(this.recall(sizeClass) ?? this.addPage(sizeClass, CLASS_BYTES[sizeClass]));
    return open[open.length - 1];
  }

  private recall(sizeClass: number): Page | undefined {
    const page = this.retired;
    if (page.sizeClass !== sizeClass) return undefined;
    this.retired = NO_PAGE;
    this.pageBytes += PAGE_BYTES;
    return page;
  }

  private addPage(sizeClass: number, slotBytes: number): Page {
    const id = this.vacantIds.pop() ?? this.pages.length;
    if (id === MAX_PAGES) throw new RangeError(`the arena is full: it addresses ${MAX_PAGES} pages`);
    const page =
      sizeClass === OWN_PAGE
        ? new Page(widen(Buffer.allocUnsafeSlow(slotBytes)))
        : (this.spares.pop() ?? new Page(widen(Buffer.allocUnsafeSlow(PAGE_BYTES))));
    page.id = id;
    page.sizeClass = sizeClass;
    page.slotBytes = slotBytes;
    this.setPage(id, page);
    this.pageBytes += page.bytes.length;
    return page;
  }

  private retire(page: Page): void {
    this.pageBytes -= page.sizeClass === OWN_PAGE ? page.slotBytes : PAGE_BYTES;
    if (page.sizeClass === OWN_PAGE) {
      this.removePage(page);
      return;
    }
    if (!page.isEvacuating) this.close(page);
    page.isEvacuating = false;
    page.untouched = 0;
    page.firstFree = NONE;
    if (this.retired !== NO_PAGE) this.removePage(this.retired);
    this.retired = page;
  }

  private removePage(page: Page): void {
    this.setPage(page.id, NO_PAGE);
    this.vacantIds.push(page.id);
    if (page.sizeClass !== OWN_PAGE && this.spares.length < SPARE_PAGES) this.spares.push(page);
  }

  private setPage(id: number, page: Page): void {
    this.pages[id] = page;
    this.buffers[id] = page.bytes;
    this.views[id] = page.bytes.wide;
    this.words[id] = page.words;
  }

  private open(page: Page): void {
    page.openIndex = this.openPages[page.sizeClass].push(page) - 1;
  }

  private close(page: Page): void {
    const open = this.openPages[page.sizeClass];
    const last = open[open.length - 1];
    open[page.openIndex] = last;
    last.openIndex = page.openIndex;
    open.pop();
  }
}
