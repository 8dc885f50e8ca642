/**
 * A stream: a log of entries under rising ids, the consumer groups that read it, and its idempotency records.
 *
 * Unlike the other collections it stays when it has no entries, because it still remembers its last id, which must
 * never be given out again, and its groups.
 */

import type { StreamBlock } from '../../structures/stream-block.ts';
import { ConsumerGroup, type GroupView, type Ledger } from '../../structures/stream-group.ts';
import { difference, MIN_ID, offsetBy, type StreamId } from '../../structures/stream-id.ts';
import { IdempotencyRecords, type IdempotencyView } from '../../structures/stream-idempotency.ts';
import { StreamLog, type Trim } from '../../structures/stream-log.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap, type ReadonlyChurnMap } from '../../util/churn-map.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import type { Digest } from '../digest.ts';
import { EventClass } from '../events.ts';
import type { Plain } from '../plain.ts';
import { build, type Resources, TypeCode, Value } from '../value.ts';
import { fillStream, streamToPlain } from './stream-plain.ts';
import type { LogView, StreamView } from './stream-view.ts';

/**
 * What deleting an entry does about the groups: leave it pending in them, take it out of them, or spare an entry
 * that any of them has yet to read and acknowledge.
 */
export type ReferencePolicy = 'KEEPREF' | 'DELREF' | 'ACKED';

/** What a stream with one block takes on the JavaScript heap, beside that block. */
const OBJECT_BYTES = 880;

export class Stream extends Value implements Ledger {
  static readonly typeName = 'stream';
  static readonly typeCode = TypeCode.stream;
  static readonly eventClass = EventClass.stream;
  declare readonly view: StreamView;

  /** The highest id ever given out. */
  lastId: StreamId = MIN_ID;
  /** The highest id deleted other than by trimming. Above it, there are no tombstones. */
  maxDeletedId: StreamId = MIN_ID;
  entriesAdded: Int64 = 0;
  private readonly entries: StreamLog;
  private readonly ownGroups = new ChurnMap<string, ConsumerGroup>();
  private readonly ownIdempotency: IdempotencyRecords;
  private knownFirstId: StreamId | undefined = undefined;
  private accounted = 0;

  constructor(private readonly resources: Resources) {
    super();
    const { arena, settings } = resources;
    this.entries = new StreamLog(arena);
    this.ownIdempotency = new IdempotencyRecords(
      this,
      settings['stream-idmp-duration'],
      settings['stream-idmp-maxsize'],
    );
    this.account(OBJECT_BYTES);
  }

  static fromPlain(resources: Resources, plain: unknown): Stream {
    return build(new Stream(resources), (stream) => fillStream(stream, plain));
  }

  get encoding(): string {
    return 'stream';
  }

  get isEmpty(): boolean {
    return false;
  }

  get memoryUsage(): number {
    return this.accounted + this.entries.memoryUsage;
  }

  override get heapBytes(): number {
    return this.accounted;
  }

  override get mayRaiseRdbVersion(): boolean {
    return true;
  }

  get length(): number {
    return this.entries.length;
  }

  get log(): LogView {
    return this.entries;
  }

  get groups(): ReadonlyChurnMap<string, GroupView> {
    return this.ownGroups;
  }

  get idempotency(): IdempotencyView {
    return this.ownIdempotency;
  }

  /** Whether its idempotency records are as those of a stream made now: unused, and with the server's limits. */
  get hasPristineIdempotency(): boolean {
    const { added, duplicates, size, duration, maxSize } = this.ownIdempotency;
    const { settings } = this.resources;
    const isUnused = added === 0 && duplicates === 0 && size === 0;
    return isUnused && duration === settings['stream-idmp-duration'] && maxSize === settings['stream-idmp-maxsize'];
  }

  /** Zero without entries. */
  get firstId(): StreamId {
    this.knownFirstId ??= this.entries.first()?.id;
    return this.knownFirstId ?? MIN_ID;
  }

  blocks(): StreamBlock[] {
    return this.entries.blocks();
  }

  /** The id must be above `lastId`. `words` alternates fields and values. */
  append(id: StreamId, words: readonly Slice[]): void {
    const { settings } = this.resources;
    this.entries.append(id, words, settings['stream-node-max-bytes'], settings['stream-node-max-entries']);
    this.lastId = id;
    this.entriesAdded = offsetBy(this.entriesAdded, 1);
    this.changes++;
  }

  /** Whether a block that starts at `id` may come next. */
  acceptsBlock(id: StreamId): boolean {
    return this.entries.isPastEnd(id);
  }

  /** For loading. `setHistory` must follow. */
  appendBlock(block: StreamBlock): void {
    this.entries.appendBlock(block);
    this.changes++;
  }

