/**
 * A run of a stream's entries in one listpack, laid out as in Redis, so that a block goes into an RDB file as it is.
 *
 *     header   live count | deleted count | n | field 1 ... field n | 0
 *     entry    flags | ms delta | seq delta | value 1 ... value n                         | element count
 *        or    flags | ms delta | seq delta | m | field 1 | value 1 ... field m | value m | element count
 *
 * Neighbouring entries nearly always have the same fields and close ids. So the header, Redis's *master entry*, names
 * the fields of the first entry once, and ids are delta-encoded against the first, the block's `baseId`. The count
 * that closes an entry lets the block be walked backwards. Deleting only sets a flag, which leaves a *tombstone*: the
 * bytes are freed with the whole block.
 */

import { Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import type { Arena } from './arena.ts';
import { FIRST, Listpack } from './listpack.ts';
import { type Element, packed, writeElement } from './listpack-format.ts';
import { difference, offsetBy, StreamId } from './stream-id.ts';

const DELETED = 1;
const SAME_FIELDS = 2;
/** The flags and the two deltas. */
const PREFIX_ELEMENTS = 3;

/** An entry, read in place. It is borrowed: it lasts until its block is next appended to or recounted. */
export class StreamEntry {
  readonly id: StreamId;
  readonly fieldCount: number;
  private readonly flags: number;
  /** The position of its first field or value. */
  private readonly body: number;

  constructor(
    readonly block: StreamBlock,
    readonly position: number,
  ) {
    const { pack, baseId } = block;
    const msAt = pack.next(position);
    const seqAt = pack.next(msAt);
    const afterId = pack.next(seqAt);
    this.flags = pack.element(position) as number;
    this.id = new StreamId(
      offsetBy(baseId.ms, pack.element(msAt) as Int64),
      offsetBy(baseId.seq, pack.element(seqAt) as Int64),
    );
    this.fieldCount = this.flags & SAME_FIELDS ? block.fieldCount : (pack.element(afterId) as number);
    this.body = this.flags & SAME_FIELDS ? afterId : pack.next(afterId);
  }

  get isDeleted(): boolean {
    return (this.flags & DELETED) !== 0;
  }

  /** The position after it. */
  get end(): number {
    return this.block.pack.next(this.body, this.fieldCount * (this.flags & SAME_FIELDS ? 1 : 2) + 1);
  }

  forEachField(visit: (field: Element, value: Element) => void): void {
    const { pack } = this.block;
    const isShared = (this.flags & SAME_FIELDS) !== 0;
    let fieldAt = isShared ? this.block.fieldsStart : this.body;
    let valueAt = isShared ? this.body : pack.next(this.body);
    for (let left = this.fieldCount; left > 0; left--) {
      visit(pack.element(fieldAt), pack.element(valueAt));
      if (left === 1) break;
      fieldAt = pack.next(fieldAt, isShared ? 1 : 2);
      valueAt = pack.next(valueAt, isShared ? 1 : 2);
    }
  }
}

export class StreamBlock {
  liveCount: number;
  deletedCount: number;
  readonly fieldCount: number;
  /** The deleted entries at the front, which a capped stream would otherwise walk past on every add. */
  private trimmedBytes = 0;

  /** Takes over a listpack that has the layout. */
  constructor(
    readonly baseId: StreamId,
    readonly pack: Listpack,
  ) {
    this.liveCount = pack.element(FIRST) as number;
    this.deletedCount = pack.element(pack.next(FIRST)) as number;
    this.fieldCount = pack.element(pack.next(FIRST, 2)) as number;
  }

  /** An empty block, with the header for the entry that will be its first. `words` alternates fields and values. */
  static startingWith(arena: Arena, id: StreamId, words: readonly Slice[], textBytes: number): StreamBlock {
    const pack = new Listpack(arena, textBytes + 2 * words.length);
    for (const count of [0, 0, words.length / 2]) pack.append(count);
    for (let i = 0; i < words.length; i += 2) pack.append(words[i]);
    pack.append(0);
    return new StreamBlock(id, pack);
  }

  get fieldsStart(): number {
    const { pack } = this;
    return pack.next(pack.next(pack.next(FIRST)));
  }

  /** The first live entry, or else the last. Here and below, deleted entries are otherwise included. */
  first(): StreamEntry {
    const start = this.pack.next(this.fieldsStart, this.fieldCount + 1);
    let entry = new StreamEntry(this, start + this.trimmedBytes);
    while (entry.isDeleted && entry.end !== this.pack.end) entry = new StreamEntry(this, entry.end);
    this.trimmedBytes = entry.position - start;
    return entry;
  }

  last(): StreamEntry | undefined {
    return this.endingAt(this.pack.end);
  }

  after(entry: StreamEntry): StreamEntry | undefined {
    const { end } = entry;
    return end === this.pack.end ? undefined : new StreamEntry(this, end);
  }

  before(entry: StreamEntry): StreamEntry | undefined {
    return this.endingAt(entry.position);
  }

  /** `textBytes` is the length of all the words. */
  append(id: StreamId, words: readonly Slice[], textBytes: number): void {
    const { pack, baseId } = this;
    const isShared = this.hasFieldsOf(words);
    const count = PREFIX_ELEMENTS + (isShared ? words.length >> 1 : 1 + words.length);
    pack.appendAll(count + 1, textBytes, (buffer, start) => {
      let at = writeElement(buffer, start, isShared ? SAME_FIELDS : 0);
      at = writeElement(buffer, at, difference(id.ms, baseId.ms));
      at = writeElement(buffer, at, difference(id.seq, baseId.seq));
      if (!isShared) at = writeElement(buffer, at, words.length >> 1);
      const step = isShared ? 2 : 1;
      for (let i = step - 1; i < words.length; i += step) at = writeElement(buffer, at, packed(words[i]));
      return writeElement(buffer, at, count);
    });
    pack.replace(FIRST, ++this.liveCount);
  }

  /** Moves nothing, so a walk can go on. `recount` must follow. */
  markDeleted({ position }: StreamEntry): void {
    this.pack.replace(position, (this.pack.element(position) as number) | DELETED);
    this.liveCount--;
    this.deletedCount++;
  }

  /** Writes the counts into the header, which may shift every entry. */
  recount(): void {
    this.pack.replace(this.pack.replace(FIRST, this.liveCount), this.deletedCount);
  }

  private endingAt(end: number): StreamEntry | undefined {
    const countAt = this.pack.previous(end);
    const elements = this.pack.element(countAt) as number;
    // Zero closes the header.
    return elements === 0 ? undefined : new StreamEntry(this, this.pack.previous(countAt, elements));
  }

  private hasFieldsOf(words: readonly Slice[]): boolean {
    if (words.length !== this.fieldCount * 2) return false;
    for (let i = 0, at = this.fieldsStart; i < words.length; i += 2, at = this.pack.next(at)) {
      const field = this.pack.element(at);
      if (field instanceof Slice ? !field.equals(words[i]) : field !== packed(words[i])) return false;
    }
    return true;
  }
}

/**
 * Whether an untrusted listpack has the layout, with at least one entry, true counts, and live ids that rise from
 * `baseId`. Nothing else in this file checks what it reads.
 */
export function isStreamBlock(baseId: StreamId, pack: Listpack): boolean {
  let at = FIRST;
  let left = pack.count;
  const skip = (count: number): boolean => {
    if (!(count <= left)) return false;
    at = pack.next(at, count);
    left -= count;
    return true;
  };
  const integer = (): Int64 => {
    const element = left > 0 ? pack.element(at) : Number.NaN;
    skip(1);
    return element instanceof Slice ? Number.NaN : element;
  };

  const counts = [Number(integer()), Number(integer())];
  const sharedFields = Number(integer());
  if (!(sharedFields > 0) || !skip(sharedFields) || integer() !== 0 || left === 0) return false;
  for (let previous: StreamId | undefined; left > 0; ) {
    const [flags, ms, seq] = [Number(integer()), integer(), integer()];
    if (!(flags >= 0 && flags <= (DELETED | SAME_FIELDS)) || Number.isNaN(ms) || Number.isNaN(seq)) return false;
    const id = new StreamId(offsetBy(baseId.ms, ms), offsetBy(baseId.seq, seq));
    if (!(flags & DELETED)) {
      if (previous === undefined ? id.isBefore(baseId) : !previous.isBefore(id)) return false;
      previous = id;
    }
    const words = flags & SAME_FIELDS ? sharedFields : Number(integer()) * 2;
    if (!(words > 0) || !skip(words)) return false;
    if (integer() !== PREFIX_ELEMENTS + words + (flags & SAME_FIELDS ? 0 : 1)) return false;
    counts[flags & DELETED]--;
  }
  return counts[0] === 0 && counts[1] === 0;
}