  delete(id: StreamId): boolean {
    if (!this.entries.delete(id)) return false;
    if (this.maxDeletedId.isBefore(id)) this.maxDeletedId = id;
    if (this.knownFirstId?.equals(id)) this.knownFirstId = undefined;
    this.changes++;
    return true;
  }

  trim(trim: Trim, policy: ReferencePolicy): number {
    const mayRemove = (id: StreamId): boolean => {
      if (policy === 'ACKED') return !this.isReferenced(id);
      this.dropReferences(id);
      return true;
    };
    const removed = this.entries.trim(trim, policy === 'KEEPREF' ? undefined : mayRemove);
    if (removed > 0) this.knownFirstId = undefined;
    this.changes += removed;
    return removed;
  }

  setHistory(lastId: StreamId, entriesAdded: Int64, maxDeletedId: StreamId): void {
    this.lastId = lastId;
    this.entriesAdded = entriesAdded;
    this.maxDeletedId = maxDeletedId;
    this.changes++;
  }

  addGroup(name: string, lastId: StreamId, entriesRead: Int64 | undefined): ConsumerGroup {
    const group = new ConsumerGroup(this, name, lastId, entriesRead);
    this.ownGroups.set(name, group);
    this.changes++;
    return group;
  }

  removeGroup(name: string): boolean {
    const group = this.ownGroups.get(name);
    if (group === undefined) return false;
    group.dispose();
    this.changes++;
    return this.ownGroups.delete(name);
  }

  editGroup(name: string): ConsumerGroup | undefined {
    return this.ownGroups.get(name);
  }

  editIdempotency(): IdempotencyRecords {
    return this.ownIdempotency;
  }

  /** Whether some group has not read the entry yet, or has it pending. */
  isReferenced(id: StreamId): boolean {
    for (const { lastId, pending } of this.ownGroups.values()) if (lastId.isBefore(id) || pending.has(id)) return true;
    return false;
  }

  dropReferences(id: StreamId): void {
    for (const group of this.ownGroups.values()) group.acknowledge(id);
  }

  /** Moves the group on to `id`, the next entry after its place. */
  advance(group: ConsumerGroup, id: StreamId): void {
    const { entriesRead, lastId } = group;
    const isNext = entriesRead !== undefined && !lastId.isBefore(this.firstId) && !this.hasGapFrom(lastId);
    group.moveTo(id, isNext ? offsetBy(entriesRead, 1) : this.entriesUpTo(id));
  }

  /** How many entries the group has yet to read. Undefined where only walking them could tell. */
  lag({ lastId, entriesRead }: GroupView): Int64 | undefined {
    if (this.entriesAdded === 0 || this.length === 0) return 0;
    if (lastId.isBefore(this.firstId) && this.maxDeletedId.isBefore(this.firstId)) return this.length;
    const read = entriesRead !== undefined && !this.hasGapFrom(lastId) ? entriesRead : this.entriesUpTo(lastId);
    return read === undefined ? undefined : difference(this.entriesAdded, read);
  }

  /** How many entries were ever added up to and with `id`. That is known only at the two ends of the stream. */
  entriesUpTo(id: StreamId): Int64 | undefined {
    const { entriesAdded, lastId, firstId, maxDeletedId, length } = this;
    if (entriesAdded === 0 || (length === 0 && !lastId.isBefore(id))) return entriesAdded;
    if (!id.isZero && id.isBefore(maxDeletedId)) return undefined;
    if (!id.isBefore(lastId)) return id.equals(lastId) ? entriesAdded : undefined;
    if (firstId.isBefore(id) || !maxDeletedId.isBefore(firstId)) return undefined;
    return difference(entriesAdded, id.equals(firstId) ? length - 1 : length);
  }

  account(bytes: number): void {
    this.accounted += bytes;
    this.resources.arena.account(bytes);
  }

  clone(): Stream {
    const copy = new Stream(this.resources);
    this.entries.copyInto(copy.entries);
    copy.setHistory(this.lastId, this.entriesAdded, this.maxDeletedId);
    for (const group of this.ownGroups.values()) {
      group.copyInto(copy.addGroup(group.name, group.lastId, group.entriesRead));
    }
    this.ownIdempotency.copyInto(copy.ownIdempotency);
    return copy;
  }

  digest(digest: Digest): void {
    for (const entry of this.entries.range()) {
      digest.append(`${entry.id.ms}.${entry.id.seq}`);
      entry.forEachField((field, value) => digest.append(field).append(value));
    }
  }

  toPlain(): Plain {
    return streamToPlain(this);
  }

  dispose(): void {
    this.entries.dispose();
    this.account(-this.accounted);
  }

  private hasGapFrom(id: StreamId): boolean {
    return !this.maxDeletedId.isZero && !this.maxDeletedId.isBefore(id);
  }
}
